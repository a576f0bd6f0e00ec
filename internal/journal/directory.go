package journal

import (
	"cmp"
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/journal/recovery"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// Directory lists the records of all moves in a record namespace. It only reads.
type Directory struct {
	Endpoints *endpoint.Endpoints
	Namespace string
	Adviser   *advice.Adviser
	Warn      func(string)
}

// Records returns the source's records and mirrors. If a target is connected, each record is merged with its mirror there.
func (d *Directory) Records(ctx context.Context) ([]store.Listed, error) {
	from, to := d.Endpoints.Source, d.Endpoints.Target
	records, err := store.List(ctx, from, d.Namespace)
	if err != nil || to == nil || to.ID == from.ID {
		return records, err
	}
	mirrors, err := store.List(ctx, to, d.Namespace)
	if fault.IsForbidden(err) { // The rule on permissions names it.
		return records, nil
	}
	for _, mirror := range mirrors {
		if mirror.Err == nil && mirror.Mirror && mirror.Source.ID == from.ID {
			records = withMirror(records, mirror.Record)
		}
	}
	return records, err
}

func withMirror(records []store.Listed, mirror *record.Record) []store.Listed {
	if mirror.Standby && !mirror.Taken { // It holds nothing on the source.
		return append(records, store.Listed{Record: mirror, Mirror: true})
	}
	at := slices.IndexFunc(records, func(own store.Listed) bool { return own.Err == nil && !own.Mirror && own.Name == mirror.Name })
	if at < 0 {
		if merged := Merge(nil, mirror); merged.Record != nil {
			records = append(records, store.Listed{Record: merged.Record})
		}
		return records
	}
	merged := Merge(records[at].Record, mirror)
	records[at].Record = merged.Record
	if merged.Relation == plan.Stranded {
		mirror.State = plan.Abandoned(mirror.State)
		records = append(records, store.Listed{Record: mirror})
	}
	return records
}

// Batches returns the records of a wave's batches. One that has only its holds gets a record that names its Clusters.
func (d *Directory) Batches(ctx context.Context, wave string) ([]*record.Record, error) {
	awaitHolds := recovery.Search(ctx, d.Endpoints, d.Namespace, func(name string) bool { return request.IsBatchOf(wave, name) })
	records, err := d.Records(ctx)
	var batches []*record.Record
	for _, listed := range records {
		if listed.Err != nil {
			d.Warn(listed.Err.Error())
		} else if !listed.Mirror && listed.Wave == wave {
			batches = append(batches, listed.Record)
		}
	}
	holds, holdsErr := awaitHolds()
	originals := slices.DeleteFunc(holds.OnSource, recovery.Unrecorded.AreCopies)
	copies := slices.DeleteFunc(holds.OnTarget, func(u recovery.Unrecorded) bool { return !u.AreCopies() })
	for _, lost := range slices.Concat(originals, copies) {
		if !slices.ContainsFunc(batches, func(r *record.Record) bool { return r.Name == lost.Mover.Move && r.IsOpen() }) {
			batches = append(batches, &record.Record{Name: lost.Mover.Move, State: plan.Open(lost.Mover.Attempt, nil), Selection: lost.Selection()})
		}
	}
	return batches, cmp.Or(err, holdsErr)
}

// OpenBatches returns the records of a wave's open batches, whichever run opened them, and whichever side knows of them.
func (d *Directory) OpenBatches(ctx context.Context, wave string) ([]*record.Record, error) {
	batches, err := d.Batches(ctx, wave)
	return slices.DeleteFunc(batches, func(r *record.Record) bool { return !r.IsOpen() }), err
}

// RequireNoOpenBatch refuses a single move of a selection whose wave has stopped halfway. It would not see a batch
// that has left the source, and end well while that is still paused on the target.
func (d *Directory) RequireNoOpenBatch(ctx context.Context, wave string) error {
	open, err := d.OpenBatches(ctx, wave)
	if len(open) == 0 || err != nil {
		return err
	}
	problems := make([]fault.Problem, len(open))
	for i, r := range open {
		problems[i] = fault.Problem{
			Rule: plan.Held, Object: "batch " + r.Name, Cause: "a wave of this selection has left it " + string(r.Phase),
			Remedy: "run the wave again, or " + d.Adviser.Next(r),
		}
	}
	return fault.Refuse(problems...)
}

// RequireNoneOpenIn refuses if a move other than the named one is open, and has Clusters that a selection may mean.
func (d *Directory) RequireNoneOpenIn(ctx context.Context, s record.Selection, name string) error {
	records, err := d.Records(ctx)
	if fault.IsForbidden(err) {
		return nil
	}
	var problems []fault.Problem
	for _, other := range records {
		if other.Err != nil || other.Mirror || !other.IsOpen() || other.Name == name {
			continue
		}
		for _, key := range object.SortedKeys(other.Entries) {
			isNamed := len(s.Clusters) == 0 || slices.Contains(s.Clusters, key.Name) || slices.Contains(s.Clusters, key.Path())
			if key.Is(object.Cluster) && isNamed && cmp.Or(s.Namespace, key.Namespace) == key.Namespace {
				problems = append(problems, fault.Problem{Rule: plan.Held, Object: key.String(), Cause: plan.HeldCause(other.Name), Remedy: d.Adviser.Next(other.Record)})
			}
		}
	}
	if len(problems) > 0 {
		return fault.Refuse(problems...)
	}
	return err
}

// HeldProblem returns the problem of a Cluster that another move has claimed.
func (d *Directory) HeldProblem(ctx context.Context, cluster object.Key, holder string) fault.Problem {
	problem := fault.Problem{Rule: plan.Held, Object: cluster.String(), Cause: plan.HeldCause(holder), Remedy: d.Adviser.NextByName(holder)}
	if d.Endpoints.Source == nil {
		return problem
	}
	records, _ := store.List(ctx, d.Endpoints.Source, d.Namespace) // It only makes the remedy exact.
	for _, listed := range records {
		switch {
		case listed.Err != nil || listed.Name != holder || !listed.IsOpen():
		case listed.Mirror:
			problem.Remedy = "it is arriving here: see `" + d.Adviser.StatusOnSource(holder) + "`"
		default:
			problem.Remedy = d.Adviser.Next(listed.Record)
		}
	}
	return problem
}
