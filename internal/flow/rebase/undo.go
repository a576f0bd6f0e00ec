package rebase

import (
	"cmp"
	"context"
	"slices"
	"strings"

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
	if err != nil || state.ID == "" {
		p.Out.Sayf("There is no rebase %s, so there is nothing to roll back.", r.name)
		return err
	}
	scope, err := p.Attempt.Scope(p.Endpoints.Source.Kinds)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(one *record.Rebased) bool { return one.ID != state.ID || scope.Excludes(one.Cluster) })
	if _, err := r.checkUndo(ctx, all); err != nil {
		return err
	}
	r.selection.ClassMap = classMap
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

// lastRebase returns the state with which to undo it, whose ID is "" if there is none. Without its wave, its Clusters' records have to agree.
func (r *rebase) lastRebase(all []*record.Rebased) (state record.Rebase, classMap []string, _ error) {
	asked := r.selection.ClassMap
	if r.previous != nil {
		state, classMap = *r.previous.Rebase, r.previous.Selection.ClassMap
		if state.Earlier = nil; state.Undoing {
			state.Earlier = r.previous.Rebased()
		}
		if len(asked) > 0 && !slices.Equal(asked, classMap) {
			return state, nil, fault.Usage("--class-map: the last rebase %s had %s, and only that can be undone; leave the option out", r.name, strings.Join(classMap, ","))
		}
		state.Undoing = true
		return state, classMap, nil
	}
	for _, one := range all {
		if len(asked) > 0 && !slices.Equal(asked, one.ClassMap) {
			continue
		} else if state.ID != "" && state.ID != one.ID {
			return state, nil, fault.Usage("rebase %s has lost its plan, and its Clusters have had different rebases; name the one to undo with --class-map", r.name)
		}
		state, classMap = record.Rebase{ID: one.ID, Undoing: true, Batch: r.Request.Options.Batch}, one.ClassMap
	}
	return state, classMap, nil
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
			edits = append(edits, edit{cluster, one.Before.Apply(cluster), one.Owners})
		}
	}
	if len(problems) > 0 {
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
