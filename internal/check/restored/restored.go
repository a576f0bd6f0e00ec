// Package restored looks for reasons against waking a Cluster from a backup or a standby. There is no source to ask, so it goes by what the
// target and the workload cluster show: that the backup is incomplete or out of date, or that something else drives its machines.
package restored

import (
	"context"
	"slices"
	"sync"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// Checker checks the Clusters of one restore.
type Checker struct {
	Attempt         *attempt.Attempt
	Endpoints       *endpoint.Endpoints
	RecordNamespace string

	// doubts has each Cluster's, by its key in the backup, so that a command asks a workload cluster once.
	doubts map[object.Key][]plan.Objection
}

// Doubts returns the reasons against waking these Clusters and spare hosts. copies are the target's objects by their keys in the backup.
func (c *Checker) Doubts(ctx context.Context, units []object.Key, copies map[object.Key]*object.Object) (doubts []plan.Objection, _ error) {
	if c.doubts == nil {
		if err := c.find(ctx, slices.DeleteFunc(slices.Clone(units), func(unit object.Key) bool { return !unit.Is(object.Cluster) })); err != nil {
			return nil, err
		}
	}
	for _, entry := range c.Attempt.Entries(func(entry *record.Entry) bool { return whyUnfollowed(entry) != "" }) {
		for _, unit := range entry.Units() {
			if slices.Contains(units, unit) {
				doubts = append(doubts, plan.Doubt(plan.OutdatedBackup, unit, entry.Key, whyUnfollowed(entry)))
			}
		}
	}
	for _, unit := range units {
		for _, key := range c.Attempt.Entry(unit).Lacks {
			if !snapshot.Stands(c.Attempt, copies[key]) {
				doubts = append(doubts, plan.Doubt(plan.Incomplete, unit, key, "its copy on the target is missing, and the backup does not have it; create it there"))
			}
		}
		doubts = append(doubts, c.doubts[unit]...)
	}
	return doubts, nil
}

// whyUnfollowed says what a standby has noted against a copy, or is "".
func whyUnfollowed(entry *record.Entry) string {
	switch {
	case entry.TornDown:
		return "it was being deleted on the source"
	case entry.TakenBy != "":
		return "move " + entry.TakenBy + " held it on the source, and may have woken it elsewhere"
	case entry.Behind != "":
		return "the standby had stopped following it: " + entry.Behind
	}
	return ""
}

func (c *Checker) find(ctx context.Context, clusters []object.Key) error {
	others, err := c.readOthers(ctx)
	if err != nil {
		return err
	}
	machines := map[object.Key][]object.Key{}
	for key, entry := range c.Attempt.Record.Entries {
		if key.Is(object.Machine) || key.Is(object.MachinePool) {
			machines[entry.Cluster] = append(machines[entry.Cluster], c.Attempt.Relocation().Key(key))
		}
	}
	var mutex sync.Mutex
	c.doubts = map[object.Key][]plan.Objection{}
	return kube.Each(ctx, c.Endpoints.Target.Concurrency, clusters, func(ctx context.Context, cluster object.Key) error {
		copies, err := c.Endpoints.Target.GetAll(ctx, machines[cluster])
		doubts := others.drivers(c.Attempt.Entry(cluster), copies)
		if err == nil && len(doubts) == 0 {
			doubts, err = c.outdated(ctx, cluster, copies)
		}
		mutex.Lock()
		defer mutex.Unlock()
		c.doubts[cluster] = doubts
		return err
	})
}

// providerIDs returns those of a Machine or a MachinePool.
func providerIDs(machine *object.Object) (ids []string) {
	values, _ := object.Field[[]any](machine, "spec", "providerIDList")
	for _, value := range append(slices.Clip(values), machine.Text("spec", "providerID")) {
		if id, _ := value.(string); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}
