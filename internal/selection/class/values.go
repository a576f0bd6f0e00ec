package class

import (
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"go.yaml.in/yaml/v3"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/yamlfile"
)

// leadingZero is octal to one version of YAML and decimal to another, and often an account's number.
var leadingZero = regexp.MustCompile(`^[-+]?0[0-9_]+$`)

// value turns what a file says into JSON's values. The library's own decoding would round numbers, and rewrite dates.
func (p *parser) value(node *yaml.Node) any {
	var truth bool
	switch tag := node.Tag; {
	case tag == yamlfile.Empty:
	case tag == "!!str" || tag == "!!timestamp":
		return node.Value
	case tag == "!!bool" && node.Decode(&truth) == nil:
		return truth
	case tag == "!!int" || tag == "!!float":
		value, err := number(strings.ReplaceAll(node.Value, "_", ""))
		if leadingZero.MatchString(node.Value) {
			p.Fail(node, "%s begins with a zero; put it in quotes if it is a text, or write it as a decimal number without the zero", node.Value)
		} else if err != nil {
			p.Fail(node, "%v; put it in quotes if it is a text", err)
		}
		return value
	case tag == "!!seq" && node.Kind == yaml.SequenceNode:
		list := []any{}
		for _, element := range node.Content {
			list = append(list, p.value(element))
		}
		return list
	case tag == "!!map" && node.Kind == yaml.MappingNode:
		fields := map[string]any{}
		for key, field := range yamlfile.Pairs(node) {
			fields[key.Value] = p.value(field)
		}
		return fields
	default:
		p.Fail(node, "no variable can hold a value with the tag %s; take the tag off, or put the whole in quotes", node.Tag)
	}
	return nil
}

// number returns a number as the API server will hand it back, if that is the same number.
func number(text string) (any, error) {
	if exact, isNumber := new(big.Rat).SetString(text); isNumber {
		if exact.IsInt() && exact.Num().IsInt64() {
			return exact.Num().Int64(), nil
		} else if nearest, isSame := asFloat(exact); isSame {
			return nearest, nil
		}
	}
	return nil, fmt.Errorf("a Cluster cannot keep the number %s exactly", text)
}

// asFloat also reports whether the float is written as the same number again, as 0.1 is.
func asFloat(exact *big.Rat) (nearest float64, isSame bool) {
	nearest, _ = exact.Float64()
	written, isFinite := new(big.Rat).SetString(strconv.FormatFloat(nearest, 'g', -1, 64))
	return nearest, isFinite && written.Cmp(exact) == 0
}

// plain turns a result into JSON's values. The library's own conversion would turn large integers into text.
func plain(result ref.Val) (any, error) {
	switch value := result.(type) {
	case types.Null:
		return nil, nil
	case types.Double, types.Uint:
		return number(fmt.Sprint(value.Value()))
	case types.Bool, types.Int, types.String:
		return value.Value(), nil
	case traits.Lister:
		list := []any{}
		for each := value.Iterator(); each.HasNext() == types.True; {
			element, err := plain(each.Next())
			if err != nil {
				return nil, err
			}
			list = append(list, element)
		}
		return list, nil
	case traits.Mapper:
		fields := map[string]any{}
		for each := value.Iterator(); each.HasNext() == types.True; {
			key := each.Next()
			field, err := plain(value.Get(key))
			if err != nil {
				return nil, err
			}
			name := fmt.Sprint(key.Value())
			if _, twice := fields[name]; twice {
				return nil, fmt.Errorf("a map has the key %q twice; remove one", name)
			}
			fields[name] = field
		}
		return fields, nil
	}
	return nil, fmt.Errorf("its result is a %s, which no variable can hold", result.Type().TypeName())
}

// roundedVariables names those that Cluster API's defaulting would change, since it reads every number as a float.
func roundedVariables(cluster *object.Object) (names []string) {
	topology, _ := object.Field[map[string]any](cluster, "spec", "topology")
	for _, s := range scopes(topology) {
		for _, variable := range s.variables() {
			if isRounded(variable["value"]) {
				names = append(names, text(variable, "name"))
			}
		}
	}
	return names
}

func isRounded(value any) bool {
	switch value := value.(type) {
	case int64:
		_, isSame := asFloat(big.NewRat(value, 1))
		return !isSame
	case []any:
		return slices.ContainsFunc(value, isRounded)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), isRounded)
	}
	return false
}
