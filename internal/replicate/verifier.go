package replicate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/guard"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/kube/admission"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// RuleDiffers is the rule that a copy breaks when it cannot stand in for its original.
const RuleDiffers = "differs"

// Verifier compares one move's copies with their originals.
type Verifier struct {
	Attempt   *attempt.Attempt
	Snapshots *snapshot.Cache
	Copier    *Copier
	Guard     *guard.Guard
	Journal   *journal.Journal
	Mutators  *admission.Mutators
	Out       *report.Observer
	// Recheck runs the rules that can turn against a move after its pause.
	Recheck func(context.Context, *snapshot.Snapshot) ([]fault.Problem, error)
}

// Compare reads both sides afresh, lists them in the record, and returns all that keeps the copies from standing in for the originals.
func (v *Verifier) Compare(ctx context.Context) (*snapshot.Snapshot, snapshot.Findings, error) {
	v.Out.Doing("comparing", 0)
	s, err := v.Snapshots.Fresh(ctx)
	if err != nil {
		return nil, nil, err
	}
	s.ListIn(v.Attempt)
	if err := cmp.Or(v.Guard.RequireOriginals(s.Survey.Objects), v.Copier.requireWritable(ctx, s)); err != nil {
		return nil, nil, err
	}
	return s, s.Compare(v.Attempt), nil
}

// Prove returns a fresh snapshot in which every copy can stand in for its original. It copies again what has changed
// on the source. keepsChanging is the exit code for a source that does not stop.
func (v *Verifier) Prove(ctx context.Context, keepsChanging int) (*snapshot.Snapshot, error) {
	const maxCatchUps = 3
	for catchUps := 0; ; catchUps++ {
		s, findings, err := v.Compare(ctx)
		if err != nil {
			return nil, err
		}
		problems, err := v.Recheck(ctx, s)
		switch {
		case err != nil:
			return nil, err
		case len(problems) > 0 || !findings.OnlyDrift():
			return nil, v.withdraw(ctx, fault.CodeFailed, "the copies cannot stand in for the originals", append(problems, v.Explain(ctx, s, findings)...))
		case len(findings) == 0:
			return s, v.pass(s)
		case catchUps == maxCatchUps && keepsChanging == fault.CodeTemporary:
			return nil, fault.WithProblems(keepsChanging, "the source keeps changing, so nothing was deleted", v.Explain(ctx, s, findings))
		case catchUps == maxCatchUps:
			return nil, v.withdraw(ctx, keepsChanging, "the source keeps changing", v.Explain(ctx, s, findings))
		}
		if err := v.Copier.CatchUp(ctx); err != nil && !errors.Is(err, kube.ErrGone) {
			return nil, err
		}
	}
}

// pass notes the versions at which the originals were found equal to their copies, and reports the exceptions.
func (v *Verifier) pass(s *snapshot.Snapshot) error {
	if err := v.Guard.Halt(v.Guard.Objections(plan.DeleteOriginals, v.Guard.Clusters(s.Sides()))); err != nil {
		return err
	}
	for key, item := range s.Transfer.Items {
		selected, entry := s.Plan.Items[key], v.Attempt.Record.Entries[key]
		entry.Verified, entry.Copied = selected.Meta.ResourceVersion, ""
		if item.Kept {
			continue
		}
		if behind := s.Transfer.RestlessDifferences(item); len(behind) > 0 {
			v.Out.Warn(key.String() + " has a controller that keeps rewriting its status, so the copy's is not the latest: " + object.Summarize(behind))
		}
		if len(item.Defaults) > 0 {
			v.Out.Warn(key.String() + " has the target's defaults: " + object.Summarize(item.Defaults))
		}
		added := slices.DeleteFunc(slices.Clone(item.Copy.Meta.Finalizers), func(finalizer string) bool {
			return slices.Contains(selected.Meta.Finalizers, finalizer)
		})
		if len(added) > 0 && item.Ownership == transfer.Ours && !selected.Terminating() {
			v.Out.Warn(key.String() + " has finalizers that were added on the target: " + strings.Join(added, ", "))
		}
	}
	return nil
}

// withdraw takes back an earlier pass, and returns the failure that the problems amount to.
func (v *Verifier) withdraw(ctx context.Context, code int, headline string, problems []fault.Problem) error {
	if v.Attempt.IsIn(plan.Verified) {
		if err := v.Journal.Apply(ctx, plan.Withdraw); err != nil {
			return err
		}
	}
	return fault.WithProblems(code, headline+"; both are paused, and nothing was deleted", problems)
}
