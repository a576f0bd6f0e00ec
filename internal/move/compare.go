package move

import (
	"context"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/transfer"
)

// RuleDiffers is the rule that a copy breaks when it cannot stand in for its original.
const RuleDiffers = "differs"

// Finding is an object whose copy is not as it should be.
type Finding struct {
	Key, Cluster object.Key
	Differences  []object.Difference
	// Drifted says that the original has been written since the last pass, so the copy may only be out of date.
	Drifted bool
}

// Findings are the result of a comparison.
type Findings []Finding

// Compare reads both sides afresh, and returns all that keeps the copies from standing in for the originals.
func (m *Move) Compare(ctx context.Context) (*View, Findings, error) {
	m.Forget()
	m.Doing("comparing", 0)
	view, err := m.pair(ctx, m.readAhead(ctx))
	if err != nil {
		return nil, nil, err
	}
	if err := m.requireClusters(view); err != nil {
		return nil, nil, err
	}
	unheld := map[object.Key]bool{}
	for _, item := range m.unheld(view) {
		unheld[item.Key()] = true
	}
	var findings Findings
	for _, selected := range view.Items() {
		key, item := selected.Key(), view.Transfer.Items[selected.Key()]
		if item.Spent && item.Shared && item.Copy != nil {
			continue // It stays on the source unless its content is equal, which is checked then.
		}
		differences := view.Transfer.Compare(item)
		if unheld[key] {
			differences = append(differences, object.Difference{Path: "the original", Change: "is not paused"})
		}
		if selected.Terminating() && !m.Committed() {
			differences = append(differences, object.Difference{Path: "the original", Change: "is being deleted"})
		}
		if len(differences) > 0 {
			drifted := m.Record.Entries[key].Verified != selected.Meta.ResourceVersion
			findings = append(findings, Finding{Key: key, Cluster: selected.Cluster, Differences: differences, Drifted: drifted})
		}
	}
	for _, key := range object.SortedKeys(view.Orphans) {
		findings = append(findings, Finding{Key: key, Drifted: true, Differences: []object.Difference{{Path: "the original", Change: "was deleted"}}})
	}
	return view, findings, nil
}

// OnlyDrift reports whether every finding is explained by a change on the source.
func (f Findings) OnlyDrift() bool {
	return !slices.ContainsFunc(f, func(finding Finding) bool { return !finding.Drifted })
}

// Problems words the findings.
func (f Findings) Problems() []fault.Problem {
	problems := make([]fault.Problem, len(f))
	for i, finding := range f {
		problems[i] = fault.Problem{Rule: RuleDiffers, Object: finding.Key.String(), Cause: object.Summarize(finding.Differences)}
	}
	return problems
}

// Pass notes the state in which the originals were found equal to their copies, and reports the exceptions.
func (m *Move) Pass(view *View) {
	m.Record.Mending = false
	for key, item := range view.Transfer.Items {
		selected := view.Plan.Items[key]
		m.Record.Entries[key].Verified = selected.Meta.ResourceVersion
		if len(item.Defaults) > 0 {
			m.Report.Warn(key.String() + " has the target's defaults: " + object.Summarize(item.Defaults))
		}
		added := slices.DeleteFunc(slices.Clone(item.Copy.Meta.Finalizers), func(finalizer string) bool {
			return slices.Contains(selected.Meta.Finalizers, finalizer)
		})
		if len(added) > 0 && item.Standing == transfer.Ours && !selected.Terminating() {
			m.Report.Warn(key.String() + " has finalizers that were added on the target: " + strings.Join(added, ", "))
		}
	}
}

// Withdraw takes back an earlier pass, and returns the failure that the problems amount to.
func (m *Move) Withdraw(ctx context.Context, problems []fault.Problem) error {
	if m.Record.Phase == record.Verified {
		// The mirror goes first, or a takeover could rest on a pass that the source has withdrawn.
		m.Record.Phase = record.Patched
		if err := m.saveMirror(ctx); err != nil {
			return err
		}
		if err := m.Save(ctx); err != nil {
			return err
		}
	}
	return fault.WithProblems(fault.CodeFailed, "the copies cannot stand in for the originals; both are paused, and nothing was deleted", problems)
}
