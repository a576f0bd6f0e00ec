package restored

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// others is what the target has, and has had, besides the restore's own copies.
type others struct {
	target   types.UID
	backedUp time.Time
	// clusters are keyed by their UIDs, also by those that they had before they came here. machines are keyed by provider ID.
	clusters   map[types.UID]object.Key
	machines   map[string]object.Key
	departures []record.Departure
}

func (c *Checker) readOthers(ctx context.Context) (others, error) {
	target, own := c.Endpoints.Target, sets.New[object.Key]()
	found := others{target: target.ID, backedUp: c.Attempt.Record.Source.Time, clusters: map[types.UID]object.Key{}, machines: map[string]object.Key{}}
	for key := range c.Attempt.Record.Entries {
		own.Insert(c.Attempt.Relocation().Key(key))
	}
	for _, kind := range []schema.GroupKind{object.Cluster, object.Machine, object.MachinePool} {
		if !target.Serves(kind) {
			continue
		}
		listing, err := target.List(ctx, kind, "", "")
		if fault.IsForbidden(err) {
			target.Warn(fmt.Sprintf("%s objects of other namespaces may not be listed, so nothing shows that none has the same machines", kind.Kind))
		} else if err != nil {
			return found, err
		}
		for _, o := range slices.DeleteFunc(listing.Objects, func(o *object.Object) bool { return own.Has(o.Key()) }) {
			found.clusters[o.Meta.UID] = o.Key()
			for _, id := range providerIDs(o) {
				found.machines[id] = o.Key()
			}
		}
	}
	var err error
	found.departures, err = store.Departures(ctx, target, c.RecordNamespace)
	for _, arrival := range found.departures {
		if key, isHere := found.clusters[arrival.CopyUID]; isHere {
			found.clusters[arrival.UID] = key
		}
	}
	return found, err
}

// drivers returns the evidence that something else drives a restored Cluster's machines.
func (o others) drivers(cluster *record.Entry, machines map[object.Key]*object.Object) []plan.Objection {
	doubt := func(subject object.Key, format string, args ...any) []plan.Objection {
		return []plan.Objection{plan.Doubt(plan.OneDriver, cluster.Key, subject, fmt.Sprintf(format, args...))}
	}
	if twin, isHere := o.clusters[cluster.UID]; isHere && cluster.UID != "" {
		return doubt(twin, "the target has it, and it is the Cluster that the backup was made of")
	}
	for _, key := range object.SortedKeys(machines) {
		for _, id := range providerIDs(machines[key]) {
			if twin, isHere := o.machines[id]; isHere {
				return doubt(twin, "it has the provider ID %s, as the restored %s has", id, key)
			}
		}
	}
	var last record.Departure
	uids := sets.New(cluster.UID) // It gets a new one with each move.
	for _, one := range slices.SortedFunc(slices.Values(o.departures), func(a, b record.Departure) int { return a.At.Compare(b.At) }) {
		if uids.Has(one.UID) || (one.Cluster == cluster.Path() && one.At.After(o.backedUp)) {
			last, uids = one, uids.Insert(one.CopyUID)
		}
	}
	if last.To != "" && last.To != o.target {
		return doubt(cluster.Key, "since the backup, a move has taken it from here to the cluster at %s", last.Server)
	}
	return nil
}
