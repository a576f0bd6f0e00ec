package flow

import (
	"cmp"
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/side/engine"
)

func (p Parts) hook(when, template string, objects []object.Key) engine.Hook {
	h := engine.Hook{When: when, Template: template, Move: p.Attempt.Move, Reason: p.Request.Options.Reason}
	for _, key := range objects {
		if key.Is(object.Cluster) {
			h.Clusters = append(h.Clusters, key.Path())
		}
	}
	return h
}

func (p Parts) hookEngine() (*engine.Engine, error) {
	if !engine.IsInRun(p.Request.Options) {
		return nil, fault.Usage("hooks run only under a WorkflowTemplate, a Pipeline or a Task of ours; leave out --before-hook and --after-hook")
	}
	return engine.Connect(p.Request.Options, p.Log, "a hook")
}

// CheckHooks fails for a hook that could not be started, so that none is missed after the move.
func CheckHooks(ctx context.Context, p Parts) error {
	options := p.Request.Options
	hooks := []engine.Hook{p.hook("before", options.BeforeHook, nil), p.hook("after", options.AfterHook, nil)}
	for _, h := range slices.DeleteFunc(hooks, func(h engine.Hook) bool { return h.Template == "" }) {
		e, err := p.hookEngine()
		if err == nil {
			err = e.Check(ctx, h)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// BeforePause runs the before-hook for the selected objects' Clusters, and refuses if that fails or the run has been stopped.
func BeforePause(ctx context.Context, p Parts, selected []object.Key) error {
	options := p.Request.Options
	if err := cmp.Or(engine.RequireGoing(ctx, options, p.Log), CheckHooks(ctx, p)); err != nil || options.BeforeHook == "" {
		return err
	}
	problems, err := runHook(ctx, p, p.hook("before", options.BeforeHook, selected))
	if len(problems) > 0 {
		return fault.Refuse(problems...)
	}
	return cmp.Or(err, engine.RequireGoing(ctx, options, p.Log))
}

// AfterWake runs the after-hook, once the move is done. A retry meets the same outcome, and a new run asks again.
func AfterWake(ctx context.Context, p Parts) error {
	options, moved := p.Request.Options, p.Attempt.Record
	if options.AfterHook == "" || !p.Attempt.IsIn(plan.Done) {
		return nil
	}
	var copies []object.Key
	for _, key := range object.SortedKeys(moved.Entries) {
		copies = append(copies, attempt.RelocationOf(moved.Selection).Key(key))
	}
	problems, err := runHook(ctx, p, p.hook("after", options.AfterHook, copies))
	if len(problems) > 0 {
		return fault.WithProblems(fault.CodeFailed, "the Clusters are moved and awake, and then a hook failed", problems)
	}
	return err
}

func runHook(ctx context.Context, p Parts, h engine.Hook) ([]fault.Problem, error) {
	if len(h.Clusters) == 0 {
		return nil, nil
	}
	e, err := p.hookEngine()
	if err == nil {
		err = e.Start(ctx, h)
	}
	if err != nil {
		return nil, err
	}
	p.Out.Doing("waiting for the "+h.When+"-hook "+h.Template, 0)
	return e.Await(ctx, h, p.Request.Options.Wait)
}
