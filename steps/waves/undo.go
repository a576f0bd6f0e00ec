package waves

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Rollback undoes a move and, since a wave has the name of its selection too, that wave's open batches.
func (s Steps) Rollback(ctx context.Context, m *move.Move) error {
	if m.Record.IsOpen() || m.Source == nil || m.Uncleared() {
		return s.Undo(ctx, m)
	}
	open, err := m.Batches(ctx)
	open = slices.DeleteFunc(open, func(r *record.Record) bool {
		isOnTarget := m.Target != nil && m.Target.ID == r.Target.ID
		return !r.IsOpen() && (!r.Uncleared || !isOnTarget)
	})
	if err != nil && fault.HTTPStatus(err) != http.StatusForbidden { // Who may not list records cannot have run a wave.
		return err
	} else if len(open) == 0 {
		return s.Undo(ctx, m)
	}
	return s.undo(ctx, m, open)
}

// undoOpen undoes the open batches that can be. One that is committed waits for the next run to finish it.
func (s Steps) undoOpen(ctx context.Context, m *move.Move) error {
	open, err := m.OpenBatches(ctx)
	if err != nil {
		return err
	}
	var undoable []*record.Record
	for _, r := range open {
		if !r.Phase.Reached(protocol.Committed) {
			undoable = append(undoable, r)
		}
	}
	return s.undo(ctx, m, undoable)
}

func (s Steps) undo(ctx context.Context, m *move.Move, open []*record.Record) error {
	var failures []error
	undone := 0
	for _, r := range open {
		if m.Config.RunID != "" && r.Run != m.Config.RunID {
			continue
		}
		_, err := inFork(ctx, m, resumed(r), func(ctx context.Context, fork *move.Move) error {
			fork.Undoing = true
			return s.Undo(ctx, fork)
		})
		if err != nil {
			failures = append(failures, fmt.Errorf("batch %s: %w", r.Name, err))
		} else {
			undone++
		}
	}
	m.Report.Message = fmt.Sprintf("Rolled back %s of wave %s. Batches that had moved stay moved.", report.Count(undone, "open batch"), m.Name)
	if err := errors.Join(failures...); undone > 0 && fault.Code(err) == fault.CodeRefused {
		return fault.Fail("%s\n%w", m.Report.Message, err) // No longer a refusal, which changes nothing.
	}
	return errors.Join(failures...)
}

// settle notes in the plan what became of the batches whose process died.
func settle(ctx context.Context, m *move.Move, wave *record.Wave) (*record.Wave, error) {
	records := map[string]*record.Record{}
	for _, batch := range wave.Batches {
		if batch.State != record.BatchRunning {
			continue
		}
		var err error
		if records[batch.Name], err = record.OnSource(m.Source, m.Config.RecordNamespace, batch.Name).Load(ctx); err != nil {
			return nil, err
		}
	}
	return m.WaveStore().Edit(ctx, wave.Plan, func(wave *record.Wave) {
		for _, batch := range wave.Batches {
			switch r := records[batch.Name]; {
			case batch.State != record.BatchRunning:
			case r != nil && r.Phase == protocol.Done:
				batch.State, batch.ObjectCount, batch.PausedSeconds = record.BatchMoved, r.ObjectCount, report.Seconds(r.PausedFor())
			case r.IsOpen():
				batch.State, batch.ExitCode, batch.Message = record.BatchFailed, fault.CodeFailed, "its pod did not finish; "+m.Next(r)
			default:
				batch.State, batch.ExitCode, batch.Message = record.BatchFailed, fault.CodeFailed, "its pod did not finish, and its Clusters are on the source as they were"
			}
		}
	})
}
