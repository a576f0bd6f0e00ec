package move

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/client-go/rest"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/record"
)

// lostAfter is how long a side that is said to be lost gets to show otherwise.
const lostAfter = 3 * time.Second

// openWithoutSource takes the mirror on the target for the record.
func (m *Move) openWithoutSource(ctx context.Context) error {
	if m.Config.ToCluster != "" {
		return fault.Usage("--to-cluster reads its kubeconfig from the source, which is lost; use --to-kubeconfig")
	}
	if err := m.ConnectTarget(ctx); err != nil {
		return err
	}
	heads, err := record.List(ctx, m.Target, m.Config.RecordNamespace)
	if err != nil {
		return err
	}
	var mirrors []*record.Record
	for _, head := range heads {
		if head.Err != nil {
			m.Report.Warn(head.Err.Error())
		} else if head.Mirror && head.Name == m.Name {
			mirrors = append(mirrors, head.Record)
		}
	}
	if len(mirrors) > 1 {
		mirrors = slices.DeleteFunc(mirrors, func(mirror *record.Record) bool { return mirror.Source.Server != m.sourceConfig.Config.Host })
	}
	if len(mirrors) != 1 {
		return fault.Refuse(fault.Problem{
			Rule: "no-mirror", Object: "move " + m.Name, Cause: "the target has no record of such a move from this source",
			Remedy: "run `pivot status` with the target's kubeconfig to see those it has, and give one's --name",
		})
	}
	if err := m.requireLost(ctx, "source", m.sourceConfig.Config, mirrors[0].Source); err != nil {
		return err
	}
	m.store = record.OnTarget(m.Target, m.Config.RecordNamespace, m.Name, mirrors[0].Source.ID)
	_, err = m.Reload(ctx)
	return err
}

// RequireTargetLost refuses while the move's target answers.
func (m *Move) RequireTargetLost(ctx context.Context) error {
	config, err := m.targetRESTConfig(ctx)
	if err != nil {
		return err
	}
	return m.requireLost(ctx, "target", config, m.Record.Target)
}

// requireLost accepts silence, or a rebuilt cluster at the old address. Some other cluster's answer proves nothing.
func (m *Move) requireLost(ctx context.Context, side string, config *rest.Config, recorded record.Side) error {
	options := m.options(side)
	options.Patience = lostAfter
	reached, err := kube.Dial(ctx, config, options)
	problem := fault.Problem{
		Rule: "not-lost", Object: "move " + m.Name, Cause: fmt.Sprintf("the %s at %s still answers", side, config.Host),
		Remedy: fmt.Sprintf("run the command without --%s-lost", side),
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case fault.Code(err) == fault.CodeTemporary && fault.HTTPStatus(err) != 429:
		return nil
	case err != nil:
		problem.Cause += ", though with an error: " + err.Error()
	case reached.ID != recorded.ID && config.Host == recorded.Server:
		return nil
	case reached.ID != recorded.ID:
		problem.Cause = fmt.Sprintf("the cluster at %s is not this move's %s, which was at %s", config.Host, side, recorded.Server)
		problem.Remedy = fmt.Sprintf("give the lost %s's own kubeconfig, so that its silence can be checked", side)
	}
	return fault.Refuse(problem)
}
