package loop

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/journal/recovery"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
	"github.com/capi-pivot/capi-pivot/internal/side/survey"
)

// reading is what Decide is given, and the objects behind it that the actions write to.
type reading struct {
	plan.Reading
	// snapshot is for the goals up to ToRelease, and sides for the others.
	snapshot *snapshot.Snapshot
	sides    snapshot.Sides
	// found are the objects that a rollback has touched on the side that it has come to, and surveyed all that is there.
	found    []snapshot.Found
	surveyed *survey.Survey
	// refusal is why the rules refuse the move.
	refusal error
	// proposal is for ToStage, and doubts are the problems that concern no one unit of it.
	proposal snapshot.Proposal
	doubts   []fault.Problem
}

func (r *run) read(ctx context.Context) (read reading, err error) {
	a := r.Attempt
	switch {
	case r.goal == plan.ToRollBack:
		read, err = r.readToRollBack(ctx)
	case r.goal == plan.ToStage:
		read, err = r.readToStage(ctx)
	case r.goal == plan.ToUnpause || a.IsIn(plan.Released):
		read, err = r.readToWake(ctx)
	case r.goal == plan.ToVerify || r.goal == plan.ToRelease:
		read, err = r.readToProve(ctx)
	default:
		read, err = r.readToCopy(ctx)
	}
	if err == nil && r.goal <= plan.ToPause && r.goal != plan.ToStage && a.Record.Staged && !a.Record.IsListed() && r.ReachesTarget() {
		err = r.findMovedOn(ctx, read.Pairs)
	}
	read.HasSource, read.HasTarget = r.holdsSource(), r.ReachesTarget()
	read.IsRestore, read.Listed = r.Request.Mode == request.Restore, a.Record.IsListed()
	read.Unsettled, read.Refused = r.mustSettle(), read.refusal != nil
	read.Restless, read.Failed, read.Cleared = r.catchUps >= mostCatchUps, sets.KeySet(r.failed), r.cleared
	return read, err
}

func (r *run) holdsSource() bool {
	return r.Request.Mode.HasSource() && !r.Journal.IsStranded() && !r.Attempt.Record.Standby
}

// ReachesTarget reports whether the connected target is the move's own, and is to be read.
func (l *Loop) ReachesTarget() bool {
	return l.Endpoints.IsTarget(l.Attempt.Record.Target) && l.Request.Mode != request.TargetLost
}

// readToCopy takes over the snapshot of the step before, if there is one. It reads the target only once the source keeps still.
func (r *run) readToCopy(ctx context.Context) (read reading, err error) {
	a := r.Attempt
	if read.snapshot, err = r.Snapshots.Selected(ctx); err != nil {
		return read, err
	}
	if !r.Snapshots.IsPaired() || r.goal == plan.ToCheck {
		read.snapshot.ListIn(a)
		read.Pairs = read.snapshot.Pairs(a, false)
		if !r.isStill(read.Pairs) || r.goal == plan.ToCheck || r.goal == plan.ToBackUp {
			return read, nil
		}
	}
	if read.snapshot, err = r.Snapshots.Paired(ctx); err != nil {
		return read, err
	}
	read.snapshot.ListIn(a)
	read.Pairs = read.snapshot.Pairs(a, a.IsIn(plan.Verified))
	switch {
	case !r.isStill(read.Pairs):
	case r.goal == plan.ToPause && !a.CopiesStandIn():
		err = r.Checker.AfterPause(ctx, read.snapshot)
	case r.goal == plan.ToCopy:
		err = r.Checker.Recheck(ctx, read.snapshot)
	}
	return read.refusedBy(err)
}

// isStill reports whether everything on the source is paused, and its controllers have stopped.
func (r *run) isStill(pairs []plan.Pair) bool {
	return !r.mustSettle() && !slices.ContainsFunc(pairs, func(p plan.Pair) bool { return p.Original.NeedsHold || p.Original.Busy })
}

// refusedBy tells the rules' refusal from a failure to run them.
func (read reading) refusedBy(err error) (reading, error) {
	if len(fault.Problems(err)) > 0 {
		read.refusal, err = err, nil
	}
	return read, err
}

// readToProve reads both sides afresh, and compares them. The first deletions rest on the same reading as the commit.
func (r *run) readToProve(ctx context.Context) (read reading, err error) {
	a, isProven := r.Attempt, r.proven
	read.snapshot, r.proven = r.reading.snapshot, false
	if !isProven {
		r.Out.Doing("comparing", 0)
		if read.snapshot, err = r.Snapshots.Fresh(ctx); err != nil {
			return read, err
		}
		read.snapshot.ListIn(a)
	}
	read.Pairs = read.snapshot.Pairs(a, !isProven)
	if !a.Committed() {
		return read.refusedBy(r.Checker.Recheck(ctx, read.snapshot))
	}
	if isProven && r.IsWholeMove && a.Record.Staged && a.Fenced().Source {
		found, err := r.Fences.Finder.On(ctx, r.Endpoints.Source)
		if err != nil {
			return read, err
		}
		read.MayWakeFirst, read.sides.Copies = found.Holds, read.snapshot.Copies
	}
	r.late.Watch(ctx, read.snapshot)
	for _, p := range read.Pairs {
		if p.Original.Verdict == plan.Remembered && p.Copy.Verdict == plan.Present && p.Comparison == plan.Equal {
			r.late.Verified(a.Entry(p.Key).UID)
		}
	}
	if !isProven {
		r.warnOfNewcomers(read.snapshot)
	}
	if a.Record.FromStandby && a.Record.IsTakenOver() {
		return read.refusedBy(r.Checker.AfterFailover(ctx, read.snapshot))
	}
	return read, nil
}

func (r *run) warnOfNewcomers(s *snapshot.Snapshot) {
	for _, cluster := range s.Plan.Newcomers {
		r.Out.Warn(cluster.String() + " came too late for this move, and only the source has it; move it before you switch that off")
	}
	for _, problem := range s.Plan.Problems {
		r.Out.Warn(problem.Object + " appeared after the commit and cannot come along; it stays on the source")
	}
	for key, entry := range r.Attempt.Record.Entries {
		if newcomer := s.Survey.Objects[key]; newcomer != nil && newcomer.Meta.UID != entry.UID && entry.Fate == object.Moved && !r.Attempt.IsExclusive(key) {
			r.Out.Warn(key.String() + " was made anew on the source; the target has the original, and the new one stays where it is")
		}
	}
}

func (r *run) exclusiveKeys() []object.Key {
	keys := []object.Key{}
	for key := range r.Attempt.Record.Entries {
		if r.Attempt.IsExclusive(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// readToWake reads the metadata of every copy, and of the originals that could drive machines.
func (r *run) readToWake(ctx context.Context) (read reading, err error) {
	a, entries := r.Attempt, r.Attempt.AllEntries()
	var copies []object.Key
	for _, entry := range entries {
		if r.goal == plan.ToUnpause {
			copies = append(append(copies, entry.Key), entry.Lacks...)
		}
	}
	if read.sides, err = r.Reader.Sides(ctx, a.Relocation(), r.exclusiveKeys(), copies); err != nil {
		return read, err
	}
	read.Pairs = read.sides.Pairs(a, entries)
	var sleeping []object.Key
	for _, p := range read.Pairs {
		if p.Exclusive && p.Key == p.Unit() && p.Copy.Held && !p.Copy.Awake {
			sleeping = append(sleeping, p.Key)
		}
	}
	if a.Selection.Strict {
		strays, err := r.Reader.Strays(ctx, a, read.sides.Copies)
		if err != nil {
			return read, err
		}
		for _, cluster := range object.SortedKeys(strays) {
			for _, key := range strays[cluster] {
				read.Doubts = append(read.Doubts, plan.Doubt(plan.Stray, cluster, key, plan.StrayCause))
			}
		}
	}
	isUnproven := r.goal == plan.ToUnpause && (a.Record.Unproven || (a.Record.FromStandby && !a.Record.HasPass()))
	if r.Request.Mode != request.Restore && !isUnproven {
		return read, nil
	}
	doubts, err := r.Restored.Doubts(ctx, sleeping, read.sides.Copies)
	read.Doubts = append(read.Doubts, doubts...)
	return read, err
}

// readToRollBack surveys the side that the rollback has come to for all that the attempt has touched, listed in the record or not.
func (r *run) readToRollBack(ctx context.Context) (read reading, err error) {
	a, clears := r.Attempt, r.ReachesTarget() && !r.cleared
	switch {
	case clears:
		read.surveyed, read.found, err = r.surveyTarget(ctx)
	case r.holdsSource():
		read.surveyed, read.found, err = r.Reader.Touched(ctx, a, r.Endpoints.Source)
	default:
		return read, nil
	}
	if err != nil {
		return read, err
	}
	entries := a.AllEntries()
	if read.sides, err = r.Reader.ToRollBack(ctx, a, r.ReachesTarget()); err != nil {
		return read, err
	}
	if clears {
		read.sides.AddCopies(read.found)
	}
	read.Pairs = read.sides.Pairs(a, entries)
	if clears && r.Request.Mode.HasSource() {
		err = r.findMovedOn(ctx, read.Pairs)
	}
	return read, err
}

// surveyTarget also completes a record that is older than the copies.
func (r *run) surveyTarget(ctx context.Context) (*survey.Survey, []snapshot.Found, error) {
	a := r.Attempt
	surveyed, found, err := r.Reader.Touched(ctx, a, r.Endpoints.Target)
	if err != nil {
		return nil, nil, err
	}
	if unlisted := recovery.UnlistedCopies(a.Record.Mover(), found); unlisted.Held != nil {
		if err := r.Recoverer.ListCopies(ctx, a, unlisted); err != nil {
			return nil, nil, err
		}
		if surveyed, found, err = r.Reader.Touched(ctx, a, r.Endpoints.Target); err != nil {
			return nil, nil, err
		}
	}
	recovery.ListRest(a, surveyed, found)
	return surveyed, found, nil
}

// findMovedOn marks the originals that are gone because a finished move has taken their Clusters to a third cluster.
func (r *run) findMovedOn(ctx context.Context, pairs []plan.Pair) error {
	if !slices.ContainsFunc(pairs, func(p plan.Pair) bool { return p.Key.Is(object.Cluster) && p.Original.Verdict.IsLost() }) {
		return nil
	}
	departures, err := store.Departures(ctx, r.Endpoints.Source, r.Request.Options.RecordNamespace)
	hasStayed := func(cluster object.Key) bool {
		uid := r.Attempt.Record.Entries[cluster].UID
		return !slices.ContainsFunc(departures, func(d record.Departure) bool { return d.UID == uid && !d.LeftPaused && d.To != r.Endpoints.Target.ID })
	}
	for i, p := range pairs {
		clusters := slices.DeleteFunc(p.Units(), func(unit object.Key) bool { return !unit.Is(object.Cluster) || r.Attempt.Record.Entries[unit] == nil })
		pairs[i].Original.MovedOn = p.Original.MovedOn || (len(clusters) > 0 && !slices.ContainsFunc(clusters, hasStayed))
	}
	return err
}
