package move

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/survey"
)

var batchName = regexp.MustCompile(`\.batch\.[0-9a-f]{10}$`)

// WaveStore returns the place of the wave that has this move's name.
func (m *Move) WaveStore() record.WaveStore {
	return record.WaveOn(m.Source, m.Config.RecordNamespace, m.Name)
}

// requireWavesSelection keeps the name of a wave or a batch from coming to mean a whole namespace, as one does with no record behind it.
func (m *Move) requireWavesSelection(ctx context.Context) error {
	c := m.Config
	if c.Name == "" || m.Record.IsOpen() || m.Undoing || c.Narrows() || c.All {
		return nil
	}
	if m.Record == nil && batchName.MatchString(m.Name) {
		return fault.Usage("--name: batch %s has not begun, so its name does not say what to move; run its wave again, or name its Clusters with --cluster", m.Name)
	}
	wave, err := m.WaveStore().Load(ctx)
	if wave == nil {
		return err
	}
	was, is := wave.Selection, m.Selection
	if !IsSameSelection(was, is) || !slices.Equal(was.Exclude, is.Exclude) || !slices.Equal(was.ClassMap, is.ClassMap) {
		return fault.Usage("--name: %s is a wave, whose name does not say what to move; repeat its options, or give --all for the whole namespace", m.Name)
	}
	return nil
}

// OpenBatches returns the records of this wave's open batches, whichever run opened them, and whichever side knows of them.
func (m *Move) OpenBatches(ctx context.Context) ([]*record.Record, error) {
	batches, err := m.Batches(ctx)
	return slices.DeleteFunc(batches, func(r *record.Record) bool { return !r.IsOpen() }), err
}

// Batches returns the records of this wave's batches. One that has only its holds gets a record that names its Clusters.
func (m *Move) Batches(ctx context.Context) ([]*record.Record, error) {
	isOwn := func(name string) bool { return isBatch(name, m.batchPrefix()) }
	findOriginals := kube.Ahead(func() ([]Unrecorded, error) {
		return FindUnrecorded(ctx, m.Source, m.Config.RecordNamespace, isOwn)
	})
	findCopies := kube.Ahead(func() ([]Unrecorded, error) {
		return FindUnrecorded(ctx, m.Target, m.Config.RecordNamespace, isOwn)
	})
	records, err := m.Records(ctx)
	var batches []*record.Record
	for _, listed := range records {
		if listed.Err != nil {
			m.Report.Warn(listed.Err.Error())
		} else if !listed.Mirror && listed.Wave == m.Name {
			batches = append(batches, listed.Record)
		}
	}
	originals, sourceErr := findOriginals()
	copies, targetErr := findCopies()
	originals = slices.DeleteFunc(originals, Unrecorded.AreCopies)
	for _, lost := range slices.Concat(originals, slices.DeleteFunc(copies, func(u Unrecorded) bool { return !u.AreCopies() })) {
		if !slices.ContainsFunc(batches, func(r *record.Record) bool { return r.Name == lost.Mover.Move && r.IsOpen() }) {
			batches = append(batches, &record.Record{Name: lost.Mover.Move, State: protocol.Open(lost.Mover.Attempt, nil), Selection: lost.Selection()})
		}
	}
	return batches, cmp.Or(err, sourceErr, targetErr)
}

// RequireNoOpenBatch refuses a single move of a selection whose wave has stopped halfway. It would not see a batch
// that has left the source, and end well while that is still paused on the target.
func (m *Move) RequireNoOpenBatch(ctx context.Context) error {
	if m.Source == nil || m.Record.IsOpen() || !m.sawBatch.Load() {
		return nil
	}
	open, err := m.OpenBatches(ctx)
	if len(open) == 0 || err != nil {
		return err
	}
	problems := make([]fault.Problem, len(open))
	for i, r := range open {
		problems[i] = fault.Problem{
			Rule: RuleHeld, Object: "batch " + r.Name, Cause: "a wave of this selection has left it " + string(r.Phase),
			Remedy: "run the wave again, or " + m.Next(r),
		}
	}
	return fault.Refuse(problems...)
}

// Fleet reads the selected Clusters, in the groups that must move together.
func (m *Move) Fleet(ctx context.Context) (fleet *selection.Fleet, err error) {
	scope, err := m.scope()
	if err != nil {
		return nil, err
	}
	surveyed, err := survey.Take(ctx, m.Source, m.Selection.Namespace, m.tolerance(scope))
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
	return fmt.Sprintf("%s%x", m.batchPrefix(), sum[:5])
}

func isBatch(name, prefix string) bool {
	return batchName.MatchString(name) && strings.HasPrefix(name, prefix)
}

func (m *Move) batchPrefix() string {
	return strings.TrimRight(m.Name[:min(len(m.Name), 46)], "-.") + ".batch."
}
