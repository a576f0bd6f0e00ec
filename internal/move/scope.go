package move

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/survey"
)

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
	if _, err := m.Ignored(); err != nil {
		return scope, err
	}
	if m.Record.IsOpen() {
		scope.Fixed = m.Record.Phase != protocol.Pausing
		scope.Resumed = m.Committed() && !m.committedHere
		for key, entry := range m.Record.Entries {
			_, released := m.released.Load(key)
			scope.Listed[key] = selection.Listed{UID: entry.UID, Fate: entry.Fate, Cluster: entry.Cluster, MayLeave: entry.MayLeave, Released: released}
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

// Ignored returns the fields that --ignore-field names, by kind.
func (m *Move) Ignored() (map[schema.GroupKind]object.Ignored, error) {
	ignored := map[schema.GroupKind]object.Ignored{}
	for _, text := range m.Selection.IgnoreFields {
		name, path, err := object.ParseIgnored(text)
		if err != nil {
			return nil, fault.Usage("--ignore-field: %w", err)
		}
		kind, err := m.knownKinds().Find(name)
		if err != nil {
			return nil, fault.Usage("--ignore-field: %w", err)
		}
		ignored[kind] = append(ignored[kind], path)
	}
	return ignored, nil
}

func (m *Move) knownKinds() object.Kinds {
	if m.Source == nil && m.Origin == nil {
		return m.Target.Kinds
	}
	return m.SourceKinds()
}

// tolerance lets a reading go without the abandoned kinds, and wait only for those that the open move has objects of.
func (m *Move) tolerance(scope selection.Scope) survey.Tolerance {
	return survey.Tolerance{Awaited: m.listedKinds(), Skips: func(kind schema.GroupKind, _ error) bool {
		return scope.Abandon.Has(kind) && kind.Group != object.Cluster.Group && kind.Group != ""
	}}
}

func (m *Move) listedKinds() sets.Set[schema.GroupKind] {
	kinds := sets.New(object.Cluster)
	if m.Record != nil {
		for key := range m.Record.Entries {
			kinds.Insert(key.GroupKind())
		}
	}
	return kinds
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
	if err = cmp.Or(m.CheckSelected(), err, m.RequireNamespace(ctx)); err != nil {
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
	if unknown := slices.DeleteFunc(plan.Problems, func(p fault.Problem) bool { return !isUnknownCluster(p) }); len(unknown) > 0 {
		return nil, fault.Refuse(unknown...)
	}
	return slices.DeleteFunc(listing.Objects, func(cluster *object.Object) bool { return plan.Items[cluster.Key()] == nil }), nil
}

func isUnknownCluster(problem fault.Problem) bool {
	return problem.Rule == selection.RuleUnknownCluster
}

// RequireNamespace fails if the source lacks Cluster API, or the selected namespace.
func (m *Move) RequireNamespace(ctx context.Context) error {
	if m.Origin != nil {
		return nil
	}
	if !m.Source.Serves(object.Cluster) {
		return fault.Usage("the source at %s does not serve Cluster API's Cluster kind; check --kubeconfig and its context", m.Source.Config.Host)
	}
	if m.Selection.Namespace == "" {
		return nil
	}
	there, err := m.Source.HasNamespace(ctx, m.Selection.Namespace)
	if !there && err == nil {
		return fault.Usage("the source has no namespace %q; name the Clusters' namespace with --namespace", m.Selection.Namespace)
	}
	return err
}
