// Package rules holds the reasons to refuse a move, one in each file.
//
// A rule reads a View and returns its problems; it changes nothing. All rules run, so that one report has them all.
package rules

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/move"
)

type rule func(context.Context, *move.Move, *move.View) ([]fault.Problem, error)

var (
	// ofSource need no target, and ofObjects next to no further request.
	ofSource  = []rule{selected, rivals, gitOps, relocation, crowded, clusterctlOwner}
	ofObjects = []rule{servedKinds, collisions, whole}
	ofTarget  = []rule{unclearedTarget, permissions, providers, deletable}
)

// ErrOvertaken says that another process changed the record during the check, which explains its findings.
var ErrOvertaken = errors.New("another process is working on the move")

// Admit waits until the selected Clusters are ready, and refuses the move if any rule does.
// A dry run does not wait, and needs no target.
func Admit(ctx context.Context, m *move.Move) error {
	if err := m.CheckSelected(); err != nil {
		return err
	}
	if err := m.RequireNamespace(ctx); err != nil {
		return err
	}
	if m.HasTarget() || !m.Config.DryRun {
		if err := ReachTarget(ctx, m); err != nil {
			return err
		}
	}
	first := true
	return kube.Await(ctx, m.Config.Wait, "the Clusters to be ready", func() ([]fault.Problem, error) {
		if !first {
			m.Forget()
		}
		view, problems, err := check(ctx, m, first)
		pending := unready(m, view)
		if err == nil && !first && len(problems)+len(pending) == 0 {
			_, problems, err = check(ctx, m, true)
		}
		first = false
		if err == nil && len(problems)+len(pending) > 0 && !m.Locked() {
			err = overtaken(ctx, m)
		}
		switch {
		case err != nil:
			return nil, err
		case len(problems) > 0:
			return nil, fault.Refuse(slices.Concat(problems, pending)...)
		case m.Config.DryRun:
			for _, problem := range pending {
				m.Report.Warn("a move would wait for " + problem.Object + ": " + problem.Cause)
			}
			return nil, nil
		case len(pending) > 0:
			m.Doing("waiting for "+pending[0].Object+": "+pending[0].Cause, 0)
		}
		m.Checked = len(pending) == 0
		return pending, nil
	})
}

// ReachTarget connects to the target, and refuses one that is the source: every other finding would follow from that.
func ReachTarget(ctx context.Context, m *move.Move) error {
	if err := m.ConnectTarget(ctx); err != nil {
		return err
	}
	if problems := sameCluster(m); len(problems) > 0 {
		return fault.Refuse(problems...)
	}
	return nil
}

func overtaken(ctx context.Context, m *move.Move) error {
	changed, err := m.Reload(ctx)
	if changed && err == nil {
		return ErrOvertaken
	}
	return err
}

// check runs the rules; those that ask the target about each object only when thorough.
func check(ctx context.Context, m *move.Move, thorough bool) (*move.View, []fault.Problem, error) {
	view, err := m.Selected(ctx)
	if err == nil {
		err = m.RequireOriginals(view)
	}
	if err == nil && m.Target != nil && thorough {
		_, err = m.Paired(ctx)
	}
	if fault.HTTPStatus(err) == 403 {
		return view, deniedRead(ctx, m, view, err), nil
	} else if err != nil {
		return nil, nil, err
	}
	if view.Transfer == nil {
		problems, err := run(ctx, m, view, ofSource...)
		m.WarnOfExceptions(view)
		return view, problems, err
	}
	problems, err := run(ctx, m, view, slices.Concat(ofSource, ofObjects, ofTarget, []rule{classes, admission})...)
	m.WarnOfExceptions(view)
	return view, problems, err
}

// Recheck runs the rules that can turn against a move when objects change or appear after the first check.
func Recheck(ctx context.Context, m *move.Move, view *move.View) ([]fault.Problem, error) {
	m.WarnOfExceptions(view)
	return run(ctx, m, view, slices.Concat(ofSource, ofObjects)...)
}

// AfterPause runs the rules on what the pause has fixed, and waits no longer for what is being deleted: paused, it never goes.
func AfterPause(ctx context.Context, m *move.Move, view *move.View) error {
	problems, err := Recheck(ctx, m, view)
	if err != nil {
		return err
	}
	rejected, err := run(ctx, m, view, classes, admission)
	if problems = append(problems, rejected...); err != nil {
		return err
	} else if len(problems) > 0 {
		return fault.Refuse(problems...)
	}
	if pending := beingDeleted(view); len(pending) > 0 {
		return fault.WithProblems(fault.CodeTemporary, "a deletion began just before the pause", pending)
	}
	return nil
}

// run runs the rules side by side, since several wait for a server.
func run(ctx context.Context, m *move.Move, view *move.View, rules ...rule) ([]fault.Problem, error) {
	problems, errs := make([][]fault.Problem, len(rules)), make([]error, len(rules))
	var running sync.WaitGroup
	for i, one := range rules {
		running.Go(func() { problems[i], errs[i] = one(ctx, m, view) })
	}
	running.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return slices.Concat(problems...), nil
}
