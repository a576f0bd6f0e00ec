package move

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// kindsLast is how long one discovery serves new batches. The objects of a kind that it lacks would go unseen.
const kindsLast = 30 * time.Second

// lending is the connections that a wave lends to its batches.
type lending struct {
	mutex          sync.Mutex
	source, target *kube.Cluster
	discovered     time.Time
}

// Fork opens one batch of this wave as a move of its own, on the same connections. stop cancels that move alone.
// It is safe for concurrent use.
func (m *Move) Fork(ctx context.Context, batch *record.Batch, stop func(error)) (*Move, error) {
	options := *m.Config
	options.Name, options.Selector = batch.Name, ""
	fork := &Move{
		Config: &options, Report: report.New(m.Report.Command), Log: m.Log.With("batch", batch.Name), Stop: stop,
		Progress: m.Progress.Nested(batch.Name, options.V > 0), Name: batch.Name, Wave: m.Name,
		Admitted: map[object.Key]string{}, outcomes: map[object.Key]report.Outcome{},
		sourceConfig: m.sourceConfig, targetConfig: m.targetConfig, conversion: m.conversion,
	}
	if err := m.lend(ctx, fork); err != nil {
		return nil, err
	}
	fork.journal.Store, fork.seeksHolds, fork.Undoing = record.OnSource(fork.Source, options.RecordNamespace, fork.Name), batch.Resumed, m.Undoing
	fork.ask(m.Selection)
	options.Cluster, options.All = batch.Clusters(), batch.Whole
	if batch.Whole {
		options.Cluster = nil
	}
	if fork.Target == nil && m.Selection.ToCluster == "" {
		fork.targetErr = m.targetErr
	}
	switch err := fork.loadBoth(ctx, !options.TargetLost && fork.targetErr == nil); {
	case err != nil:
		return nil, err
	case fork.Record.IsOpen() || (fork.Record != nil && batch.Resumed):
		options = *m.Config // Its own record says what it moves.
		options.Name, options.Selector = batch.Name, ""
		return fork, fork.pick(fork.Record.Selection.Clusters)
	case batch.Whole:
		options.Allow = union(options.Allow, []string{config.AllowEmpty})
		return fork, fork.pick(nil)
	}
	return fork, fork.Narrow(batch.Clusters())
}

// ask is the reverse of asked, but for the Clusters. A wave's selection may come from a record or a stored plan, not from its options.
func (m *Move) ask(s record.Selection) {
	c := m.Config
	c.Namespace, c.AllNamespaces, c.ToNamespace, c.ToCluster = s.Namespace, s.Namespace == "", s.ToNamespace, s.ToCluster
	c.KeepStatus, c.IncludeKind, c.AbandonKind, c.Exclude, c.Allow = s.KeepStatus, s.Include, s.Abandon, s.Exclude, union(s.Allow, c.Allow)
	c.IgnoreField, c.DropManager, c.ClassMap, m.conversion = s.IgnoreFields, s.DropManagers, s.ClassMap, s.Conversion
}

// Narrow makes a batch that has not begun move only these Clusters.
func (m *Move) Narrow(clusters []string) error {
	if len(clusters) == 0 {
		return fault.Fail("batch %s names no Cluster; plan the wave again", m.Name)
	}
	return m.pick(clusters)
}

func (m *Move) pick(clusters []string) error {
	m.Config.Cluster, m.Config.All, m.view = slices.Clone(clusters), len(clusters) == 0, nil
	if err := m.settleSelection(); err != nil {
		return err
	}
	return m.checkTarget()
}

func (m *Move) lend(ctx context.Context, fork *Move) error {
	l := &m.lending
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.source == nil {
		l.source, l.target = m.Source, m.Target
	}
	if time.Since(l.discovered) > kindsLast {
		sides := []*kube.Cluster{l.source.With(m.Source.Options)}
		if l.target != nil {
			sides = append(sides, l.target.With(m.Target.Options))
		}
		if err := kube.Each(ctx, len(sides), sides, func(ctx context.Context, side *kube.Cluster) error { return side.Discover(ctx) }); err != nil {
			return err
		}
		if l.source, l.discovered = sides[0], time.Now(); l.target != nil {
			l.target = sides[1]
		}
	}
	if fork.Source = l.source.With(fork.options("source")); l.target != nil {
		fork.setTarget(l.target.With(fork.options("target")))
	}
	return nil
}
