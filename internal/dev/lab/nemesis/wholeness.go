package nemesis

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// heldCluster is a Cluster in one attempt, on whichever side.
type heldCluster struct {
	hold hold
	name string
}

// inventory is what a Cluster had when an attempt paused it on a side, or when the archive that the attempt restores was made.
type inventory struct {
	parts    sets.Set[string]
	pausedOn *lab.Side
	archive  *archive
}

// lacks returns the parts that do not stand on a side.
func (i *inventory) lacks(objects lab.Snapshot) sets.Set[string] {
	return i.parts.Difference(standing(i.parts, objects))
}

// forgetUnlisted drops what an attempt cannot know that it has lost. That is the documented limit of a pause that is not complete,
// and of a record that is rebuilt from the holds: without a list, only the Cluster and its CA count.
func (i *inventory) forgetUnlisted(cluster heldCluster, visible world) {
	known := sets.New("Cluster/"+cluster.name, "Secret/"+cluster.name+"-ca")
	for side, state := range visible {
		if slices.ContainsFunc(state.records, func(r record) bool { return r.Attempt == cluster.hold.attempt() && r.listsObjects() }) {
			return
		}
		for key, o := range state.objects {
			if stands(o) && (side == i.pausedOn || state.holds(cluster) || slices.Contains(holdsOn(o), cluster.hold)) {
				known.Insert(key)
			}
		}
	}
	i.parts = i.parts.Intersection(known)
}

func (s state) holds(cluster heldCluster) bool {
	return slices.Contains(holdsOn(s.objects["Cluster/"+cluster.name]), cluster.hold)
}
