// Package awaitproviders waits until the target serves every selected kind, and its providers are available.
//
// It changes nothing. It sits between the step that installs the providers and preflight, which does not wait for them.
package awaitproviders

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/rules"
)

// Run waits for the providers.
func Run(ctx context.Context, m *move.Move) error {
	if idle, err := m.Idle(ctx); idle || err != nil {
		return err
	}
	if err := m.ConnectTarget(ctx); err != nil {
		return err
	}
	view, err := m.Selected(ctx)
	if err != nil {
		return err
	}
	m.Report.Message = "The target has every provider that the move needs."
	return kube.Await(ctx, m.Config.Wait, "the target's providers", func() ([]fault.Problem, error) {
		if err := m.Target.Discover(ctx); err != nil {
			return nil, err
		}
		kube.Agree(m.Source, m.Target)
		missing, err := rules.MissingOnTarget(ctx, m, view)
		if len(missing) > 0 {
			m.Doing("waiting: "+missing[0].Cause, 0)
		}
		return missing, err
	})
}
