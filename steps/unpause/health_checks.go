package unpause

import (
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/record"
)

// wakeHealthChecks lifts each check once its Cluster's Machines have found their Nodes again. Before that it would
// take them for broken, and a target that cannot reach the workload cluster would replace healthy machines.
func wakeHealthChecks(ctx context.Context, m *move.Move, checks []move.Found) error {
	return kube.Await(ctx, m.Config.Wait, "Machines to find their Nodes; the Clusters are awake, and these health checks are still paused",
		func() (pending []fault.Problem, _ error) {
			lacking, err := machinesWithoutNodes(ctx, m, checks)
			if err != nil {
				return nil, err
			}
			var ready, waiting []move.Found
			for _, check := range checks {
				machine, waits := lacking[check.Entry.Cluster]
				if !waits {
					ready = append(ready, check)
					continue
				}
				waiting = append(waiting, check)
				pending = append(pending, fault.Problem{
					Rule: "health-check", Object: check.Key().String(), Cause: machine.String() + " has no Node on the target",
					Remedy: "check that the target's controllers can reach the workload cluster",
				})
			}
			checks = waiting
			if len(ready) > 0 {
				err = m.Lift(ctx, m.Target, ready)
			}
			if len(pending) > 0 {
				m.Doing("waiting for Machines to find their Nodes", 0)
			}
			return pending, err
		})
}

// machinesWithoutNodes returns one such Machine for each Cluster that has any. Its user's pause keeps a Cluster from ever getting there.
func machinesWithoutNodes(ctx context.Context, m *move.Move, checks []move.Found) (map[object.Key]object.Key, error) {
	checked := map[object.Key]bool{}
	for _, check := range checks {
		checked[check.Entry.Cluster] = true
	}
	machines := m.Entries(func(entry *record.Entry) bool { return entry.HadNode && checked[entry.Cluster] })
	if len(machines) == 0 {
		return nil, nil
	}
	copies, err := copiesOf(ctx, m, slices.Concat(machines, m.Entries(func(entry *record.Entry) bool { return checked[entry.Key] })))
	lacking := map[object.Key]object.Key{}
	for _, entry := range machines {
		if machine, cluster := copies[entry.Key], copies[entry.Cluster]; machine != nil && !machine.HasNode() && cluster != nil && !cluster.Paused() {
			lacking[entry.Cluster] = machine.Key()
		}
	}
	return lacking, err
}
