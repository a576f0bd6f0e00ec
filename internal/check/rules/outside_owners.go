package rules

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

// outsideOwners refuses a Cluster that a platform's controller would make again, and warns of whoever owns its pause.
func outsideOwners(in Input) (result Result) {
	for _, cluster := range in.Clusters() {
		if owner := controllerThatStays(in, cluster.Object); owner != nil && !in.FromBackup && !result.accepts(in, config.AllowGitOps, cluster.Key()) {
			result.refuse(fault.Problem{
				Rule: config.AllowGitOps, Object: cluster.Key().String(), Cause: "its controlling owner " + owner.Key().String() + " stays, and would recreate it on the source",
				Remedy: "stop that owner's controller on both sides, and then give " + in.allow(config.AllowGitOps, cluster.Key()),
			})
		}
		if managers := pausing.OtherOwners(cluster.Object); len(managers) > 0 && !cluster.Paused() {
			result.warnf("%s: %s owns spec.paused, and could unpause it during the move", cluster.Key(), strings.Join(managers, " and "))
		}
	}
	return result
}

func controllerThatStays(in Input, cluster *object.Object) *object.Object {
	reference := metav1.GetControllerOfNoCopy(&cluster.Meta)
	if reference == nil {
		return nil
	}
	for _, namespace := range []string{cluster.Meta.Namespace, ""} {
		key := object.KeyOf(object.OwnerKind(*reference), namespace, reference.Name)
		if owner, item := in.Survey.Objects[key], in.Plan.Items[key]; owner != nil && owner.Meta.UID == reference.UID && (item == nil || !item.Leaves()) {
			return owner
		}
	}
	return nil
}
