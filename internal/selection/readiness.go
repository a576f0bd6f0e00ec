package selection

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

func unready(o *object.Object, pending string) string {
	if o.Terminating() {
		return "it is being deleted"
	}
	return pending
}

// unready says what a move would wait for before it takes an object, or "" if nothing.
func (x *index) unready(o *object.Object) string { return unready(o, x.pending(o)) }

// pending says what work of an object's controller is half done, or "" if none is.
func (x *index) pending(o *object.Object) string {
	switch {
	case o.Unprovisioned() != "" && !x.needsNoNode(o):
		return o.Unprovisioned()
	case x.scope.OnlyCopies: // A backup in mid-rollout is better than none.
		return ""
	case o.Is(object.MachinePool) && slices.Contains([]string{"Pending", "Provisioning"}, o.Text("status", "phase")):
		return "it is not provisioned yet"
	case o.Condition(clusterv1.RollingOutCondition).True:
		return "it is rolling out"
	}
	// The controllers compare this time with creationTimestamp, which no copy keeps.
	written := cmp.Or(o.Text("spec", "rollout", "after"), o.Text("spec", "rolloutAfter"), o.Text("spec", "upgradeAfter"))
	if after, err := time.Parse(time.RFC3339, written); err == nil && after.Before(x.scope.Now) && x.hasMachinesFromBefore(o, after) {
		return "its Machines are due for a rollout since " + written + ", which their new age on the target would cancel"
	}
	return ""
}

func (x *index) hasMachinesFromBefore(owner *object.Object, after time.Time) bool {
	isMachine := func(o *object.Object) bool { return o.Is(object.Machine) }
	return slices.ContainsFunc(x.dependents[owner.Meta.UID], func(o *object.Object) bool {
		isInUse := isMachine(o) || (o.Is(object.MachineSet) && slices.ContainsFunc(x.dependents[o.Meta.UID], isMachine))
		return isInUse && o.Meta.CreationTimestamp.Time.Before(after)
	})
}

// needsNoNode reports whether a Machine is complete without a Node, as one that only runs etcd is.
func (x *index) needsNoNode(machine *object.Object) bool {
	if !machine.Is(object.Machine) || machine.HasNode() {
		return false
	}
	if x.profiles.HasNoNode(machine) {
		return !slices.Contains([]string{"Pending", "Provisioning"}, machine.Text("status", "phase"))
	}
	owner := metav1.GetControllerOfNoCopy(&machine.Meta)
	_, isControlPlanes := machine.Meta.Labels[clusterv1.MachineControlPlaneLabel]
	if owner == nil || isControlPlanes {
		return false
	}
	kind := object.OwnerKind(*owner)
	makesNodes := kind.Group == object.Cluster.Group || strings.HasSuffix(kind.Kind, "ControlPlane") || strings.HasSuffix(kind.Kind, "MachinePool")
	return !makesNodes && machine.HasInfrastructure()
}
