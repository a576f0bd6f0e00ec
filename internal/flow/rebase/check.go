package rebase

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/check/approval"
	"github.com/capi-pivot/capi-pivot/internal/check/rules"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
)

// update is one Cluster's change, checked.
type update struct {
	class.Update
	edit edit
	// answer is what the server has made of it in a dry run.
	answer *object.Object
}

// pick returns the Clusters that the options select, and reads nothing else.
func (r *rebase) pick(ctx context.Context) ([]*object.Object, error) {
	source := r.Endpoints.Source
	scope, err := r.Attempt.Scope(source.Kinds)
	if err != nil {
		return nil, err
	}
	listing, err := source.List(ctx, object.Cluster, r.selection.Namespace, "")
	if err != nil {
		return nil, fault.RefuseDenial(err)
	}
	picked := selection.Select(&selection.Inventory{Kinds: source.Kinds, Namespace: r.selection.Namespace, Objects: byKey(listing.Objects)}, scope)
	if unknown := picked.UnknownClusters(); len(unknown) > 0 {
		return nil, fault.Refuse(unknown...)
	}
	return slices.DeleteFunc(listing.Objects, func(cluster *object.Object) bool { return picked.Items[cluster.Key()] == nil }), nil
}

// checkAll checks the whole selection. It narrows the bare risks to what it finds, and fills in the plan that is being saved.
func (r *rebase) checkAll(ctx context.Context, clusters []*object.Object) ([]update, error) {
	problems, picked := r.change.Unmatched(clusters), byKey(clusters)
	if approved := r.Checker.Plan.Approved; approved != nil {
		for _, key := range slices.DeleteFunc(approved.Clusters(), func(key object.Key) bool { return picked[key] != nil }) {
			problems = append(problems, approval.Gone(key))
		}
	}
	updates, accepted, err := r.check(ctx, clusters)
	if len(problems) > 0 && (err == nil || fault.Code(err) == fault.CodeRefused) {
		return nil, fault.Refuse(append(problems, fault.Problems(err)...)...)
	} else if err != nil {
		return nil, err
	}
	for _, risk := range []string{config.AllowRollout, config.AllowGitOps} {
		r.selection.Narrow(risk, accepted[risk].UnsortedList())
	}
	if slices.Contains(r.selection.Allow, config.AllowUnready) {
		unrest, err := r.unrest(ctx, clusters, nil)
		if err != nil {
			return nil, err
		}
		r.selection.Narrow(config.AllowUnready, object.SortedKeys(unrest))
	}
	if draft := r.Checker.Plan.Draft; draft != nil && len(updates) > 0 {
		draft.Source, draft.Target = *endpoint.Describe(r.Endpoints.Source), *endpoint.Describe(r.Endpoints.Source)
		draft.Objects, err = r.planned(ctx, updates)
	}
	return updates, err
}

// check returns the updates if all of them pass: our rules first, and then the server's, in a dry run.
func (r *rebase) check(ctx context.Context, clusters []*object.Object) ([]update, plan.Risks, error) {
	updates, problems, err := r.workOut(ctx, clusters)
	if err != nil || len(updates)+len(problems) == 0 {
		return nil, nil, err
	}
	var changes []class.Update
	var olds []*object.Object
	for _, one := range updates {
		changes, olds = append(changes, one.Update), append(olds, one.Old)
	}
	found, err := rules.ClassUpdates{Old: r.Source, New: r.Endpoints.Source, Selection: r.selection}.Check(ctx, changes)
	if err != nil {
		return nil, nil, err
	}
	if r.Request.Options.Output != config.OutputPatch { // The patches are the remedy.
		remedy := "commit the patches that the same command prints with `--dry-run -o patch`"
		tracked, err := rules.WouldUndo(ctx, r.Endpoints.Source, r.selection, olds, remedy)
		if found.Add(tracked); err != nil {
			return nil, nil, err
		}
	}
	r.Out.WarnAll(found.Warnings)
	if problems = append(problems, found.Problems...); len(problems) > 0 {
		return nil, nil, fault.Refuse(problems...)
	}
	if approved := r.Checker.Plan.Approved; approved != nil {
		current, err := r.planned(ctx, updates)
		if err = cmp.Or(err, approval.Refusal(approved.Unapproved(current))); err != nil {
			return nil, nil, err
		}
	}
	edits := make([]edit, len(updates))
	for i, one := range updates {
		edits[i] = one.edit
	}
	answers, err := r.try(ctx, edits)
	for i, one := range updates {
		updates[i].answer = answers[one.Old.Key()]
	}
	return updates, found.Accepted, err
}

// workOut converts each Cluster that the change is meant for, and gives it its new class's defaults.
func (r *rebase) workOut(ctx context.Context, clusters []*object.Object) (updates []update, problems []fault.Problem, err error) {
	classes := map[object.Key]*object.Object{}
	for _, cluster := range clusters {
		if !r.change.Concerns(cluster) {
			continue
		}
		converted, conversionErr := r.change.Apply(cluster)
		for _, key := range []object.Key{cluster.Class(), converted.Class()} {
			if _, read := classes[key]; !read {
				if classes[key], err = r.Endpoints.Source.Get(ctx, key); err != nil {
					return nil, nil, err
				}
			}
		}
		one := class.Update{Old: cluster, OldClass: classes[cluster.Class()], New: converted, NewClass: classes[converted.Class()]}
		switch holder := r.Attempt.Mover().OtherHolder(cluster); {
		case holder != "":
			problems = append(problems, r.Directory.HeldProblem(ctx, cluster.Key(), holder))
		case conversionErr != nil || one.OldClass == nil || one.NewClass == nil:
			problems = append(problems, rules.Unchangeable(one, conversionErr))
		case !class.Ready(one.NewClass):
			problems = append(problems, rules.Unreconciled(one))
		default:
			var defaults []string
			if one.New, defaults = class.Default(converted, one.NewClass); len(defaults) > 0 {
				r.Out.Warn(cluster.Key().String() + " gets defaults from its new class: " + strings.Join(defaults, ", "))
			}
			updates = append(updates, update{Update: one, edit: edit{cluster, one.New, settingsOwners(converted)}})
		}
	}
	return updates, problems, nil
}

// planned returns what a saved plan binds: the Clusters, both classes of each, and their templates.
func (r *rebase) planned(ctx context.Context, updates []update) ([]approval.Object, error) {
	bound, templates := map[object.Key]*object.Object{}, sets.New[object.Key]()
	for _, one := range updates {
		maps.Copy(bound, byKey([]*object.Object{one.Old, one.OldClass, one.NewClass}))
		templates.Insert(slices.Collect(maps.Values(class.Templates(one.Old, one.OldClass)))...)
		templates.Insert(slices.Collect(maps.Values(class.Templates(one.New, one.NewClass)))...)
	}
	found, err := r.Endpoints.Source.GetAll(ctx, templates.UnsortedList())
	maps.Copy(bound, found)
	return approval.InPlace(bound), err
}

// try sends each edit as a dry run, and returns the server's answers.
func (r *rebase) try(ctx context.Context, edits []edit) (map[object.Key]*object.Object, error) {
	var mutex sync.Mutex
	answers := map[object.Key]*object.Object{}
	problems, err := kube.Collect(ctx, r.Endpoints.Source.Concurrency, edits, func(ctx context.Context, one edit) ([]fault.Problem, error) {
		answer, err := r.write(ctx, one, true)
		if fault.HTTPStatus(err) != 0 && fault.Code(err) != fault.CodeTemporary {
			return []fault.Problem{{Rule: "rejected", Object: one.from.Key().String(), Cause: err.Error()}}, nil
		}
		mutex.Lock()
		defer mutex.Unlock()
		answers[one.from.Key()] = answer
		return nil, err
	})
	if len(problems) > 0 {
		slices.SortFunc(problems, func(a, b fault.Problem) int { return strings.Compare(a.Object, b.Object) })
		return nil, fault.Refuse(problems...)
	}
	return answers, err
}
