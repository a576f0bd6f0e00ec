package attempt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// Scope resolves the selection against the source's kinds, and adds what the open move has taken on already.
func (a *Attempt) Scope(kinds object.Kinds) (scope selection.Scope, err error) {
	scope = selection.Scope{
		Clusters: a.Selection.Clusters, Profiles: a.Selection.Profiles, Strict: a.Selection.Strict, Now: time.Now(), WithNamespace: a.Selection.WithNamespace,
		LeftOut: a.Selection.LeftOut, OnlyNeeded: a.Selection.OnlyNeeded, Listed: map[object.Key]selection.Listed{},
	}
	if a.Selection.Selector != "" {
		if scope.Selector, err = labels.Parse(a.Selection.Selector); err != nil {
			return scope, fault.Usage("--selector: %w", err)
		}
	}
	if scope.Include, err = findKinds(kinds, "include-kind", a.Selection.Include); err != nil {
		return scope, err
	}
	if scope.Abandon, err = findKinds(kinds, "abandon-kind", a.Selection.Abandon); err != nil {
		return scope, err
	}
	if both := scope.Include.Intersection(scope.Abandon); both.Len() > 0 {
		return scope, fault.Usage("%s is given to both --include-kind and --abandon-kind; choose one", both.UnsortedList()[0])
	}
	if scope.Exclude, err = parseKeys(kinds, "exclude", a.Selection.Exclude); err != nil {
		return scope, err
	}
	if scope.Objects, err = parseKeys(kinds, "include", a.Selection.IncludeObjects); err != nil {
		return scope, err
	}
	for key := range scope.Objects {
		if key.Is(object.Cluster) {
			return scope, fault.Usage("--include names %s; select a Cluster with --cluster", key)
		} else if scope.Excludes(key) {
			return scope, fault.Usage("%s is given to both --include and --exclude; choose one", key)
		}
	}
	if a.IsOpen() {
		scope.Fixed = !a.IsIn(plan.Staged) && !a.IsIn(plan.Pausing)
		scope.Committed = a.Committed()
		scope.Resumed = a.Committed() && !a.CommittedHere
		for key, entry := range a.Record.Entries {
			_, deleted := a.deleted.Load(key)
			scope.Listed[key] = selection.Listed{
				UID: entry.UID, Fate: entry.Fate, Cluster: entry.Cluster, MayLeave: entry.MayLeave, Annotated: entry.Annotated, Released: deleted,
				OfNamespace: entry.OfNamespace, Lost: entry.IsAuthority() && a.Accepted.Has(plan.LostOriginal, key),
			}
		}
	}
	_, err = a.IgnoredFields(kinds)
	return scope, err
}

// IgnoredFields returns the fields that --ignore-field names, by kind. With an error, it still returns those that it could resolve.
func (a *Attempt) IgnoredFields(kinds object.Kinds) (map[schema.GroupKind]object.Ignored, error) {
	ignored := map[schema.GroupKind]object.Ignored{}
	var failure error
	for _, text := range a.Selection.IgnoreFields {
		name, path, parseErr := object.ParseIgnored(text)
		kind, err := kinds.Find(name)
		if err = cmp.Or(parseErr, err); err != nil {
			failure = cmp.Or(failure, fault.Usage("--ignore-field: %w", err))
			continue
		}
		ignored[kind] = append(ignored[kind], path)
	}
	return ignored, failure
}

// StatusKinds returns the kinds that --keep-status names.
func (a *Attempt) StatusKinds(kinds object.Kinds) (sets.Set[schema.GroupKind], error) {
	return findKinds(kinds, "keep-status", a.Selection.KeepStatus)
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

func parseKeys(kinds object.Kinds, flag string, texts []string) (sets.Set[object.Key], error) {
	keys := sets.New[object.Key]()
	for _, text := range texts {
		key, err := parseKey(kinds, text)
		if err != nil {
			return nil, fault.Usage("--%s: %w", flag, err)
		}
		keys.Insert(key)
	}
	return keys, nil
}

func parseKey(kinds object.Kinds, text string) (object.Key, error) {
	parts := strings.Split(text, "/")
	if len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
		return object.Key{}, fmt.Errorf("%q is neither Kind/name nor Kind/namespace/name", text)
	}
	kind, err := kinds.Find(parts[0])
	return object.KeyOf(kind, strings.Join(parts[1:len(parts)-1], ""), parts[len(parts)-1]), err
}
