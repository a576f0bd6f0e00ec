package record

import (
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// migrate brings a record that has just been read up to Format.
func (r *Record) migrate() {
	if r.Format == Format {
		return
	}
	r.Format = Format
	// Format 1 kept these as standing rights. The command now stops again, and names what they are needed for.
	r.Selection.Allow = slices.DeleteFunc(r.Selection.Allow, plan.Destroys)
	if r.Listed || (!r.Mirrored && !r.Phase.Reached(plan.Paused)) {
		return
	}
	// Its first records do not say which Clusters need a shared object, so all do.
	r.Listed = true
	clusters := slices.DeleteFunc(object.SortedKeys(r.Entries), func(key object.Key) bool { return !key.Is(object.Cluster) })
	for _, entry := range r.Entries {
		for _, cluster := range clusters {
			if !entry.IsMember() {
				entry.Need(cluster)
			}
		}
	}
}
