package flow

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/capi-pivot/capi-pivot/internal/check/approval"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// openPlan reads the plan of --plan and takes over its options, or begins that of --save-plan.
func openPlan(ctx context.Context, step Step, sides *endpoint.Endpoints) (approval.Binding, error) {
	r := sides.Request
	switch options := r.Options; {
	case options.SavePlan != "" && !options.HasTarget() && !step.InPlace:
		return approval.Binding{}, fault.Usage("--save-plan binds both clusters; name the target with --to-kubeconfig or --to-cluster")
	case options.SavePlan != "":
		return approval.Binding{Draft: &approval.Plan{Rebase: step.InPlace}}, nil
	case options.Plan == "" || options.Plan == config.RunPlan:
		return approval.Binding{}, nil
	}
	approved, err := loadPlan(ctx, sides, r.Options.Plan)
	if err != nil {
		return approval.Binding{}, err
	}
	switch {
	case approved.Rebase && step.Undoes:
		r.Options.Rebase = true
		// The limits of the way there must not cut the way back short.
		maps.DeleteFunc(approved.Options, func(flag, _ string) bool { return flag != "name" && flag != "record-namespace" })
	case approved.Rebase && !step.InPlace:
		return approval.Binding{}, fault.Usage("--plan: %s is the plan of a rebase; give it to pivot rebase", r.Options.Plan)
	case !approved.Rebase && step.InPlace:
		return approval.Binding{}, fault.Usage("--plan: %s is the plan of a move; save one with pivot rebase --dry-run --save-plan", r.Options.Plan)
	}
	r.Follow(approved.Selection)
	if err := r.Options.Inherit(approved.Options); err != nil {
		return approval.Binding{}, fault.Usage("with the options in %s: %w", r.Options.Plan, err)
	}
	if step.Goal == plan.ToPause && r.Options.InWaves() && !request.IsBatch(r.Options.Name) {
		return approval.Binding{}, fault.Usage("--plan: %s is the plan of a wave, and this step would pause all of it at once; use pivot move, or the template capi-pivot-sweep", r.Options.Plan)
	}
	r.Mode = request.ModeOf(r.Options)
	return approval.Binding{Approved: approved}, nil
}

func loadPlan(ctx context.Context, sides *endpoint.Endpoints, place string) (*approval.Plan, error) {
	name, isInSecret := strings.CutPrefix(place, config.SecretPlan)
	if !isInSecret {
		return approval.Load(place)
	}
	found, err := sides.PodSecret(ctx, "plan", name)
	var secret corev1.Secret
	if err == nil {
		err = found.Into(&secret)
	}
	if err != nil {
		return nil, err
	} else if len(secret.Data) != 1 {
		return nil, fault.Usage("--plan: %s has %d keys; make it of the plan alone, with `kubectl create secret generic --from-file`", found.Key(), len(secret.Data))
	}
	return approval.Read(place, bytes.NewReader(slices.Collect(maps.Values(secret.Data))[0]))
}

// nameByRun points the request at the wave or the move that its run has opened, if there is one.
func nameByRun(ctx context.Context, sides *endpoint.Endpoints) error {
	r := sides.Request
	waves, _, wavesErr := store.Waves(ctx, sides.Source, r.Options.RecordNamespace)
	records, err := store.List(ctx, sides.Source, r.Options.RecordNamespace)
	for _, wave := range waves {
		if wave.Run == r.Options.RunID {
			r.Name = wave.Name
		}
	}
	for _, listed := range records {
		if listed.Err == nil && !listed.Mirror && listed.Run == r.Options.RunID {
			r.Name = cmp.Or(listed.Wave, listed.Name)
		}
	}
	r.Options.Name, r.Undoing = r.Name, true
	return cmp.Or(wavesErr, err)
}

// RunStore returns the place of a workflow run's plan.
func RunStore(sides *endpoint.Endpoints) approval.RunStore {
	options := sides.Request.Options
	return approval.RunStore{Source: sides.Source, Namespace: options.RecordNamespace, RunID: options.RunID}
}

// openRunPlan reads a run's plan, once the source is reached. It supplies no options: each step of the run is given the same.
func openRunPlan(ctx context.Context, sides *endpoint.Endpoints) (*approval.Plan, error) {
	if sides.Source == nil {
		return nil, fault.Usage("--plan %s is kept on the source, which this command does without", config.RunPlan)
	}
	return RunStore(sides).Load(ctx)
}

// requireApproved refuses other options, or another source, than the plan has. The target is compared once it is reached.
func requireApproved(approved *approval.Plan, sides *endpoint.Endpoints) error {
	if approved == nil {
		return nil
	}
	sides.Request.Covered, sides.Request.Backup = approved.Selection.Covered, approved.Selection.Backup
	var differences []fault.Problem
	if !sides.Request.OnlyLooks { // An audit may look at a part, and reach the target another way.
		differences = approved.CompareSelection(sides.Request.Asked())
	}
	if source := endpoint.Describe(sides.Source); source != nil {
		differences = slices.Concat(approval.CompareSide(kube.Source, approved.Source, *source), differences)
	}
	return approval.Refusal(differences)
}

// requireApprovedRecord refuses to go on with a move that was opened apart from the plan, and with other options.
func requireApprovedRecord(approved *approval.Plan, p Parts) error {
	a := p.Attempt
	if approved == nil || !a.Record.IsOpen() || a.Committed() || a.Record.Plan == approved.Digest || p.Request.OnlyLooks || p.Request.Undoing {
		return nil
	}
	differences := approved.CompareSelection(a.Selection)
	for i := range differences {
		differences[i].Remedy = "move " + a.Move + " is open with that, so undo it first with `" + p.Adviser.Command("rollback") + "`"
	}
	return approval.Refusal(differences)
}

// savePlan completes the draft with what the whole command has found.
func savePlan(ctx context.Context, draft *approval.Plan, p Parts) error {
	options, result := p.Request.Options, p.Out.Report
	draft.SavedAt, draft.Version = result.StartedAt.Truncate(time.Second), result.Version // What is older than this, the plan has seen.
	draft.Selection, draft.Options = p.Attempt.Selection, options.Values(config.Inherited...)
	if options.SavePlan == config.RunPlan {
		draft.Selection = p.Request.Asked() // The record of an open move may add to it.
	}
	draft.Selection.Spares, draft.Selection.Backup = record.Spares{}, record.Backup{}
	if options.Backup != "" {
		draft.Selection.Backup = record.Backup{Place: options.Backup, Recipients: options.Recipient, Keep: options.Keep}
	}
	draft.Warnings, draft.Breaks = append([]string{}, result.Warned()...), append([]report.Break{}, result.Breaks...)
	switch {
	case options.SavePlan == config.RunPlan:
		if err := saveRunPlan(ctx, draft, p); err != nil {
			return err
		}
		result.Message += " The plan's digest is " + draft.Digest + "."
	case draft.Objects == nil || p.Attempt.IsOpen():
		return fault.Usage("no plan was saved, because the move is open or has nothing to move; see `pivot status`")
	default:
		if err := draft.Save(options.SavePlan); err != nil {
			return err
		}
		result.Message += " The plan is saved in " + options.SavePlan + "."
	}
	result.Plan = draft.Digest
	return nil
}

// saveRunPlan also takes a move that is committed or has nothing to move, so that a new run can finish it. That plan admits no object.
func saveRunPlan(ctx context.Context, draft *approval.Plan, p Parts) error {
	if draft.Objects == nil {
		if err := p.Checker.ReachTarget(ctx); err != nil {
			return err
		}
		draft.Source, draft.Target = *endpoint.Describe(p.Endpoints.Source), *endpoint.Describe(p.Endpoints.Target)
	}
	return RunStore(p.Endpoints).Save(ctx, draft)
}
