// Package rebase changes Clusters' class and variables in place, and undoes that.
//
// It checks every selected Cluster before it changes any. It then runs as a wave: one canary, and batches that each wait until their
// Clusters are at rest. The way back is saved before each write. A batch that fails is left as it is, since undoing it may replace Machines again.
package rebase

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/wave"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// rebase is one run of a rebase, or of its rollback.
type rebase struct {
	flow.Parts
	name   string
	change class.Change
	// selection has the options that every batch keeps to.
	selection record.Selection
	waves     store.WaveStore
	rebased   store.RebasedStore
	undoing   bool
	// previous is the wave of the run before, or nil.
	previous *record.Wave
	// mutex guards the report's Changes.
	mutex sync.Mutex
}

// open takes the Lease, unless this is a dry run, and reads what the run before has left.
func open(ctx context.Context, p flow.Parts) (r *rebase, err error) {
	options, source := p.Request.Options, p.Endpoints.Source
	r = &rebase{Parts: p, name: p.Request.MoveName(), selection: p.Request.Asked(), rebased: store.RebasedStore{Cluster: source, Namespace: options.RecordNamespace}}
	p.Attempt.Move, p.Attempt.Record, p.Attempt.Selection = r.name, nil, r.selection
	r.waves, p.Loader.Stores.Record = store.RebaseOn(source, options.RecordNamespace, r.name)
	if options.DryRun {
		return r, nil
	}
	if err := p.Loader.Stores.Lock(ctx, options.Lease, p.Loader.Stop); err != nil {
		return nil, fault.RefuseDenial(err)
	}
	r.previous, err = r.waves.Load(ctx)
	return r, fault.RefuseDenial(err)
}

// Run rebases the selected Clusters, or goes on with that.
func Run(ctx context.Context, p flow.Parts) error {
	if len(p.Attempt.Selection.ClassMap) == 0 {
		return fault.Usage("name the classes with --class-map old=new")
	}
	if err := p.Checker.RequireSelection(ctx); err != nil {
		return err
	}
	r, err := open(ctx, p)
	if err != nil {
		return err
	}
	if r.change, err = p.Request.ClassChange(r.selection); err != nil {
		return err
	}
	if err := r.requireSameSelection(); err != nil {
		return err
	}
	if r.goesOn() && r.selection.Covered == nil { // A bare risk keeps to what the rebase began with.
		r.selection.Covered = r.previous.Selection.Covered
	}
	clusters, err := r.pick(ctx)
	if err != nil {
		return err
	}
	updates, err := r.checkAll(ctx, clusters)
	if err != nil {
		return err
	}
	if p.Request.Options.DryRun {
		return r.preview(ctx, updates)
	}
	for _, cluster := range clusters {
		if err := r.handBack(ctx, cluster); err != nil { // A run before this one may have died between its two writes.
			return err
		}
	}
	plan, waiting, err := r.plan(ctx, clusters, updates)
	if err != nil {
		return err
	}
	if run := p.Request.Options.RunID; run != "" && r.goesOn() && r.previous.Run == run { // An engine's retry gets no new limits.
		plan = r.previous
	}
	if len(plan.Remaining()) == 0 && !r.goesOn() { // The rebase before stays the one that a rollback undoes.
		p.Out.Sayf("Rebased 0 Clusters: none of the selected has an old class.")
		return nil
	}
	return r.run(ctx, plan, func(ctx context.Context, batch record.Batch) error { return r.rebaseBatch(ctx, plan, batch, waiting) })
}

// requireSameSelection keeps a rebase's name from coming to mean a whole namespace.
func (r *rebase) requireSameSelection() error {
	if options := r.Request.Options; options.Name == "" || options.Narrows() || r.previous == nil {
		return nil
	} else if was := r.previous.Selection; was.SameMove(r.selection) && slices.Equal(was.Exclude, r.selection.Exclude) {
		return nil
	}
	return fault.Usage("--name: rebase %s had another selection, and its name does not say what to rebase; repeat its options, or choose another name", r.name)
}

// goesOn reports whether the run before has left this same rebase unfinished.
func (r *rebase) goesOn() bool {
	return r.previous != nil && !r.previous.Rebase.Undoing && len(r.previous.Remaining()) > 0 && slices.Equal(r.previous.Selection.ClassMap, r.selection.ClassMap)
}

func (r *rebase) preview(ctx context.Context, updates []update) error {
	r.Out.Report.DryRun, r.Attempt.Selection = true, r.selection
	for _, one := range updates {
		if err := r.noteChange(one.Old, one.New); err != nil {
			return err
		}
	}
	plan, _, err := r.plan(ctx, nil, updates)
	if err != nil {
		return err
	}
	wave.Describe(r.Out.Report, plan)
	r.Out.Report.Next, r.Out.Report.Wave.Stopped = "", ""
	r.Out.Sayf("%s would be rebased. Nothing was changed.", report.Count(len(updates)-len(plan.Skipped)-len(plan.Deferred), "Cluster"))
	return nil
}

func (r *rebase) newWave(state record.Rebase) (*record.Wave, error) {
	options := r.Request.Options
	deadline, err := options.Deadline(time.Now().Truncate(time.Second))
	state.Operators, state.Plan = state.Operators.With(r.Journal.Operator()), cmp.Or(r.Checker.Plan.Digest(), state.Plan)
	return &record.Wave{
		Format: record.WaveFormat, Name: r.name, Plan: strings.ToLower(rand.Text()[:8]), Run: options.RunID, Selection: r.selection, Rebase: &state,
		NotAfter: deadline, FailureBudget: options.FailureBudget, SkipUnready: options.SkipUnready, Skipped: map[string]string{},
	}, err
}

// plan makes the batches. It also returns the Clusters that an earlier run has rebased and not seen come to rest, which go first.
func (r *rebase) plan(ctx context.Context, clusters []*object.Object, updates []update) (*record.Wave, map[string]*record.Rebased, error) {
	options, state := r.Request.Options, record.Rebase{}
	var failures map[string]int
	if r.goesOn() {
		state = *r.previous.Rebase
		state.Earlier, failures = r.previous.Rebased(), r.previous.FailuresSoFar()
	}
	state.Batch = options.Batch
	plan, err := r.newWave(state)
	if err != nil {
		return nil, nil, err
	}
	plan.Failures = failures
	waiting, err := r.resume(ctx, plan, clusters)
	if err != nil {
		return nil, nil, err
	}
	var olds []*object.Object
	for _, one := range updates {
		olds = append(olds, one.Old)
	}
	if options.SkipUnready {
		unrest, err := r.unrest(ctx, olds, nil)
		if err != nil {
			return nil, nil, err
		}
		for key, why := range r.notWaived(unrest) {
			plan.Skipped[key.Path()] = why
		}
	}
	// A Cluster that nothing reconciles proves nothing, and so is no canary.
	var observable, others []string
	for _, cluster := range olds {
		if path := cluster.Key().Path(); plan.Skipped[path] == "" && r.whyNotAwaited(cluster) == "" {
			observable = append(observable, path)
		} else if plan.Skipped[path] == "" {
			others = append(others, path)
		}
	}
	wave.PackAlone(plan, options, options.Batch, append(observable, others...), plan.Canary() == nil)
	return plan, waiting, nil
}

// resume puts the batches that are written and not at rest back into the plan. So a retry gets no new failure budget, and no new canary.
func (r *rebase) resume(ctx context.Context, plan *record.Wave, clusters []*object.Object) (map[string]*record.Rebased, error) {
	if len(clusters) == 0 {
		return nil, nil
	}
	all, err := r.rebased.List(ctx, r.name)
	waiting, byKey, batches := map[string]*record.Rebased{}, byKey(clusters), map[string]*record.Batch{}
	var abandoned []fault.Problem
	for _, one := range all {
		cluster := byKey[one.Cluster]
		if one.AtRest || cluster == nil || cluster.Meta.UID != one.UID || r.change.Concerns(cluster) || one.Before.AreOf(cluster) {
			continue
		}
		isWaived := r.selection.Allows(config.AllowUnready, one.Cluster)
		if !slices.Equal(one.ClassMap, r.selection.ClassMap) {
			if isSuperseded := !reflect.DeepEqual(one.After.Class, class.SettingsOf(cluster).Class); !isWaived && !isSuperseded {
				abandoned = append(abandoned, fault.Problem{
					Rule: "rest", Object: one.Cluster.String(), Cause: "it has not been seen at rest since its rebase " + strings.Join(one.ClassMap, ","),
					Remedy: "finish that rebase or roll it back, add its class to --class-map, or give " + allowUnready(one.Cluster),
				})
			}
			continue
		}
		if batches[one.Batch] == nil { // A canary that is not waited for proves nothing, so another one follows it.
			batches[one.Batch] = &record.Batch{Name: one.Batch, State: record.BatchWaiting, Resumed: len(plan.Rebase.Earlier) > 0 || isWaived}
			plan.Batches = append(plan.Batches, batches[one.Batch])
		}
		batches[one.Batch].Groups = append(batches[one.Batch].Groups, []string{one.Cluster.Path()})
		waiting[one.Cluster.Path()] = one
	}
	if len(abandoned) > 0 {
		return nil, fault.Refuse(abandoned...)
	}
	return waiting, err
}

func (r *rebase) run(ctx context.Context, plan *record.Wave, work func(context.Context, record.Batch) error) error {
	if err := r.waves.Replace(ctx, plan); err != nil {
		return fault.RefuseDenial(err)
	}
	err := wave.RunEach(ctx, r.Parts, r.waves, plan, work)
	result := r.Out.Report
	slices.SortFunc(result.Changes, func(a, b report.Change) int { return strings.Compare(a.Cluster, b.Cluster) })
	if err == nil && result.Next == "" {
		return nil
	}
	if result.Next = r.Adviser.NextForRebase(plan); err == nil {
		return nil
	} else if fault.Code(err) == fault.CodeRefused && len(result.Changes) > 0 { // Exit 3 would say that nothing has changed.
		err = fault.WithProblems(fault.CodeFailed, result.Message+" What failed", fault.Problems(err))
	}
	return fmt.Errorf("%w\nNext: %s", err, result.Next)
}

// rebaseBatch checks its Clusters as they are now, since hours may have passed, and then writes them.
func (r *rebase) rebaseBatch(ctx context.Context, plan *record.Wave, batch record.Batch, waiting map[string]*record.Rebased) error {
	var fresh []object.Key
	var written []*record.Rebased
	for _, path := range batch.Clusters() {
		if waiting[path] != nil {
			written = append(written, waiting[path])
		} else {
			fresh = append(fresh, clusterAt(path))
		}
	}
	clusters, err := r.awaitRest(ctx, fresh, nil)
	if err != nil {
		return err
	}
	updates, _, err := r.check(ctx, clusters)
	if err != nil {
		return err
	}
	saved, err := kube.Collect(ctx, r.Endpoints.Source.Concurrency, updates, func(ctx context.Context, one update) ([]*record.Rebased, error) {
		rebased := &record.Rebased{
			Format: record.RebasedFormat, Name: r.name, ClassMap: r.selection.ClassMap, Batch: batch.Name, Cluster: one.Old.Key(), UID: one.Old.Meta.UID,
			Before: class.SettingsOf(one.Old), After: class.SettingsOf(one.answer), Owners: settingsOwners(one.Old), Ready: heldConditions(one.Old), Watched: whyUnobserved(one.Old) == "",
		}
		if err := r.rebased.Save(ctx, rebased); err != nil {
			return nil, err
		}
		return []*record.Rebased{rebased}, r.apply(ctx, one.edit, plan.Rebase.Operators.Reason())
	})
	if written = append(written, saved...); err != nil {
		return err
	}
	if err := r.awaitRollout(ctx, written); err != nil {
		return err
	}
	return kube.Each(ctx, r.Endpoints.Source.Concurrency, written, func(ctx context.Context, one *record.Rebased) error {
		one.AtRest = true
		return r.rebased.Save(ctx, one)
	})
}

func clusterAt(path string) object.Key {
	namespace, name, _ := strings.Cut(path, "/")
	return object.KeyOf(object.Cluster, namespace, name)
}

func byKey(objects []*object.Object) map[object.Key]*object.Object {
	all := make(map[object.Key]*object.Object, len(objects))
	for _, o := range objects {
		all[o.Key()] = o
	}
	return all
}
