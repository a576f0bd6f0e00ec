// Package waves moves a selection in batches, each a move of its own, so that a Cluster is paused only while its batch moves.
//
// A run plans from what the source holds now, and stores the plan. Then come its parts: the first alone, which finishes
// what an earlier run left open and tries one new batch; the middle ones side by side; and the last alone.
// MoveAll does all that in one process. On an engine, Plan, each MovePart and End are pods that share the stored plan.
package waves

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/rules"
)

// Steps are what a wave does to one batch.
type Steps struct {
	Check, Move, Undo func(context.Context, *move.Move) error
}

// Plan shows the batches. With --save it stores them for the parts of a run, and with --dry-run it checks each.
func (s Steps) Plan(ctx context.Context, m *move.Move) error {
	wave, err := plan(ctx, m)
	if err != nil {
		return err
	}
	describePlan(m, wave)
	if m.Config.DryRun {
		wave, err = &record.Wave{}, s.check(ctx, m, wave)
	} else if m.Config.Save {
		err = m.WaveStore().Replace(ctx, wave)
	}
	if err != nil || m.Config.PartsFile == "" {
		return err
	}
	parts, _ := json.Marshal(middleParts(wave, m.Config)) // Strings always encode.
	return os.WriteFile(m.Config.PartsFile, parts, 0o644)
}

// MoveAll plans a wave and runs it.
func (s Steps) MoveAll(ctx context.Context, m *move.Move) error {
	if m.Config.DryRun {
		return s.Plan(ctx, m)
	}
	// An engine's retry keeps its run's plan. A new one would give it all its limits anew.
	var wave *record.Wave
	var err error
	if m.Config.RunID != "" {
		wave, err = ownWave(ctx, m)
	}
	isRetry := wave != nil && !wave.Finished()
	if !isRetry && err == nil {
		wave, err = plan(ctx, m)
	}
	if err != nil {
		return err
	}
	if err := reachTarget(ctx, m, wave); err != nil {
		return err
	}
	if !isRetry {
		if err := m.WaveStore().Replace(ctx, wave); err != nil {
			return err
		}
	}
	r := &runner{Steps: s, m: m, wave: wave, errors: map[string]error{}}
	if err := r.run(ctx, part{stage: first}, part{stage: middle, from: 1, step: 1}, part{stage: last}); err != nil {
		return err
	}
	return verdict(m, r.wave.Batches, r.errors)
}

// MovePart runs one part of this run's stored plan. It fails for the batches of that part alone.
func (s Steps) MovePart(ctx context.Context, m *move.Move) error {
	part, err := parsePart(m.Config.Part)
	if err = cmp.Or(err, rules.RequireApproval(m)); err != nil {
		return err
	}
	if m.Config.DryRun {
		m.Report.Message = dryRunMessage
		return nil
	}
	wave, err := ownWave(ctx, m)
	if err != nil {
		return err
	} else if wave == nil {
		return fault.Refuse(fault.Problem{
			Rule: "order", Object: "wave " + m.Name, Cause: "this run has no stored plan, or another run has replaced it",
			Remedy: "run `" + m.Command("plan", append(m.Config.Arguments("run-id"), "--save")...) + "` first",
		})
	}
	if err := reachTarget(ctx, m, wave); err != nil {
		return err
	}
	r := &runner{Steps: s, m: m, wave: wave, errors: map[string]error{}}
	if err := r.run(ctx, part); err != nil {
		return err
	}
	return verdict(m, part.answersFor(r.wave), r.errors)
}

// End undoes the uncommitted batches that this run has left open, and reports on the whole wave.
func (s Steps) End(ctx context.Context, m *move.Move) error {
	if m.Config.DryRun {
		m.Report.Message = dryRunMessage
		return nil
	}
	undoErr := s.undoOpen(ctx, m)
	wave, err := ownWave(ctx, m)
	switch {
	case err != nil:
		return err
	case wave == nil:
		m.Report.Message = fmt.Sprintf("This run has no plan for wave %s.", m.Name)
		return undoErr
	}
	if wave, err = settle(ctx, m, wave); err != nil {
		return err
	}
	if describe(m, wave); undoErr != nil {
		return undoErr
	}
	return verdict(m, wave.Batches, nil)
}

const dryRunMessage = "A dry run has only its plan. Nothing was changed."

// ownWave returns the stored plan if this run made it, and otherwise nil.
func ownWave(ctx context.Context, m *move.Move) (*record.Wave, error) {
	wave, err := m.WaveStore().Load(ctx)
	if wave == nil || wave.Run != m.Config.RunID {
		return nil, err
	}
	return wave, nil
}
