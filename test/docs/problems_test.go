// Package docs checks the manual against the code and against itself. It needs no server.
package docs

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
)

const root = "../.."

var (
	codeRow   = regexp.MustCompile("(?m)^\\| `([^`]+)` \\|")
	codeBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan  = regexp.MustCompile("`[^`\n]*`")
	link      = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ +(.+)$`)
)

func TestProblems_EveryCodeHasOneRow(t *testing.T) {
	inCode := parseProduct(t).problemCodes(t)
	documented := map[string]bool{}
	for _, row := range codeRow.FindAllStringSubmatch(read(t, filepath.Join(root, "docs", "problems.md")), -1) {
		code := row[1]
		if documented[code] {
			t.Errorf("docs/problems.md has two rows for %q", code)
		}
		documented[code] = true
		if inCode[code] == "" {
			t.Errorf("docs/problems.md has a row for %q, which no code reports", code)
		}
	}
	for _, code := range slices.Sorted(maps.Keys(inCode)) {
		if !documented[code] {
			t.Errorf("%s reports %q, which has no row in docs/problems.md", inCode[code], code)
		}
	}
}

func TestLinks_EveryFileAndAnchorExists(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		prose := codeSpan.ReplaceAllString(codeBlock.ReplaceAllString(read(t, page), ""), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			path, anchor, hasAnchor := strings.Cut(match[1], "#")
			file := page
			if path != "" {
				file = filepath.Join(filepath.Dir(page), path)
			}
			if _, err := os.Stat(file); err != nil {
				t.Errorf("%s links to %s: %v", page, match[1], err)
			} else if hasAnchor && !slices.Contains(anchors(read(t, file)), anchor) {
				t.Errorf("%s links to %s, and that page has no such heading", page, match[1])
			}
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Clean(path))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// anchors returns a page's headings as GitHub spells them in a link.
func anchors(page string) []string {
	var found []string
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		found = append(found, strings.Map(func(char rune) rune {
			switch {
			case char == ' ':
				return '-'
			case char == '-' || char == '_' || unicode.IsLetter(char) || unicode.IsDigit(char):
				return unicode.ToLower(char)
			}
			return -1
		}, match[1]))
	}
	return found
}

// expression is an expression with the package and the function, if any, that it stands in.
type expression struct {
	ast.Expr
	pkg      string
	function *ast.FuncDecl
}

func (e expression) with(other ast.Expr) expression { return expression{other, e.pkg, e.function} }

// product is what the shipped code says about problem codes. It goes by names, so that packages may move.
type product struct {
	files *token.FileSet
	// constants and calls are by the bare name of the constant or the function.
	constants, calls map[string][]expression
	// rules are the values given to a field called Rule, and guards the names in a table of guards.
	rules, guards []expression
}

func parseProduct(t *testing.T) *product {
	t.Helper()
	p := &product{files: token.NewFileSet(), constants: map[string][]expression{}, calls: map[string][]expression{}}
	visit := func(path string, _ fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == filepath.Join(root, "internal", "dev", "lab"):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(p.files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, declaration := range file.Decls {
			function, _ := declaration.(*ast.FuncDecl)
			for node := range ast.Preorder(declaration) {
				p.note(node, expression{pkg: file.Name.Name, function: function})
			}
		}
		return nil
	}
	for _, folder := range []string{"internal", "steps"} {
		if err := filepath.WalkDir(filepath.Join(root, folder), visit); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func (p *product) note(node ast.Node, in expression) {
	switch node := node.(type) {
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			if values, ok := spec.(*ast.ValueSpec); ok && node.Tok == token.CONST {
				for i, value := range values.Values {
					p.constants[values.Names[i].Name] = append(p.constants[values.Names[i].Name], in.with(value))
				}
			}
		}
	case *ast.CallExpr:
		p.calls[bareName(node.Fun)] = append(p.calls[bareName(node.Fun)], in.with(node))
		if bareName(node.Fun) == "Doubt" {
			p.guards = append(p.guards, in.with(node.Args[0]))
		}
	case *ast.KeyValueExpr:
		if bareName(node.Key) == "Rule" {
			p.rules = append(p.rules, in.with(node.Value))
		}
	case *ast.AssignStmt:
		for i, value := range node.Rhs {
			if field, ok := node.Lhs[i].(*ast.SelectorExpr); ok && field.Sel.Name == "Rule" {
				p.rules = append(p.rules, in.with(value))
			}
		}
	case *ast.CompositeLit:
		for _, name := range guardNames(node) {
			p.guards = append(p.guards, in.with(name))
		}
	}
}

// guardNames returns the first field of each entry, if the literal is a table of guards.
func guardNames(table *ast.CompositeLit) []ast.Expr {
	if list, isList := table.Type.(*ast.ArrayType); !isList || bareName(list.Elt) != "guard" {
		return nil
	}
	var names []ast.Expr
	for _, entry := range table.Elts {
		if guard, ok := entry.(*ast.CompositeLit); ok && len(guard.Elts) > 0 {
			name := guard.Elts[0]
			if field, isKeyed := name.(*ast.KeyValueExpr); isKeyed {
				name = field.Value
			}
			names = append(names, name)
		}
	}
	return names
}

func bareName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

// problemCodes returns each code with a place that spells it. A value that cannot be followed fails the test.
func (p *product) problemCodes(t *testing.T) map[string]string {
	t.Helper()
	codes, seen := map[string]string{}, map[ast.Expr]bool{}
	for queue := slices.Clone(p.rules); len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		if seen[e.Expr] {
			continue
		}
		seen[e.Expr] = true
		place := p.files.Position(e.Pos()).String()
		if literal, ok := e.Expr.(*ast.BasicLit); ok {
			code, err := strconv.Unquote(literal.Value)
			if err != nil {
				t.Fatalf("%s: %v", place, err)
			}
			codes[code] = place
		} else if sources := p.sources(e); len(sources) > 0 {
			queue = append(queue, sources...)
		} else {
			t.Errorf("%s: cannot tell which problem code %s is; use a literal or a constant", place, types.ExprString(e.Expr))
		}
	}
	return codes
}

// sources returns the expressions that e takes its value from.
func (p *product) sources(e expression) []expression {
	name, pkg := bareName(e.Expr), e.pkg
	if selector, ok := e.Expr.(*ast.SelectorExpr); ok {
		if name == "Guard" {
			return p.guards
		}
		pkg = bareName(selector.X)
	} else if arguments := p.arguments(e.function, name); len(arguments) > 0 {
		return arguments
	}
	inPackage := slices.DeleteFunc(slices.Clone(p.constants[name]), func(constant expression) bool { return constant.pkg != pkg })
	if len(inPackage) > 0 {
		return inPackage
	}
	return p.constants[name] // The package was imported under another name.
}

// arguments returns what a function's callers pass for one of its parameters.
func (p *product) arguments(function *ast.FuncDecl, parameter string) []expression {
	if function == nil {
		return nil
	}
	var names []*ast.Ident
	for _, field := range function.Type.Params.List {
		names = append(names, field.Names...)
	}
	at := slices.IndexFunc(names, func(name *ast.Ident) bool { return name.Name == parameter })
	var arguments []expression
	for _, caller := range p.calls[function.Name.Name] {
		if call, ok := caller.Expr.(*ast.CallExpr); ok && at >= 0 && len(call.Args) == len(names) {
			arguments = append(arguments, caller.with(call.Args[at]))
		}
	}
	return arguments
}
