package wave

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/check/rules"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// Plan makes a wave plan from what the source holds now, and from what the run before left. It does not store it.
func Plan(ctx context.Context, p flow.Parts) (*record.Wave, error) {
	a, options := p.Attempt, p.Request.Options
	if a.Record.IsOpen() {
		return nil, fault.Refuse(fault.Problem{
			Rule: plan.Held, Object: "move " + a.Move, Cause: "it is open, and not in batches", Remedy: p.Adviser.Next(a.Record),
		})
	}
	deadline, err := options.Deadline(time.Now().Truncate(time.Second))
	if err = cmp.Or(err, p.Checker.RequireSelection(ctx), flow.CheckHooks(ctx, p)); err != nil {
		return nil, err
	}
	previous, err := StoreOf(p).Load(ctx)
	if err != nil {
		return nil, err
	}
	batches, err := p.Directory.Batches(ctx, a.Move)
	if err != nil {
		return nil, err
	}
	open := slices.DeleteFunc(slices.Clone(batches), func(r *record.Record) bool { return !r.IsOpen() })
	ranBefore, err := ranHere(ctx, p, previous, batches)
	if err != nil {
		return nil, err
	}
	fleet, err := readFleet(ctx, p)
	if err != nil {
		return nil, err
	}
	if err := requireMatches(p, fleet, previous, len(open) > 0, ranBefore); err != nil {
		return nil, err
	}
	plan := &record.Wave{
		Format: record.WaveFormat, Name: a.Move, Plan: strings.ToLower(rand.Text()[:8]), Run: options.RunID, Selection: a.Selection,
		NotAfter: deadline, FailureBudget: options.FailureBudget, SkipUnready: options.SkipUnready,
		Skipped: map[string]string{}, Failures: failuresSoFar(previous, fleet),
	}
	if target := p.Endpoints.Target; target != nil {
		plan.Target = target.Config.Host
	}
	if len(open) > 0 && previous != nil && plan.Selection.Covered == nil { // A bare risk keeps to what the wave began with.
		plan.Selection.Covered = previous.Selection.Covered
	}
	for _, r := range open {
		plan.Batches = append(plan.Batches, resumed(r))
	}
	if previous != nil && options.AfterHook != "" { // A hook that has failed has to pass before anything else moves.
		for _, batch := range previous.Batches {
			if batch.HookFailed && (batch.State == record.BatchMoved || batch.State == record.BatchWaiting) {
				plan.Batches = append(plan.Batches, &record.Batch{Name: batch.Name, Groups: batch.Groups, Resumed: true, State: record.BatchWaiting, HookFailed: true})
			}
		}
	}
	p.Out.WarnAll(pack(plan, limits{options.Batch, options.MaxClusters}, eligible(p, plan, fleet.Groups), fleet.HasRoots))
	if err := review(ctx, p, plan, fleet, batches); err != nil {
		return plan, err
	}
	return plan, requireRoom(ctx, p, plan)
}

// readFleet reads the selected Clusters, in the groups that must move together.
func readFleet(ctx context.Context, p flow.Parts) (fleet *selection.Fleet, err error) {
	a, live := p.Attempt, source.Live{Cluster: p.Endpoints.Source}
	scope, err := a.Scope(live.Kinds())
	if err != nil {
		return nil, err
	}
	surveyed, err := live.Survey(ctx, source.Query{Namespace: a.Selection.Namespace, Scope: scope, ListedKinds: a.ListedKinds()})
	if err == nil {
		err = surveyed.Until(ctx, func() selection.Unseen {
			fleet = selection.Split(surveyed.Inventory, scope, a.Selection.Allows(config.AllowSplitPool))
			return fleet.Unseen
		})
	}
	return fleet, fault.RefuseDenial(err)
}

// resumed returns an open batch. One that is being undone, or has paused nothing yet, names no Clusters: they are planned anew, within this run's limits.
func resumed(r *record.Record) *record.Batch {
	batch := &record.Batch{Name: r.Name, Resumed: true, State: record.BatchWaiting}
	if r.Phase.Undoing() || r.Phase == plan.Staged {
		return batch
	}
	batch.Whole = len(r.Selection.Clusters) == 0
	clusters := slices.Clone(r.Selection.Clusters)
	for _, key := range object.SortedKeys(r.Entries) {
		if batch.Whole && key.Is(object.Cluster) {
			clusters = append(clusters, key.Path())
		}
	}
	if len(clusters) > 0 {
		batch.Groups = [][]string{clusters}
	}
	return batch
}

// ranHere reports whether this selection has been moved before, and if anything of it went anywhere, to this target.
func ranHere(ctx context.Context, p flow.Parts, previous *record.Wave, batches []*record.Record) (bool, error) {
	a := p.Attempt
	if previous == nil || !previous.Selection.SameMove(a.Selection) {
		done, err := p.Loader.IsDoneHere(ctx, a.Record)
		return done && a.Record.Selection.SameMove(a.Selection), err
	}
	receipts := slices.DeleteFunc(append(batches, a.Record), func(r *record.Record) bool { return r == nil || r.Phase != plan.Done })
	for _, receipt := range receipts {
		if done, err := p.Loader.IsDoneHere(ctx, receipt); done || err != nil {
			return done, err
		}
	}
	// An earlier run that has matched nothing either shows nothing.
	return len(receipts) == 0 && (len(previous.Batches) > 0 || len(previous.Remaining()) > 0), nil
}

// requireMatches refuses options that match nothing. What an earlier run found, and has moved since, is no mistake.
func requireMatches(p flow.Parts, fleet *selection.Fleet, previous *record.Wave, resumes, ranBefore bool) error {
	asked := p.Attempt.Selection
	change, err := p.Request.ClassChange(asked)
	if err != nil {
		return err
	}
	var problems []fault.Problem
	if !resumes && (previous == nil || !ranBefore || !slices.Equal(previous.Selection.Clusters, asked.Clusters)) {
		problems = fleet.Problems
	}
	var clusters []*object.Object
	for _, group := range fleet.Groups {
		clusters = append(clusters, group.Clusters...)
	}
	if len(clusters) > 0 && (previous == nil || !slices.Equal(previous.Selection.ClassMap, asked.ClassMap)) {
		problems = append(problems, change.Unmatched(clusters)...)
	}
	if len(clusters) > 0 && !resumes && !ranBefore {
		problems = append(problems, fleet.IdleKinds...)
	}
	if len(problems)+len(clusters) == 0 && !fleet.HasRoots && !resumes && !ranBefore && !asked.Allows(config.AllowEmpty) {
		problems = append(problems, rules.NothingSelected(asked.Namespace))
	}
	if len(problems) > 0 {
		return fault.Refuse(problems...)
	}
	return nil
}

// failuresSoFar forgets the Clusters that have left.
func failuresSoFar(previous *record.Wave, fleet *selection.Fleet) map[string]int {
	all, failures := previous.FailuresSoFar(), map[string]int{}
	for _, group := range fleet.Groups {
		for _, cluster := range paths(group.Clusters) {
			if all[cluster] > 0 {
				failures[cluster] = all[cluster]
			}
		}
	}
	return failures
}

// eligible returns the groups that are neither in an open batch nor skipped.
func eligible(p flow.Parts, plan *record.Wave, groups []selection.Group) [][]string {
	inOpenBatch := sets.New[string]()
	for _, batch := range plan.Batches {
		inOpenBatch.Insert(batch.Clusters()...)
	}
	var chosen [][]string
	for _, group := range groups {
		clusters := slices.DeleteFunc(slices.Clone(group.Clusters), func(cluster *object.Object) bool { return inOpenBatch.Has(cluster.Key().Path()) })
		why := group.Unready
		for _, cluster := range clusters {
			why = cmp.Or(why, heldByOtherMove(p.Attempt.Mover(), plan, cluster))
		}
		switch {
		case len(clusters) == 0:
		case plan.SkipUnready && why != "":
			for _, cluster := range paths(clusters) {
				plan.Skipped[cluster] = why
			}
		default:
			chosen = append(chosen, paths(clusters))
			if len(clusters) > p.Request.Options.Batch {
				p.Out.Warn(fmt.Sprintf("%s move in one batch, which is larger than --batch: %s", strings.Join(paths(clusters), ", "), group.Bond))
			}
		}
	}
	return chosen
}

// heldByOtherMove says which move outside this wave holds a Cluster, or is "" if none does.
func heldByOtherMove(mover object.Mover, wave *record.Wave, cluster *object.Object) string {
	holder := mover.OtherHolder(cluster)
	if holder != "" && !slices.ContainsFunc(wave.Batches, func(batch *record.Batch) bool { return batch.Name == holder }) {
		return cluster.Key().String() + ": " + plan.HeldCause(holder)
	}
	return ""
}

func paths(clusters []*object.Object) []string {
	names := make([]string, len(clusters))
	for i, cluster := range clusters {
		names[i] = cluster.Key().Path()
	}
	slices.Sort(names)
	return names
}

// requireArrived is for a wave that has nothing left to move. The target must still have what its batches have brought there.
func requireArrived(ctx context.Context, p flow.Parts, batches []*record.Record, hasLastBatch bool) error {
	var receipts []*record.Record
	for _, receipt := range append(batches, p.Attempt.Record) {
		if p.Endpoints.Target != nil && receipt != nil && receipt.Phase == plan.Done && p.Endpoints.IsTarget(receipt.Target) {
			receipts = append(receipts, receipt)
		}
	}
	if included := p.Attempt.Selection.IncludeObjects; len(included) > 0 && len(receipts) > 0 && !hasLastBatch {
		if isDone, err := p.Checker.SelectsNothing(ctx, true); !isDone {
			command := p.Adviser.CommandTo("move", receipts[0].Name, receipts[0].Target) + " " + advice.ShellLine([]string{"--include", strings.Join(included, ",")})
			return cmp.Or(err, fault.Refuse(fault.Problem{
				Rule: config.AllowEmpty, Object: "--include", Cause: "no batch is left to bring it", Remedy: "run `" + command + "`",
			}))
		}
	}
	return p.Checker.RequireArrived(ctx, receipts...)
}
