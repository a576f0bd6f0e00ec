package move

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/survey"
)

// kindsLast is how long one discovery serves new batches. The objects of a kind that it lacks would go unseen.
const kindsLast = 30 * time.Second

// lending is the connections that a wave lends to its batches.
type lending struct {
	mutex          sync.Mutex
	source, target *kube.Cluster
	discovered     time.Time
}

// WaveStore returns the place of the wave that has this move's name.
func (m *Move) WaveStore() record.WaveStore {
	return record.WaveOn(m.Source, m.Config.RecordNamespace, m.Name)
}

// requireWavesSelection keeps a wave's name from coming to mean a whole namespace, as it would with no record behind it.
func (m *Move) requireWavesSelection(ctx context.Context) error {
	c := m.Config
	if c.Name == "" || m.Record != nil || m.Undoing || c.Narrows() || c.All || c.AllNamespaces {
		return nil
	}
	wave, err := m.WaveStore().Load(ctx)
	if wave != nil && (len(wave.Selection.Clusters) > 0 || wave.Selection.Selector != "" || wave.Selection.Namespace != m.Selection.Namespace) {
		return fault.Usage("--name: %s is a wave, whose name does not say what to move; repeat its --namespace and its --cluster or --selector", m.Name)
	}
	return err
}

// Fleet reads the selected Clusters, in the groups that must move together.
func (m *Move) Fleet(ctx context.Context) (fleet *selection.Fleet, err error) {
	scope, err := m.scope()
	if err != nil {
		return nil, err
	}
	surveyed, err := survey.Take(ctx, m.Source, m.Selection.Namespace)
	if err == nil {
		err = surveyed.Until(ctx, func() selection.Unseen {
			fleet = selection.Split(surveyed.Inventory, scope, m.Allows(config.AllowSplitPool))
			return fleet.Unseen
		})
	}
	return fleet, asRefusal(err)
}

// BatchName is the name of this wave's batch of these Clusters. No selection of a user's comes to it.
func (m *Move) BatchName(clusters []string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", m.Name, clusters))
	return fmt.Sprintf("%s.batch.%x", strings.TrimRight(m.Name[:min(len(m.Name), 46)], "-."), sum[:5])
}

// Fork opens one batch of this wave as a move of its own, on the same connections. stop cancels that move alone.
// It is safe for concurrent use.
func (m *Move) Fork(ctx context.Context, batch *record.Batch, stop func(error)) (*Move, error) {
	options := *m.Config
	options.Name, options.Selector = batch.Name, ""
	if batch.Whole {
		options.Allow = union(options.Allow, []string{config.AllowEmpty})
	}
	fork := &Move{
		Config: &options, Report: report.New(m.Report.Command), Log: m.Log.With("batch", batch.Name), Stop: stop,
		Progress: m.Progress.Nested(batch.Name, options.V > 0), Name: batch.Name, Wave: m.Name,
		Admitted: map[object.Key]string{}, outcomes: map[object.Key]report.Outcome{},
		sourceConfig: m.sourceConfig, targetConfig: m.targetConfig, conversion: m.conversion,
	}
	if err := m.lend(ctx, fork); err != nil {
		return nil, err
	}
	fork.store = record.OnSource(fork.Source, options.RecordNamespace, fork.Name)
	var err error
	switch fork.Record, err = fork.store.Load(ctx); {
	case err != nil:
		return nil, asRefusal(err)
	case fork.Record.IsOpen():
		err = fork.pick(fork.Record.Selection.Clusters)
	case batch.Whole:
		err = fork.pick(nil)
	default:
		err = fork.Narrow(batch.Clusters())
	}
	return fork, err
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
