package loop

import (
	"cmp"
	"context"
	"slices"
	"time"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// settling is how long a Cluster has to stay at rest. A provider that finds all well writes nothing, and one that its cloud denies says so within this time.
const settling = 2 * time.Second

// headStart is how long Clusters that wake first are helped to rest, before their originals are deleted. unpause waits for the rest.
const headStart = 3 * time.Second

// awaitRest waits for each woken Cluster that had a controller on the source, and wakes its health checks last.
// Before the target sees its Nodes, a check would take them for broken: a target that cannot reach
// the workload cluster would replace healthy machines.
func (r *run) awaitRest(ctx context.Context, clusters []*record.Entry, checks []snapshot.Found) error {
	woken, limit := time.Now(), r.Request.Options.Wait
	isEarly := r.goal == plan.ToRelease
	if r.Request.Options.Close {
		limit = 0
	} else if isEarly {
		limit = min(limit, headStart)
	}
	closeNow := r.Adviser.Command("unpause", append(r.Adviser.LostFlags(), "--close")...)
	what := "the Clusters to come to rest; they are awake on the target, and `" + closeNow + "` ends the move without waiting"
	nudges, nextNudge := 0, time.Now()
	isUnsaved := !r.Attempt.Record.WokenAt.IsZero()
	restingSince := map[object.Key]time.Time{}
	err := kube.Await(ctx, limit, what, func(wait *kube.Waiter) (pending []fault.Problem, _ error) {
		states, err := r.readRest(ctx, clusters)
		if err != nil {
			return nil, err
		}
		var ready, held []snapshot.Found
		for _, check := range checks {
			if why := states[check.Entry.Cluster].blind; why == "" {
				ready = append(ready, check)
			} else {
				held = append(held, check)
				pending = append(pending, fault.Problem{
					Rule: "health-check", Object: check.Key().String(), Cause: "it stays paused while " + why,
					Remedy: "check that the target's controllers can reach the workload cluster",
				})
			}
		}
		var asleep []*object.Object
		for _, state := range states {
			asleep = append(asleep, state.asleep...)
		}
		// A Machine's controller does not watch for its Cluster's wake, and with its status in place nothing else changes.
		if len(asleep) > 0 && !time.Now().Before(nextNudge) {
			if err := r.Waker.Nudge(ctx, r.Endpoints.Target, asleep); err != nil {
				return nil, err
			}
			nudges++
			nextNudge = time.Now().Add(time.Second << min(nudges, 6))
		}
		checks = held
		clusters = slices.DeleteFunc(clusters, func(cluster *record.Entry) bool {
			state := states[cluster.Key]
			if state.unrest != "" || restingSince[cluster.Key].IsZero() {
				restingSince[cluster.Key] = time.Now()
			}
			if state.unrest == "" && state.mayFail && limit > 2*settling && time.Since(restingSince[cluster.Key]) < settling {
				state.unrest = "its providers have only just taken it up"
				wait.At(restingSince[cluster.Key].Add(settling))
			}
			if state.unrest != "" {
				pending = append(pending, fault.Problem{Rule: "rest", Object: cluster.String(), Cause: state.unrest})
				wait.On(r.Endpoints.Target, state.awaited)
				r.Out.Doing("waiting for "+cluster.Path()+": "+state.unrest, 0)
			} else if state.watched && !isEarly {
				r.Out.Report.AtRest = append(r.Out.Report.AtRest, report.Rest{Cluster: cluster.Path(), Seconds: report.Seconds(time.Since(woken))})
				r.Out.Doing(cluster.Path()+" is at rest", 0)
			}
			return state.unrest == ""
		})
		if err := r.Waker.Lift(ctx, r.Endpoints.Target, ready); err != nil || len(pending) == 0 || !isUnsaved {
			return pending, err
		}
		isUnsaved = false // Whoever looks during the wait must see that the pause is over.
		return pending, r.Journal.Save(ctx)
	})
	switch isOver := len(fault.Problems(err)) > 0; {
	case isOver && isEarly:
		return nil
	case isOver && r.Request.Options.Close:
		return r.Waker.HandOver(ctx, r.Endpoints.Target, checks)
	}
	return err
}

type clusterState struct {
	watched bool
	// mayFail says that it looks ready by a status which has travelled.
	mayFail bool
	// unrest says why it is not at rest, and blind why its health checks cannot judge its Machines.
	unrest, blind string
	// awaited is the first object that keeps it from rest.
	awaited *object.Object
	// asleep are its members that still say that they are paused.
	asleep []*object.Object
}

func (r *run) readRest(ctx context.Context, clusters []*record.Entry) (map[object.Key]clusterState, error) {
	states := map[object.Key]clusterState{}
	for _, cluster := range clusters {
		states[cluster.Key] = clusterState{}
	}
	entries := r.Attempt.Entries(func(entry *record.Entry) bool {
		_, awaited := states[entry.Cluster]
		if entry.Group != object.Cluster.Group { // A provider begins only once Cluster API has.
			return awaited && (entry.Controlled || len(entry.Ready) > 0) && r.Attempt.Entry(entry.Cluster).Controlled
		}
		return awaited && (entry.HadNode || entry.Controlled)
	})
	if len(entries) == 0 {
		return states, nil
	}
	copies, err := r.Reader.Copies(ctx, r.Attempt.Relocation(), attempt.Keys(slices.Concat(entries, clusters)))
	for _, entry := range entries {
		state, cluster, current := states[entry.Cluster], copies[entry.Cluster], copies[entry.Key]
		// Its user's pause keeps a Cluster from ever getting there.
		if current == nil || cluster == nil || cluster.Paused() || cluster.Annotated(clusterv1.PausedAnnotation) || current.Annotated(clusterv1.PausedAnnotation) {
			continue
		}
		state.watched, state.mayFail = true, state.mayFail || len(entry.Ready) > 0
		why := pausing.NoLongerReady(current, entry.Ready)
		if entry.HadNode || entry.Controlled {
			why = cmp.Or(pausing.Unrest(current), why)
		}
		switch {
		case entry.HadNode && !current.HasNode():
			state.blind = current.Key().String() + " has no Node on the target"
		case entry.HadNode && r.Attempt.Entry(entry.Cluster).Controlled && !pausing.SeesNodes(cluster):
			state.blind = current.Key().String() + " cannot be seen: the target's controllers have not reached the workload cluster"
		}
		if why != "" && current != cluster {
			why = current.Key().String() + ": " + why
			if current.Condition(clusterv1.PausedCondition).True && !cluster.Condition(clusterv1.PausedCondition).True {
				state.asleep = append(state.asleep, current)
			}
		}
		if state.awaited == nil && why+state.blind != "" {
			state.awaited = current
		}
		state.unrest = cmp.Or(state.unrest, why, state.blind)
		states[entry.Cluster] = state
	}
	return states, err
}
