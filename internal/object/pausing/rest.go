package pausing

import (
	"cmp"
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Unrest says what keeps a Cluster or a member that was woken on the target from being at rest, or "" if nothing does.
// Most of its status may have travelled with it. Only the pause, observedGeneration and the connection's probe are the target's word.
func Unrest(o *object.Object) string {
	paused := o.Condition(clusterv1.PausedCondition)
	isTakenUp := paused.Present
	switch {
	case o.Is(object.Cluster):
		isTakenUp = paused.Present && o.Reconciled()
	case o.Is(object.MachinePool):
		isTakenUp = o.Reconciled()
	case o.Is(object.Machine):
		isTakenUp = paused.Present || o.Reconciled()
	}
	switch {
	case paused.True || !isTakenUp:
		return "the target's controller has not taken it up yet"
	case o.Kind.Group != object.Cluster.Group:
	case o.Is(object.MachinePool):
		return PoolLacks(o)
	case o.Unprovisioned() != "":
		return o.Unprovisioned()
	case !o.Class().IsZero() && !o.Condition(clusterv1.ClusterTopologyReconciledCondition).True:
		return "its topology is not reconciled yet"
	}
	return ""
}

// NoLongerReady names one of the conditions that held on the source, and that the target's provider has since taken back. It is "" if there is none.
func NoLongerReady(o *object.Object, wasReady []string) string {
	for _, kind := range wasReady {
		if condition := o.Condition(kind); condition.Present && !condition.True {
			return fmt.Sprintf("it was %s on the source, and is not on the target (%s)", kind, cmp.Or(condition.Reason, "no reason given"))
		}
	}
	return ""
}

// SeesNodes reports whether a woken Cluster's controllers on the target have taken it up, and do not say that its workload cluster is out of reach.
func SeesNodes(cluster *object.Object) bool {
	probe := cluster.Condition(clusterv1.ClusterRemoteConnectionProbeCondition)
	return probe.True || (!probe.Present && cluster.Reconciled())
}

// PoolLacks says why a MachinePool is not working, or "" if it is.
func PoolLacks(pool *object.Object) string {
	instances, _ := object.Field[[]any](pool, "spec", "providerIDList")
	nodes, _ := object.Field[[]any](pool, "status", "nodeRefs")
	infrastructure := pool.Condition(clusterv1.InfrastructureReadyCondition)
	replicas, _ := object.Field[int64](pool, "spec", "replicas")
	switch phase := pool.Text("status", "phase"); {
	case pool.Has("status", "failureReason") || pool.Has("status", "deprecated", "v1beta1", "failureReason") || phase == "Failed":
		return "it has failed"
	case phase == "Pending" || phase == "Provisioning" || (replicas > 0 && len(instances) == 0):
		return "it is not provisioned yet"
	case infrastructure.Present && !infrastructure.True:
		return "its infrastructure is not ready"
	case len(nodes) < len(instances):
		return fmt.Sprintf("only %d of its %d instances have a Node", len(nodes), len(instances))
	}
	return ""
}
