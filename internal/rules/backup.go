package rules

import (
	"cmp"
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// AdmitBackup runs the few rules that concern a backup. It deletes nothing, so most of a move's refusals are warnings here.
func AdmitBackup(ctx context.Context, m *move.Move) error {
	if err := cmp.Or(m.CheckSelected(), m.RequireNamespace(ctx)); err != nil {
		return err
	}
	return kube.Await(ctx, m.Config.Wait, "the Clusters to be ready", func() ([]fault.Problem, error) {
		view, err := m.Selected(ctx)
		if err != nil {
			return nil, err
		}
		m.WarnOfExceptions(view)
		problems, _ := selected(ctx, m, view) // Neither rule can fail.
		held, _ := rivals(ctx, m, view)
		problems = slices.DeleteFunc(append(problems, held...), func(problem fault.Problem) bool {
			refuses := problem.Rule == selection.RuleUnknownCluster || problem.Rule == config.AllowEmpty || (problem.Rule == move.RuleHeld && !m.Config.NoPause)
			if !refuses && problem.Rule != selection.RuleSplitPool {
				m.Report.Warn("the backup is incomplete for " + problem.Object + ", of which a move would say: " + problem.Cause)
			}
			return !refuses
		})
		if len(problems) > 0 {
			return nil, fault.Refuse(problems...)
		}
		pending := unready(m, view)
		if m.Config.NoPause || m.Config.DryRun {
			return nil, nil
		} else if len(pending) > 0 {
			m.Forget()
		}
		return pending, nil
	})
}
