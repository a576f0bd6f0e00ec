package rebase

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/check/rules"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/wave"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// Stored returns the wave of the selection's last rebase, or nil if it has had none.
func Stored(ctx context.Context, p flow.Parts) (*record.Wave, error) {
	waves, _ := store.RebaseOn(p.Endpoints.Source, p.Request.Options.RecordNamespace, p.Request.MoveName())
	return waves.Load(ctx)
}

// Undo gives the Clusters of the selection's last rebase their old class and variables, in batches. Those that have not come to rest go first.
func Undo(ctx context.Context, p flow.Parts) error {
	r, err := open(ctx, p)
	if err != nil {
		return err
	}
	all, err := r.rebased.List(ctx, r.name)
	if err != nil {
		return err
	}
	state, classMap, err := r.lastRebase(all)
	if err != nil {
		return err
	} else if len(classMap) == 0 {
		return r.nothingToUndo(ctx)
	}
	if r.undoing = true; p.Request.Options.Name != "" && p.Request.Options.Narrows() && (r.previous == nil || !r.previous.Selection.SameMove(r.selection)) {
		return fault.Usage("a rollback undoes all of rebase %s; leave out --cluster and --selector, and keep Clusters as they are with --exclude", r.name)
	}
	scope, err := p.Attempt.Scope(p.Endpoints.Source.Kinds)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(one *record.Rebased) bool {
		return !slices.Equal(one.ClassMap, classMap) || scope.Excludes(one.Cluster)
	})
	if _, err := r.checkUndo(ctx, all); err != nil {
		return err
	}
	if r.selection.ClassMap = classMap; r.previous != nil { // The wave goes on saying what its name selects.
		was := r.previous.Selection
		r.selection.Namespace, r.selection.Clusters, r.selection.Selector, r.selection.Exclude = was.Namespace, was.Clusters, was.Selector, was.Exclude
	}
	plan, err := r.newWave(state)
	if err != nil {
		return err
	}
	byPath := map[string]*record.Rebased{}
	var unsettled, settled []string
	for _, one := range all {
		if byPath[one.Cluster.Path()] = one; one.AtRest {
			settled = append(settled, one.Cluster.Path())
		} else {
			unsettled = append(unsettled, one.Cluster.Path())
		}
	}
	wave.PackAlone(plan, p.Request.Options, max(len(unsettled), 1), unsettled, false)
	wave.PackAlone(plan, p.Request.Options, state.Batch, settled, len(unsettled) == 0)
	return r.run(ctx, plan, func(ctx context.Context, batch record.Batch) error {
		var ofBatch []*record.Rebased
		for _, path := range batch.Clusters() {
			ofBatch = append(ofBatch, byPath[path])
		}
		return r.undoBatch(ctx, ofBatch)
	})
}

// lastRebase returns the class map to undo: the one that is asked for, or that of the last run, or the one that all records agree on.
func (r *rebase) lastRebase(all []*record.Rebased) (state record.Rebase, classMap []string, _ error) {
	state, classMap = record.Rebase{Undoing: true, Batch: r.Request.Options.Batch}, r.selection.ClassMap
	if r.previous != nil && (len(classMap) == 0 || slices.Equal(classMap, r.previous.Selection.ClassMap)) {
		if state = *r.previous.Rebase; state.Undoing {
			state.Earlier = r.previous.Rebased()
		} else {
			state.Earlier, state.Undoing = nil, true
		}
		return state, r.previous.Selection.ClassMap, nil
	}
	known := map[string][]string{}
	for _, one := range all {
		known[strings.Join(one.ClassMap, ",")] = one.ClassMap
	}
	names := slices.Sorted(maps.Keys(known))
	switch asked := strings.Join(classMap, ","); {
	case len(known) == 0:
		return state, nil, nil
	case known[asked] != nil:
		return state, classMap, nil
	case asked == "" && len(known) == 1:
		return state, known[names[0]], nil
	}
	return state, nil, fault.Usage("rebase %s can undo %s; name one with --class-map", r.name, strings.Join(names, " or "))
}

// nothingToUndo fails if a rebase of another name has Clusters that the options may mean.
func (r *rebase) nothingToUndo(ctx context.Context) error {
	options := r.Request.Options
	waves, _, err := store.Waves(ctx, r.Endpoints.Source, options.RecordNamespace)
	for _, other := range waves {
		isMeant := func(path string) bool {
			cluster, named := clusterAt(path), r.selection.Clusters
			return cmp.Or(r.selection.Namespace, cluster.Namespace) == cluster.Namespace && (len(named) == 0 || slices.Contains(named, cluster.Name) || slices.Contains(named, path))
		}
		if options.Name == "" && other.Rebase != nil && !other.Rebase.Undoing && slices.ContainsFunc(append(other.Rebased(), other.Remaining()...), isMeant) {
			return fault.Usage("there is no rebase %s, but rebase %s has such Clusters; undo that with `%s`", r.name, other.Name, r.Adviser.UndoRebase(other.Name))
		}
	}
	r.Out.Sayf("There is no rebase %s, so there is nothing to roll back.", r.name)
	return err
}

// checkUndo returns the edits that are still to be made, if the server would take them all. It overwrites no later change.
func (r *rebase) checkUndo(ctx context.Context, all []*record.Rebased) (edits []edit, _ error) {
	var keys []object.Key
	for _, one := range all {
		keys = append(keys, one.Cluster)
	}
	clusters, err := r.Endpoints.Source.GetAll(ctx, keys)
	if err != nil {
		return nil, fault.RefuseDenial(err)
	}
	var problems []fault.Problem
	var changing []*object.Object
	for _, one := range all {
		switch cluster := clusters[one.Cluster]; {
		case cluster == nil || cluster.Meta.UID != one.UID:
			r.Out.Warn(one.Cluster.String() + " has been moved or deleted since its rebase, and was not rolled back")
		case one.Before.AreOf(cluster):
			err = cmp.Or(err, r.handBack(ctx, cluster))
		case r.Attempt.Mover().OtherHolder(cluster) != "":
			problems = append(problems, r.Directory.HeldProblem(ctx, one.Cluster, r.Attempt.Mover().OtherHolder(cluster)))
		case !one.After.AreOf(cluster):
			problems = append(problems, fault.Problem{
				Rule: class.Rule, Object: one.Cluster.String(), Cause: "its class or its variables have been changed since the rebase, and a rollback would lose that",
				Remedy: "undo that change, or leave it as it is with --exclude Cluster/" + one.Cluster.Path(),
			})
		default:
			edits, changing = append(edits, edit{cluster, one.Before.Apply(cluster), one.Owners}), append(changing, cluster)
		}
	}
	tracked, toolsErr := rules.WouldUndo(ctx, r.Endpoints.Source, r.selection, changing, "revert the change in Git")
	r.Out.WarnAll(tracked.Warnings)
	if problems, err = append(problems, tracked.Problems...), cmp.Or(err, toolsErr); len(problems) > 0 {
		return nil, fault.Refuse(problems...)
	} else if err == nil {
		_, err = r.try(ctx, edits)
	}
	return edits, err
}

func (r *rebase) undoBatch(ctx context.Context, batch []*record.Rebased) error {
	limit := r.Endpoints.Source.Concurrency
	edits, err := r.checkUndo(ctx, batch)
	if err != nil {
		return err
	}
	if err := kube.Each(ctx, limit, edits, func(ctx context.Context, one edit) error { return r.apply(ctx, one, r.Request.Options.Reason) }); err != nil {
		return err
	}
	if err := r.awaitRollout(ctx, batch); err != nil {
		return err
	}
	return kube.Each(ctx, limit, batch, r.rebased.Drop)
}
