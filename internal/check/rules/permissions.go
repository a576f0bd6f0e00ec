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
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

const permissionRemedy = "grant it; docs/permissions.md has the roles"

var leaseKind = coordinationv1.SchemeGroupVersion.WithKind("Lease").GroupKind()

// permissions asks now for all that any later step or a rollback will do, so that none is denied halfway.
func (s Servers) permissions(ctx context.Context, in Input) (Result, error) {
	onSource, onTarget := neededAccess(in, s.RecordNamespace)
	checkSource := kube.Ahead(func() ([]fault.Problem, error) { return onSource.denied(ctx, s.Endpoints.Source) })
	deniedOnTarget, err := onTarget.denied(ctx, s.Endpoints.Target)
	deniedOnSource, sourceErr := checkSource()
	return Result{Problems: append(deniedOnSource, deniedOnTarget...)}, cmp.Or(sourceErr, err)
}

// Denied returns the problem of a read that a server has denied.
func Denied(denial error) fault.Problem {
	return fault.Problem{Rule: "permission", Cause: denial.Error(), Remedy: permissionRemedy}
}

// needs is what one side's user must be allowed.
type needs struct {
	kinds  object.Kinds
	access sets.Set[kube.Access]
	// surveyed is the namespace in which every kind is listed, and namespaces are those that have to exist.
	surveyed   string
	namespaces sets.Set[string]
}

func newNeeds(kinds object.Kinds, surveyed, recordNamespace string) needs {
	n := needs{kinds: kinds, access: sets.New[kube.Access](), surveyed: surveyed, namespaces: sets.New(recordNamespace)}
	n.add(object.ConfigMap, recordNamespace, "get", "create", "update", "delete")
	n.add(leaseKind, recordNamespace, "get", "create", "update")
	n.add(source.ProviderKind, "", "list")
	n.add(extensionConfig, "", "list")
	n.add(object.Cluster, "", "list")
	return n
}

func (n needs) add(groupKind schema.GroupKind, namespace string, verbs ...string) {
	kind, served := n.kinds[groupKind]
	if !served {
		return
	}
	if !kind.Namespaced {
		namespace = ""
	}
	for _, verb := range verbs {
		verb, subresource, _ := strings.Cut(verb, "/")
		n.access.Insert(kube.Access{Verb: verb, Group: kind.Group, Resource: kind.Resource, Subresource: subresource, Namespace: namespace})
	}
}

func neededAccess(in Input, recordNamespace string) (onSource, onTarget needs) {
	onSource = newNeeds(in.SourceKinds, in.Selection.Namespace, recordNamespace)
	onTarget = newNeeds(in.TargetKinds, in.relocation().Key(object.Key{Namespace: in.Selection.Namespace}).Namespace, recordNamespace)
	onTarget.add(source.DeploymentKind, "", "list")
	if in.Selection.ToCluster != "" {
		onSource.add(object.Secret, recordNamespace, "get", "create", "update", "delete")
	}
	if in.Selection.WithNamespace {
		onTarget.add(object.Namespace, "", "patch")
	}
	if in.Snapshot == nil {
		return onSource, onTarget
	}
	for key, item := range in.Plan.Items {
		kind, there := key.GroupKind(), in.relocation().Key(key).Namespace
		onSource.add(kind, key.Namespace, "get")
		if item.Fate == object.Moved || item.MayLeave {
			onSource.add(kind, key.Namespace, "patch", "delete")
		} else if !item.Pause.IsZero() || len(item.Meta.OwnerReferences) > 0 {
			onSource.add(kind, key.Namespace, "patch")
		}
		onTarget.namespaces.Insert(there)
		onTarget.add(kind, there, "get", "list", "create", "update", "patch", "delete")
		// Without these, the server lets a user grant only the rights that it has itself.
		if kind == object.Role {
			onTarget.add(kind, there, "escalate")
		} else if role := item.Text("roleRef", "kind"); kind == object.RoleBinding {
			onTarget.add(schema.GroupKind{Group: kind.Group, Kind: role}, there, "bind")
		}
		if in.Transfer != nil && in.Transfer.Items[key].Status != transfer.DropStatus && item.Has("status") && in.TargetKinds[kind].HasStatus(in.Transfer.Items[key].Desired.Kind.Version) {
			onTarget.add(kind, there, "update/status")
		}
	}
	for _, bystander := range in.Plan.Bystanders {
		onSource.add(bystander.Kind.GroupKind(), bystander.Meta.Namespace, "get", "patch")
	}
	for _, kind := range in.WatchedKinds(in.ListedKinds) {
		onSource.add(kind, in.Selection.Namespace, "watch")
	}
	return onSource, onTarget
}

// denied asks a side, which may be nil, for each need.
func (n needs) denied(ctx context.Context, side *kube.Cluster) ([]fault.Problem, error) {
	if side == nil {
		return nil, nil
	}
	if admin, err := side.Allows(ctx, kube.Access{Verb: "*", Group: "*", Resource: "*"}); admin || err != nil {
		return nil, err
	}
	if err := n.addSurveyAndNamespaces(ctx, side); err != nil {
		return nil, err
	}
	return n.ask(ctx, side)
}

// ask returns a problem for each resource on which the side's user lacks some of the access.
func (n needs) ask(ctx context.Context, side *kube.Cluster) ([]fault.Problem, error) {
	var mutex sync.Mutex
	verbs := map[string][]string{}
	err := kube.Each(ctx, side.Concurrency, n.access.UnsortedList(), func(ctx context.Context, access kube.Access) error {
		allowed, err := side.Allows(ctx, access)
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
			Cause: fmt.Sprintf("the %s's user may not %s them", side.Side, strings.Join(verbs[what], ", ")),
		})
	}
	return problems, err
}

// addSurveyAndNamespaces adds the needs that depend on the side's answers.
func (n needs) addSurveyAndNamespaces(ctx context.Context, side *kube.Cluster) error {
	if everything, err := side.Allows(ctx, kube.Access{Verb: "list", Group: "*", Resource: "*"}); err != nil {
		return err
	} else if !everything {
		for _, kind := range n.kinds.Surveyed() {
			if n.kinds[kind].Namespaced {
				n.add(kind, n.surveyed, "list")
			}
		}
	}
	for name := range n.namespaces.Delete("") {
		if there, err := side.HasNamespace(ctx, name); fault.IsForbidden(err) {
			n.add(object.Namespace, "", "get")
		} else if err != nil {
			return err
		} else if !there {
			n.add(object.Namespace, "", "create")
		}
	}
	return nil
}
