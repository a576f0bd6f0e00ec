// Package release verifies once more, commits, deletes the originals, and lifts the pauses from what stays.
//
// It expects a pass. An original that has changed since is copied again; a copy that has been tampered with
// stops it before the commit. It leaves the source without the moved objects, and the copies still paused.
package release

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/rules"
)

// Run releases the source.
func Run(ctx context.Context, m *move.Move) error {
	if proceed, err := m.Begin(ctx, record.Verified, record.Released); !proceed {
		return err
	}
	var proven *move.View
	if !m.Committed() {
		err := rules.RequireApproval(m)
		if err != nil {
			return err
		}
		if proven, err = prove(ctx, m); err != nil {
			return err
		}
		if file := m.Config.Backup; file != "" {
			if err := m.WriteBackup(ctx, proven, "", file); err != nil {
				return err
			}
		}
		if err := m.Commit(ctx); err != nil {
			return err
		}
	}
	// A run that died between the commit's two writes must not delete before both are made.
	if err := m.Save(ctx); err != nil {
		return err
	}
	last, err := deleteOriginals(ctx, m, proven)
	if err != nil {
		return err
	}
	var staying []move.Found
	for key, item := range last.Plan.Items {
		staying = append(staying, move.Found{Object: item.Object, Entry: m.Record.Entries[key]})
	}
	if err := m.Lift(ctx, m.Source, staying); err != nil {
		return err
	}
	return m.Finish(ctx, record.Released)
}

// prove returns a fresh reading in which every copy equals its original.
func prove(ctx context.Context, m *move.Move) (*move.View, error) {
	const mostCatchUps = 3
	for catchUps := 0; ; catchUps++ {
		view, findings, err := m.Compare(ctx)
		if err != nil {
			return nil, err
		}
		problems, err := rules.Recheck(ctx, m, view)
		switch {
		case err != nil:
			return nil, err
		case len(problems) > 0 || !findings.OnlyDrift():
			return nil, m.Withdraw(ctx, append(problems, findings.Problems()...))
		case len(findings) == 0:
			m.Pass(view)
			return view, nil
		case catchUps == mostCatchUps:
			return nil, fault.WithProblems(fault.CodeTemporary, "the source keeps changing, so nothing was deleted", findings.Problems())
		}
		if err := m.CatchUp(ctx); err != nil {
			return nil, err
		}
	}
}
