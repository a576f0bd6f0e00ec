package move

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// asked is the selection that this process's options describe.
func (m *Move) asked() record.Selection {
	c := m.Config
	asked := record.Selection{
		Namespace: cmp.Or(c.Namespace, m.sourceConfig.Namespace), Clusters: union(c.Cluster), Selector: c.Selector,
		ToNamespace: c.ToNamespace, ToCluster: c.ToCluster, KeepStatus: union(c.KeepStatus),
		Include: union(c.IncludeKind), Abandon: union(c.AbandonKind), Exclude: union(c.Exclude), Allow: union(c.Allow),
		DropManagers: union(c.DropManager), ClassMap: union(c.ClassMap), Conversion: m.conversion,
	}
	if c.ToCluster != "" && !strings.Contains(c.ToCluster, "/") {
		asked.ToCluster = asked.Namespace + "/" + c.ToCluster
	}
	if c.AllNamespaces {
		asked.Namespace = ""
	}
	return asked
}

// nameFor derives a name from the selection alone, so that the same command finds the same move.
func nameFor(given string, asked record.Selection) string {
	// A namespace has no dot, so no other selection can come to these names.
	name := cmp.Or(asked.Namespace, "all.namespaces")
	switch {
	case given != "":
		return given
	case len(asked.Clusters) == 0 && asked.Selector == "":
		return name
	case len(asked.Clusters) == 1 && asked.Namespace != "":
		if readable := name + "." + asked.Clusters[0]; len(readable) <= config.LongestName && len(validation.IsDNS1123Subdomain(readable)) == 0 {
			return readable
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", asked.Namespace, asked.Clusters, asked.Selector))
	return fmt.Sprintf("%s.%x", strings.TrimRight(name[:min(len(name), 50)], "-"), sum[:5])
}

// settleSelection joins the options with the record. An option that contradicts an open move is an error.
func (m *Move) settleSelection() error {
	c, asked := m.Config, m.asked()
	picks := c.Narrows() || c.All || c.AllNamespaces
	m.Selection = asked
	if c.RequireSelection && !c.Narrows() && !c.All && (c.Name == "" || m.Record == nil) {
		return errNothingSelected
	}
	if m.Record == nil {
		return nil
	}
	recorded := m.Record.Selection
	anew := !m.Record.IsOpen() && !m.Undoing
	if anew && (picks || c.Name == "" || (c.Namespace != "" && c.Namespace != recorded.Namespace)) {
		return nil
	}
	// From here the name alone was given, or the move is open. Neither may come to mean a whole namespace.
	for flag, differs := range map[string]bool{
		"namespace":    (c.Namespace != "" || c.AllNamespaces) && asked.Namespace != recorded.Namespace,
		"cluster":      picks && !slices.Equal(asked.Clusters, recorded.Clusters),
		"selector":     picks && asked.Selector != recorded.Selector,
		"to-namespace": c.Given("to-namespace") && asked.ToNamespace != recorded.ToNamespace,
		"class-map":    c.Given("class-map") && !slices.Equal(asked.ClassMap, recorded.ClassMap),
		"conversion":   asked.Conversion != "" && strings.TrimSpace(asked.Conversion) != strings.TrimSpace(recorded.Conversion),
		"exclude":      c.Given("exclude") && !slices.Equal(asked.Exclude, recorded.Exclude),
	} {
		if differs && m.Record.IsOpen() {
			return fault.Usage("move %s was opened with another --%s; finish or undo it first, with just --name %s", m.Name, flag, m.Name)
		}
	}
	m.Selection = recorded
	m.Selection.KeepStatus, m.Selection.Allow = union(recorded.KeepStatus, asked.KeepStatus), union(recorded.Allow, asked.Allow)
	m.Selection.DropManagers = union(recorded.DropManagers, asked.DropManagers)
	m.Selection.Include, m.Selection.Abandon = union(recorded.Include, asked.Include), union(recorded.Abandon, asked.Abandon)
	if anew {
		m.Selection.ToNamespace, m.Selection.Exclude = cmp.Or(asked.ToNamespace, recorded.ToNamespace), union(recorded.Exclude, asked.Exclude)
		m.Selection.ClassMap, m.Selection.Conversion = asked.ClassMap, asked.Conversion
		if m.Selection.Allow = asked.Allow; c.HasTarget() {
			m.Selection.ToCluster = asked.ToCluster
		}
	}
	return nil
}

var errNothingSelected = fault.Usage("nothing is selected; give cluster or selector, or all=true to move the whole namespace")

// CheckSelected fails where the options may resume a move, but do not say enough to start one.
func (m *Move) CheckSelected() error {
	if c := m.Config; c.RequireSelection && !c.Narrows() && !c.All && !m.Record.IsOpen() {
		return errNothingSelected
	}
	return nil
}

// Allows reports whether the user has accepted a risk.
func (m *Move) Allows(risk string) bool { return slices.Contains(m.Selection.Allow, risk) }

// Relocation says where objects go on the target.
func (m *Move) Relocation() selection.Relocation {
	return selection.Relocation{From: m.Selection.Namespace, To: m.Selection.ToNamespace}
}

func findKinds(kinds object.Kinds, flag string, names []string) (sets.Set[schema.GroupKind], error) {
	found := sets.New[schema.GroupKind]()
	for _, name := range names {
		kind, err := kinds.Find(name)
		if err != nil {
			return nil, fault.Usage("--%s: %w", flag, err)
		}
		found.Insert(kind)
	}
	return found, nil
}

// scope resolves the selection against the source's kinds.
func (m *Move) scope() (scope selection.Scope, err error) {
	kinds := m.SourceKinds()
	scope = selection.Scope{Clusters: m.Selection.Clusters, Exclude: sets.New[object.Key](), Listed: map[object.Key]selection.Listed{}}
	if m.Selection.Selector != "" {
		if scope.Selector, err = labels.Parse(m.Selection.Selector); err != nil {
			return scope, fault.Usage("--selector: %w", err)
		}
	}
	if scope.Include, err = findKinds(kinds, "include-kind", m.Selection.Include); err != nil {
		return scope, err
	}
	if scope.Abandon, err = findKinds(kinds, "abandon-kind", m.Selection.Abandon); err != nil {
		return scope, err
	}
	if both := scope.Include.Intersection(scope.Abandon); both.Len() > 0 {
		return scope, fault.Usage("%s is given to both --include-kind and --abandon-kind; choose one", both.UnsortedList()[0])
	}
	for _, text := range m.Selection.Exclude {
		key, err := parseKey(kinds, text)
		if err != nil {
			return scope, fault.Usage("--exclude: %w", err)
		}
		scope.Exclude.Insert(key)
	}
	if m.Record.IsOpen() {
		scope.Fixed = m.Record.Phase != record.Pausing
		for key, entry := range m.Record.Entries {
			scope.Listed[key] = selection.Listed{UID: entry.UID, Fate: entry.Fate, Cluster: entry.Cluster, MayLeave: entry.MayLeave}
		}
	}
	return scope, nil
}

func parseKey(kinds object.Kinds, text string) (object.Key, error) {
	parts := strings.Split(text, "/")
	if len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
		return object.Key{}, fmt.Errorf("%q is neither Kind/name nor Kind/namespace/name", text)
	}
	kind, err := kinds.Find(parts[0])
	return object.KeyOf(kind, strings.Join(parts[1:len(parts)-1], ""), parts[len(parts)-1]), err
}

// KeepsStatus reports whether --keep-status names the kind, as the target knows it.
func (m *Move) KeepsStatus(kind schema.GroupKind) bool {
	return slices.ContainsFunc(m.Selection.KeepStatus, func(name string) bool {
		found, _ := m.Target.Kinds.Find(name)
		return found == kind
	})
}

// PickClusters returns the Clusters that the options select, for a command that works on nothing else.
func (m *Move) PickClusters(ctx context.Context) ([]*object.Object, error) {
	scope, err := m.scope()
	if err = cmp.Or(m.CheckSelected(), err); err != nil {
		return nil, err
	}
	listing, err := m.Source.List(ctx, object.Cluster, m.Selection.Namespace, "")
	if err != nil {
		return nil, asRefusal(err)
	}
	inventory := &selection.Inventory{Kinds: m.Source.Kinds, Namespace: m.Selection.Namespace, Objects: map[object.Key]*object.Object{}}
	for _, cluster := range listing.Objects {
		inventory.Objects[cluster.Key()] = cluster
	}
	plan := selection.Select(inventory, scope)
	if unknown := slices.DeleteFunc(plan.Problems, func(p fault.Problem) bool { return p.Rule != selection.RuleUnknownCluster }); len(unknown) > 0 {
		return nil, fault.Refuse(unknown...)
	}
	return slices.DeleteFunc(listing.Objects, func(cluster *object.Object) bool { return plan.Items[cluster.Key()] == nil }), nil
}
