package unpause

import (
	"context"
	"slices"
	"time"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// awaitRest waits for each woken Cluster that had a controller on the source, and wakes its health checks last.
// Before its Machines have their Nodes again, a check would take them for broken: a target that cannot reach
// the workload cluster would replace healthy machines.
func awaitRest(ctx context.Context, m *move.Move, clusters []*record.Entry, checks []move.Found) error {
	woken := time.Now()
	limit, what := m.Config.Wait, "the Clusters to come to rest; they are awake on the target, and `"+m.Command("unpause", append(m.LostFlags(), "--close")...)+"` ends the move without waiting"
	if m.Config.Close {
		limit = 0
	}
	err := kube.Await(ctx, limit, what, func() (pending []fault.Problem, _ error) {
		states, err := read(ctx, m, clusters)
		if err != nil {
			return nil, err
		}
		var ready, held []move.Found
		for _, check := range checks {
			if lacking := states[check.Entry.Cluster].lackingNode; lacking.IsZero() {
				ready = append(ready, check)
			} else {
				held = append(held, check)
				pending = append(pending, fault.Problem{
					Rule: "health-check", Object: check.Key().String(), Cause: "it stays paused while " + lacking.String() + " has no Node on the target",
					Remedy: "check that the target's controllers can reach the workload cluster",
				})
			}
		}
		checks = held
		clusters = slices.DeleteFunc(clusters, func(cluster *record.Entry) bool {
			state := states[cluster.Key]
			if state.unrest != "" {
				pending = append(pending, fault.Problem{Rule: "rest", Object: cluster.String(), Cause: state.unrest})
				m.Doing("waiting for "+cluster.Path()+": "+state.unrest, 0)
			} else if state.watched {
				m.Report.AtRest = append(m.Report.AtRest, report.Rest{Cluster: cluster.Path(), Seconds: report.Seconds(time.Since(woken))})
				m.Doing(cluster.Path()+" is at rest", 0)
			}
			return state.unrest == ""
		})
		return pending, m.Lift(ctx, m.Target, ready)
	})
	if m.Config.Close && len(fault.Problems(err)) > 0 {
		return m.HandOver(ctx, m.Target, checks)
	}
	return err
}

type clusterState struct {
	watched     bool
	unrest      string
	lackingNode object.Key
}

func read(ctx context.Context, m *move.Move, clusters []*record.Entry) (map[object.Key]clusterState, error) {
	states := map[object.Key]clusterState{}
	for _, cluster := range clusters {
		states[cluster.Key] = clusterState{}
	}
	entries := m.Entries(func(entry *record.Entry) bool {
		_, awaited := states[entry.Cluster]
		return awaited && (entry.HadNode || entry.Controlled)
	})
	if len(entries) == 0 {
		return states, nil
	}
	copies, err := copiesOf(ctx, m, slices.Concat(entries, clusters))
	for _, entry := range entries {
		state, cluster, current := states[entry.Cluster], copies[entry.Cluster], copies[entry.Key]
		// Its user's pause keeps a Cluster from ever getting there.
		if current == nil || cluster == nil || cluster.Paused() || cluster.Annotated(clusterv1.PausedAnnotation) || current.Annotated(clusterv1.PausedAnnotation) {
			continue
		}
		if state.watched = true; entry.HadNode && !current.HasNode() {
			state.lackingNode, state.unrest = current.Key(), current.Key().String()+" has no Node yet"
		} else if entry.Controlled && state.unrest == "" {
			state.unrest = unrest(current)
		}
		states[entry.Cluster] = state
	}
	return states, err
}

// unrest says what the target's controllers have yet to do for a Cluster, or "" if nothing.
func unrest(cluster *object.Object) string {
	paused := cluster.Condition(clusterv1.PausedCondition)
	switch {
	case !paused.Present || paused.True || !cluster.Reconciled():
		return "the target's controller has not taken it up yet"
	case cluster.Unprovisioned() != "":
		return cluster.Unprovisioned()
	case !cluster.Class().IsZero() && !cluster.Condition(clusterv1.ClusterTopologyReconciledCondition).True:
		return "its topology is not reconciled yet"
	}
	return ""
}
