package rules

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/survey"
)

const permissionRemedy = "grant it; docs/permissions.md has the roles"

var leaseKind = coordinationv1.SchemeGroupVersion.WithKind("Lease").GroupKind()

// needs collects what one side's user must be allowed.
type needs struct {
	side *kube.Cluster
	all  sets.Set[kube.Access]
}

func (n needs) add(groupKind schema.GroupKind, namespace string, verbs ...string) {
	if n.side == nil {
		return
	}
	kind, served := n.side.Kinds[groupKind]
	if !kind.Namespaced {
		namespace = ""
	}
	for _, verb := range verbs {
		if verb, subresource, _ := strings.Cut(verb, "/"); served {
			n.all.Insert(kube.Access{Verb: verb, Group: kind.Group, Resource: kind.Resource, Subresource: subresource, Namespace: namespace})
		}
	}
}

// permissions asks now for all that any later step or a rollback will do, so that none is denied halfway.
func permissions(ctx context.Context, m *move.Move, view *move.View) ([]fault.Problem, error) {
	source, target := needs{m.Source, sets.New[kube.Access]()}, needs{m.Target, sets.New[kube.Access]()}
	for key := range objectsOf(view) {
		item, place := view.Plan.Items[key], m.Relocation().Key(key)
		source.add(key.GroupKind(), key.Namespace, "get")
		if item.Fate == object.Moved || item.MayLeave {
			source.add(key.GroupKind(), key.Namespace, "patch", "delete")
		} else if item.Pause != "" || len(item.Meta.OwnerReferences) > 0 {
			source.add(key.GroupKind(), key.Namespace, "patch")
		}
		target.add(key.GroupKind(), place.Namespace, "get", "list", "create", "update", "patch", "delete")
		if view.Transfer != nil && view.Transfer.Items[key].KeepStatus && m.SourceKinds()[key.GroupKind()].HasStatus {
			target.add(key.GroupKind(), place.Namespace, "update/status")
		}
	}
	if view != nil && m.Source != nil {
		for _, bystander := range view.Plan.Bystanders {
			source.add(bystander.Kind.GroupKind(), bystander.Meta.Namespace, "get", "patch")
		}
		for _, kind := range m.WatchedKinds(view) {
			source.add(kind, m.Selection.Namespace, "watch")
		}
	}
	if m.Selection.ToCluster != "" {
		source.add(object.Secret, m.Config.RecordNamespace, "get", "create", "update", "delete")
	}
	target.add(deploymentKind, "", "list")
	return run(ctx, m, view, source.check, target.check)
}

func (n needs) check(ctx context.Context, m *move.Move, view *move.View) ([]fault.Problem, error) {
	if n.side == nil {
		return nil, nil
	}
	if admin, err := n.side.Allows(ctx, kube.Access{Verb: "*", Group: "*", Resource: "*"}); admin || err != nil {
		return nil, err
	}
	if err := n.addCommon(ctx, m, view); err != nil {
		return nil, err
	}
	return n.denied(ctx)
}

func objectsOf(view *move.View) sets.Set[object.Key] {
	if view == nil {
		return nil
	}
	return sets.KeySet(view.Plan.Items)
}

// addCommon adds what both sides need: the record, a survey, and any namespace that is not there yet.
func (n needs) addCommon(ctx context.Context, m *move.Move, view *move.View) error {
	place, namespaces := object.Key{Namespace: m.Selection.Namespace}, sets.New(m.Config.RecordNamespace)
	if n.side == m.Target {
		place = m.Relocation().Key(place)
		for key := range objectsOf(view) {
			namespaces.Insert(m.Relocation().Key(key).Namespace)
		}
	}
	n.add(object.ConfigMap, m.Config.RecordNamespace, "get", "create", "update", "delete")
	n.add(leaseKind, m.Config.RecordNamespace, "get", "create", "update")
	n.add(move.ProviderKind, "", "list")
	n.add(object.Cluster, "", "list")
	if everything, err := n.side.Allows(ctx, kube.Access{Verb: "list", Group: "*", Resource: "*", Namespace: ""}); err != nil {
		return err
	} else if !everything {
		for _, kind := range survey.Listed(n.side.Kinds) {
			n.add(kind, place.Namespace, "list")
		}
	}
	for name := range namespaces.Delete("") {
		if there, err := n.side.HasNamespace(ctx, name); fault.HTTPStatus(err) == 403 {
			n.add(object.Namespace, "", "get")
		} else if err != nil {
			return err
		} else if !there {
			n.add(object.Namespace, "", "create")
		}
	}
	return nil
}

func (n needs) denied(ctx context.Context) ([]fault.Problem, error) {
	var mutex sync.Mutex
	verbs := map[string][]string{}
	err := kube.Each(ctx, n.side.Concurrency, n.all.UnsortedList(), func(ctx context.Context, access kube.Access) error {
		allowed, err := n.side.Allows(ctx, access)
		if !allowed && err == nil {
			resource := schema.GroupResource{Group: access.Group, Resource: strings.TrimSuffix(access.Resource+"/"+access.Subresource, "/")}
			what := fmt.Sprintf("%s in %s", resource, cmp.Or(access.Namespace, "the whole cluster"))
			mutex.Lock()
			defer mutex.Unlock()
			verbs[what] = append(verbs[what], access.Verb)
		}
		return err
	})
	var problems []fault.Problem
	for _, what := range slices.Sorted(maps.Keys(verbs)) {
		slices.Sort(verbs[what])
		problems = append(problems, fault.Problem{
			Rule: "permission", Object: what, Remedy: permissionRemedy,
			Cause: fmt.Sprintf("the %s's user may not %s them", n.side.Side, strings.Join(verbs[what], ", ")),
		})
	}
	return problems, err
}

// deniedRead turns the first denied read into a report of all that can still be found out.
func deniedRead(ctx context.Context, m *move.Move, view *move.View, denial error) []fault.Problem {
	var problems []fault.Problem
	if m.Target != nil {
		problems, _ = permissions(ctx, m, view) // The denial itself is reported if this finds nothing.
	}
	if len(problems) == 0 {
		problems = []fault.Problem{{Rule: "permission", Cause: denial.Error(), Remedy: permissionRemedy}}
	}
	if view != nil {
		others, _ := run(ctx, m, view, ofSource...) // These rules cannot fail.
		problems = append(problems, others...)
	}
	return problems
}
