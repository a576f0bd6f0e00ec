package rebase

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// settling is how long a Cluster has to stay at rest after its write. One controller hands a rollout on to the next within this time.
const settling = 3 * time.Second

// whyUnobserved says why nothing would bring a Cluster to rest, or is "".
func whyUnobserved(cluster *object.Object) string {
	switch {
	case cluster.Paused() || cluster.Annotated(clusterv1.PausedAnnotation):
		return "it is paused"
	case !pausing.Controlled(cluster):
		return "it shows no sign of a controller"
	}
	return ""
}

// whyNotAwaited says why a Cluster is not waited for, or is "".
func (r *rebase) whyNotAwaited(cluster *object.Object) string {
	if r.selection.Allows(config.AllowUnready, cluster.Key()) {
		return cmp.Or(whyUnobserved(cluster), "--allow "+config.AllowUnready+" covers it")
	}
	return whyUnobserved(cluster)
}

func (r *rebase) notWaived(unrest map[object.Key]string) map[object.Key]string {
	maps.DeleteFunc(unrest, func(key object.Key, _ string) bool { return r.selection.Allows(config.AllowUnready, key) })
	return unrest
}

func allowUnready(cluster object.Key) string {
	return "--allow " + string(plan.Allow(config.AllowUnready, cluster))
}

// heldConditions returns those that say that a Cluster works, and that hold.
func heldConditions(cluster *object.Object) []string {
	held := cluster.ReadyConditions()
	if cluster.Condition(clusterv1.ClusterAvailableCondition).True {
		held = append(held, clusterv1.ClusterAvailableCondition)
	}
	return held
}

// awaitRollout waits for Clusters that have been written. One that does not come to rest needs a person, and no retry.
func (r *rebase) awaitRollout(ctx context.Context, written []*record.Rebased) error {
	byCluster := map[object.Key]*record.Rebased{}
	for _, one := range written {
		byCluster[one.Cluster] = one
	}
	clusters, err := r.awaitRest(ctx, object.SortedKeys(byCluster), byCluster)
	if problems := fault.Problems(err); len(problems) > 0 {
		return fault.WithProblems(fault.CodeFailed, fmt.Sprintf("the class is changed, and %s (--wait) were not enough to come to rest", r.Request.Options.Wait), problems)
	}
	for _, cluster := range clusters {
		wanted, left := byCluster[cluster.Key()].After, byCluster[cluster.Key()].Before
		if r.undoing {
			wanted, left = left, wanted
		}
		if left.AreOf(cluster) && !wanted.AreOf(cluster) {
			return fault.Fail("%s has been given its earlier class again; stop whatever applies it, and run the command again", cluster.Key())
		}
		if why := r.whyNotAwaited(cluster); why != "" {
			r.Out.Warn(cluster.Key().String() + " is not known to come to rest with its class, since " + why)
		}
	}
	return err
}

// awaitRest returns the Clusters once they are at rest. written is nil before the write.
func (r *rebase) awaitRest(ctx context.Context, keys []object.Key, written map[object.Key]*record.Rebased) (clusters []*object.Object, _ error) {
	limit, since := r.Request.Options.Wait, time.Now()
	err := kube.Await(ctx, limit, "the Clusters to be at rest before they are changed", func(wait *kube.Waiter) (pending []fault.Problem, _ error) {
		found, err := r.Endpoints.Source.GetAll(ctx, keys)
		if err != nil {
			return nil, err
		}
		clusters = nil
		for _, key := range keys {
			if found[key] == nil {
				r.Out.Warn(key.String() + " has left the cluster during the rebase")
			} else {
				clusters = append(clusters, found[key])
			}
		}
		unrest, err := r.unrest(ctx, clusters, written)
		for key, one := range written { // To pause a Cluster that is going wrong must not let the others go on.
			if one.Watched && !r.undoing && found[key] == nil {
				unrest[key] = "it has left the cluster since it was written"
			} else if one.Watched && !r.undoing && whyUnobserved(found[key]) != "" {
				unrest[key] = whyUnobserved(found[key])
			}
		}
		for _, key := range object.SortedKeys(r.notWaived(unrest)) {
			since = time.Now()
			pending = append(pending, fault.Problem{
				Rule: "rest", Object: key.String(), Cause: unrest[key], Remedy: "look at its conditions, or go on without it by " + allowUnready(key),
			})
		}
		observed := slices.IndexFunc(clusters, func(cluster *object.Object) bool { return r.whyNotAwaited(cluster) == "" })
		if len(pending) == 0 && written != nil && observed >= 0 && limit > 2*settling && time.Since(since) < settling {
			pending = []fault.Problem{{Rule: "rest", Object: clusters[observed].Key().String(), Cause: "it has only just come to rest"}}
			wait.At(since.Add(settling))
		}
		if len(pending) > 0 {
			r.Out.Doing("waiting for "+pending[0].Object+": "+pending[0].Cause, 0)
		}
		return pending, err
	})
	return clusters, err
}

// unrest says why each of the Clusters that a controller looks after is not at rest.
func (r *rebase) unrest(ctx context.Context, clusters []*object.Object, written map[object.Key]*record.Rebased) (map[object.Key]string, error) {
	clusters = slices.DeleteFunc(slices.Clone(clusters), func(cluster *object.Object) bool { return whyUnobserved(cluster) != "" })
	members, err := r.members(ctx, clusters)
	unrest := map[object.Key]string{}
	for _, cluster := range clusters {
		var ready []string
		if one := written[cluster.Key()]; one != nil {
			ready = one.Ready
		}
		if why := rollingOut(cluster, members[cluster.Key()], ready); why != "" {
			unrest[cluster.Key()] = why
		}
	}
	return unrest, err
}

// members reads, by Cluster, the objects that a rollout goes through.
func (r *rebase) members(ctx context.Context, clusters []*object.Object) (map[object.Key][]*object.Object, error) {
	const mostNamesInSelector = 50
	source, names, places := r.Endpoints.Source, map[string][]string{}, sets.New[kube.Place]()
	for _, cluster := range clusters {
		namespace := cluster.Meta.Namespace
		names[namespace] = append(names[namespace], cluster.Meta.Name)
		controlPlane := schema.GroupKind{Group: cluster.Text("spec", "controlPlaneRef", "apiGroup"), Kind: cluster.Text("spec", "controlPlaneRef", "kind")}
		for _, kind := range []schema.GroupKind{controlPlane, object.MachineDeployment, object.MachineSet, object.MachinePool, object.Machine} {
			if source.Serves(kind) {
				places.Insert(kube.Place{Kind: kind, Namespace: namespace})
			}
		}
	}
	listed, err := kube.Collect(ctx, source.Concurrency, places.UnsortedList(), func(ctx context.Context, place kube.Place) ([]*object.Object, error) {
		selector, wanted := "", names[place.Namespace]
		if len(wanted) <= mostNamesInSelector && !slices.ContainsFunc(wanted, func(name string) bool { return len(validation.IsValidLabelValue(name)) > 0 }) {
			selector = clusterv1.ClusterNameLabel + " in (" + strings.Join(wanted, ",") + ")"
		}
		listing, err := source.List(ctx, place.Kind, place.Namespace, selector)
		return listing.Objects, err
	})
	slices.SortFunc(listed, func(a, b *object.Object) int { return a.Key().Compare(b.Key()) })
	members := map[object.Key][]*object.Object{}
	for _, o := range listed {
		cluster := object.KeyOf(object.Cluster, o.Meta.Namespace, o.ClusterName())
		members[cluster] = append(members[cluster], o)
	}
	return members, err
}

// rollingOut says what keeps a Cluster from rest, or is "". Each controller on the way from its topology to its Machines has to have seen
// the last write, since a condition alone may be from before it.
func rollingOut(cluster *object.Object, members []*object.Object, ready []string) string {
	if why := pausing.Unrest(cluster); why != "" || !cluster.Condition(clusterv1.ClusterTopologyReconciledCondition).Current {
		return strings.Replace(cmp.Or(why, "its topology is not reconciled yet"), "the target's controller", "its controller", 1)
	}
	inUse := sets.New[types.UID]()
	for _, member := range members {
		why := memberRollingOut(member)
		if owner := metav1.GetControllerOfNoCopy(&member.Meta); owner != nil && member.Is(object.MachineSet) && replicas(member, "spec") > 0 {
			if inUse.Has(owner.UID) {
				why = cmp.Or(why, "an earlier set of its deployment still has Machines")
			}
			inUse.Insert(owner.UID)
		}
		if why != "" {
			return member.Key().String() + ": " + why
		}
	}
	for _, kind := range ready {
		if condition := cluster.Condition(kind); !condition.True {
			return fmt.Sprintf("it was %s before, and is not now (%s)", kind, cmp.Or(condition.Reason, "no reason given"))
		}
	}
	return ""
}

func memberRollingOut(o *object.Object) string {
	upToDate := o.Condition(clusterv1.MachineUpToDateCondition)
	switch {
	case o.Terminating():
		return "it is being deleted"
	case o.Annotated(clusterv1.PausedAnnotation):
		return ""
	case o.Is(object.Machine) && upToDate.Present && !upToDate.True:
		return "it is not up to date"
	case o.Is(object.Machine):
		return o.Unprovisioned()
	case !o.Reconciled() && (o.Kind.Group == object.Cluster.Group || o.Has("status", "observedGeneration")):
		return "its controller has not seen the change yet"
	case o.Condition(clusterv1.RollingOutCondition).True:
		return "it is rolling out"
	case o.Is(object.MachinePool):
		return pausing.PoolLacks(o)
	case o.Has("spec", "replicas") && replicas(o, "status") != replicas(o, "spec"):
		return fmt.Sprintf("it has %d of %d Machines", replicas(o, "status"), replicas(o, "spec"))
	}
	return ""
}

func replicas(o *object.Object, part string) int64 {
	count, _ := object.Field[int64](o, part, "replicas")
	return count
}
