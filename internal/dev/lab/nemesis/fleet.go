package nemesis

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const (
	className = "standard"
	hostKind  = "BareMetalHost"
	hostPause = "baremetalhost.metal3.io/paused"
)

var (
	clusterNames = []string{"aa", "bb"}
	hostNames    = []string{"aa-host", "spare"}
	hosts        = map[string]string{
		"aa-host": "{kind: BareMetalHost, metadata: {name: aa-host}, spec: {consumerRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: LabMachine, name: aa-0}}}",
		"spare":   `{kind: BareMetalHost, metadata: {name: spare, labels: {clusterctl.cluster.x-k8s.io/move: ""}}}`,
	}
	fleetKinds = []string{
		"Cluster", "LabCluster", "Machine", "LabMachine", "Secret", "ConfigMap", hostKind,
		"ClusterClass", "LabClusterTemplate", "KubeadmControlPlaneTemplate", "HelmChartProxy", "HelmReleaseProxy",
	}
)

// buildFleet makes two Clusters that share a class and an add-on, a host that one of them consumes, and a spare host.
func buildFleet(side lab.Space) {
	side.Class("gitops", className, "")
	for _, name := range clusterNames {
		cluster := side.Cluster(lab.ClusterSpec{Name: name, Small: true, Class: className})
		side.Apply("gitops", "{kind: ConfigMap, metadata: {name: "+name+"-settings}, data: {mtu: small}}", cluster)
	}
	side.Addon("cni", clusterNames...)
	for _, name := range hostNames {
		side.Apply("admin", hosts[name])
	}
}

// survey reads a side. It lists half as many kinds as Space.Snapshot, which counts since the mover waits for it.
func survey(side lab.Space) lab.Snapshot {
	objects := lab.Snapshot{}
	for _, kind := range fleetKinds {
		for _, o := range side.List(kind, "") {
			objects[keyOf(&o)] = &o
		}
	}
	return objects
}

func keyOf(o *lab.Object) string { return o.GetKind() + "/" + o.GetName() }

func stands(o *lab.Object) bool { return o != nil && o.GetDeletionTimestamp() == nil }

// drives reports whether a Cluster or a host is there and unpaused.
func drives(o *lab.Object) bool {
	if o == nil {
		return false
	}
	if o.GetKind() == hostKind {
		_, paused := o.GetAnnotations()[hostPause]
		return !paused
	}
	return lab.Text(o, "spec", "paused") != "true"
}

func owns(owner, o *lab.Object) bool {
	return slices.ContainsFunc(o.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return r.UID == owner.GetUID() })
}

// partsOf returns the keys of all that a Cluster has on a side: its members, their hosts and owners, and its class.
func partsOf(cluster string, objects lab.Snapshot) sets.Set[string] {
	parts := sets.New("Cluster/"+cluster, "Secret/"+cluster+"-ca")
	if class := lab.Text(objects["Cluster/"+cluster], "spec", "topology", "classRef", "name"); class != "" && stands(objects["ClusterClass/"+class]) {
		parts.Insert("ClusterClass/"+class, "LabClusterTemplate/"+class, "KubeadmControlPlaneTemplate/"+class)
	}
	for size := 0; size < len(parts); {
		size = len(parts)
		for key, o := range objects {
			isOwned := slices.ContainsFunc(parts.UnsortedList(), func(part string) bool { return stands(objects[part]) && owns(objects[part], o) })
			consumer := "LabMachine/" + lab.Text(o, "spec", "consumerRef", "name")
			if stands(o) && (isOwned || parts.Has(consumer) || o.GetLabels()["cluster.x-k8s.io/cluster-name"] == cluster) {
				parts.Insert(key)
			}
		}
	}
	// Owners come last, since an add-on also owns the releases of other Clusters.
	for key, o := range objects {
		if release := objects["HelmReleaseProxy/"+o.GetName()+"-"+cluster]; stands(release) && owns(o, release) {
			parts.Insert(key)
		}
	}
	return standing(parts, objects)
}

func standing(keys sets.Set[string], objects lab.Snapshot) sets.Set[string] {
	return sets.New(slices.DeleteFunc(keys.UnsortedList(), func(key string) bool { return !stands(objects[key]) })...)
}

// isOfUnit reports whether an object is the unit itself, or one that the fleet's Cluster of that key has or shares.
func isOfUnit(key, unit string) bool {
	cluster, isCluster := strings.CutPrefix(unit, "Cluster/")
	_, name, _ := strings.Cut(key, "/")
	return key == unit || (isCluster && (name == className || name == "cni" || slices.Contains(strings.Split(name, "-"), cluster)))
}

// awaitCollector waits until the garbage collector has taken what a fault has left without owners, so that the fault lands at one moment.
func awaitCollector(side lab.Space) {
	lab.Eventually(side.T, func() error {
		objects := survey(side)
		for key, o := range objects {
			exists := func(r metav1.OwnerReference) bool {
				owner := objects[r.Kind+"/"+r.Name]
				return owner != nil && owner.GetUID() == r.UID
			}
			if owners := o.GetOwnerReferences(); stands(o) && len(owners) > 0 && !slices.ContainsFunc(owners, exists) {
				return fmt.Errorf("the garbage collector has not taken %s", key)
			}
		}
		return nil
	})
}
