package rules

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/move"
)

// deletable refuses a move whose originals the source would not let go. It tries, as dry runs, the writes that release makes.
func deletable(ctx context.Context, m *move.Move, view *move.View) ([]fault.Problem, error) {
	if m.Source == nil {
		return nil, nil
	}
	t, err := newTrial(ctx, m)
	if err != nil {
		return nil, err
	}
	problems, err := t.run(ctx, view)
	if len(problems) == 0 && err == nil && !t.deferred.Load() {
		m.Tried = t.fingerprint(view)
	}
	return problems, err
}

// BeforeCommit begins to read the source's admission controllers, and returns the last check before the commit.
// That repeats the trial unless this process has made it already, and settles what a dry run alone could not.
func BeforeCommit(ctx context.Context, m *move.Move) func(*move.View) error {
	prepare := kube.Ahead(func() (*trial, error) { return newTrial(ctx, m) })
	return func(view *move.View) error {
		t, err := prepare()
		if err != nil || t.fingerprint(view) == m.Tried {
			return err
		}
		t.final = true
		problems, err := t.run(ctx, view)
		if err != nil || len(problems) == 0 {
			return err
		}
		return fault.WithProblems(fault.CodeFailed, "the source would not let the originals go; nothing was committed or deleted", problems)
	}
}
