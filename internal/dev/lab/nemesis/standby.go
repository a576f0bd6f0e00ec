package nemesis

import (
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// followsDeletion reports whether a staged copy is one that running controllers or their users may have dropped on purpose.
// Its Cluster then stands on the other side, with all that it cannot do without.
func (o *observer) followsDeletion(side *lab.Side, deleted *lab.Object) bool {
	if !slices.ContainsFunc(readRecords(o.space(side).In(o.records)), func(r record) bool { return r.Staged && !r.listsObjects() }) {
		return false
	}
	originals := survey(o.space(o.other(side)))
	for _, cluster := range clusterNames {
		if isOfUnit(keyOf(deleted), "Cluster/"+cluster) && stands(o.space(side).Get("Cluster", cluster)) && !isWhole(cluster, originals) {
			return false
		}
	}
	return deleted.GetKind() != "Cluster" && deleted.GetKind() != hostKind && !strings.HasSuffix(deleted.GetName(), "-ca")
}

func isWhole(cluster string, objects lab.Snapshot) bool {
	needed := []string{
		"Cluster/" + cluster, "LabCluster/" + cluster, "Secret/" + cluster + "-ca",
		"ClusterClass/" + className, "LabClusterTemplate/" + className, "KubeadmControlPlaneTemplate/" + className,
	}
	if stands(objects["Machine/"+cluster+"-0"]) {
		needed = append(needed, "LabMachine/"+cluster+"-0")
	}
	return !slices.ContainsFunc(needed, func(key string) bool { return !stands(objects[key]) })
}
