package rules

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// classes checks each Cluster against the class that it will have on the target.
func (s Servers) classes(ctx context.Context, in Input) (Result, error) {
	result, updates := judgeClasses(in)
	brought := map[object.Key]*object.Object{}
	for _, item := range in.Transfer.Items {
		brought[item.Desired.Key()] = item.Desired
	}
	more, err := ClassUpdates{Old: s.Originals, New: s.Endpoints.Target, Brought: brought, Selection: in.Selection}.Check(ctx, updates)
	result.Add(more)
	return result, err
}

// judgeClasses returns what can be said without the classes' templates, and the updates that have still to be checked with them.
func judgeClasses(in Input) (result Result, updates []class.Update) {
	var originals []*object.Object
	for _, update := range in.Classes {
		originals = append(originals, update.Old)
	}
	if !in.InWave { // A wave plan has checked this across all its batches.
		result.refuse(in.ClassChange.Unmatched(originals)...)
	}
	for _, key := range object.SortedKeys(in.Classes) {
		update := in.Classes[key]
		if update.Err != nil || update.NewClass == nil || update.OldClass == nil {
			result.refuse(Unchangeable(update.Update, update.Err))
			continue
		}
		if len(update.Defaults) > 0 {
			result.warnf("%s gets defaults from its new class: %s", key, strings.Join(update.Defaults, ", "))
		}
		if class.UsesClusterUID(update.NewClass) {
			result.rollout(in, key, "its class patches with builtin.cluster.uid, which a move changes")
		} else if class.HasExternalPatches(update.NewClass) {
			result.warnf("%s has external patches; if one uses the Cluster's UID, the move replaces Machines", update.NewClass.Key())
		}
		// Before the pause, a class on the target is never this move's own copy, which needs a moment to be reconciled.
		// It may be another move's, and copy waits for that as for its own.
		if update.OnTarget && !in.Open && in.Mover.OtherHolder(update.NewClass) == "" && update.OldClass.Has("status", "observedGeneration") && !class.Ready(update.NewClass) {
			result.refuse(Unreconciled(update.Update))
			continue
		}
		updates = append(updates, update.Update)
	}
	return result, updates
}

// Unchangeable is the problem of an update that could not be worked out.
func Unchangeable(update class.Update, err error) fault.Problem {
	problem := fault.Problem{Rule: class.Rule, Object: update.Old.Key().String(), Remedy: "install it there first"}
	switch {
	case err != nil:
		problem.Cause, problem.Remedy = err.Error(), "mend the conversion"
	case update.OldClass == nil:
		problem.Cause = "its class " + update.Old.Class().Path() + " does not exist on the source"
	default:
		problem.Cause = "the class " + update.New.Class().Path() + " does not exist where the Cluster will be"
	}
	return problem
}

// Unreconciled is the problem of a class that Cluster API cannot use yet.
func Unreconciled(update class.Update) fault.Problem {
	return fault.Problem{
		Rule: class.Rule, Object: update.Old.Key().String(), Cause: "the class " + update.NewClass.Key().Path() + " is not reconciled",
		Remedy: "look at that class's conditions, and at whether it is paused",
	}
}

// ClassUpdates checks changes of class, in a move or in place.
type ClassUpdates struct {
	// Old has the old classes' templates. New has the new ones', or else they are among those that the move has Brought.
	Old       source.Source
	New       *kube.Cluster
	Brought   map[object.Key]*object.Object
	Selection record.Selection
}

// Check runs Cluster API's validation on each update that changes anything, and looks for rollouts.
func (c ClassUpdates) Check(ctx context.Context, updates []class.Update) (result Result, _ error) {
	oldKeys, newKeys := sets.New[object.Key](), sets.New[object.Key]()
	for _, update := range updates {
		oldKeys.Insert(slices.Collect(maps.Values(class.Templates(update.Old, update.OldClass)))...)
		newKeys.Insert(slices.Collect(maps.Values(class.Templates(update.New, update.NewClass)))...)
	}
	before, err := c.Old.Objects(ctx, oldKeys.UnsortedList())
	if err != nil {
		return result, err
	}
	there, err := c.New.GetAll(ctx, newKeys.UnsortedList())
	if err != nil {
		return result, err
	}
	after := map[object.Key]*object.Object{}
	maps.Copy(after, c.Brought)
	maps.Copy(after, there)
	before, after = allAsStored(c.New.Kinds, before), allAsStored(c.New.Kinds, after)
	for _, update := range updates {
		update.OldClass, update.NewClass = transfer.AsStored(c.New.Kinds, update.OldClass), transfer.AsStored(c.New.Kinds, update.NewClass)
		if reasons := update.Rollout(before, after); len(reasons) > 0 {
			result.rollout(Input{Selection: c.Selection}, update.Old.Key(), strings.Join(reasons, ", and "))
		}
		oldTopology, _ := object.Field[map[string]any](update.Old, "spec", "topology")
		newTopology, _ := object.Field[map[string]any](update.New, "spec", "topology")
		if reflect.DeepEqual(oldTopology, newTopology) && reflect.DeepEqual(update.OldClass.Body["spec"], update.NewClass.Body["spec"]) {
			continue
		}
		if !class.Supported(update.New) {
			result.warnf("%s meets another version of its class, and as a v1beta1 Cluster is checked only by the target", update.Old.Key())
			continue
		}
		problems, err := update.Check(ctx)
		if err != nil {
			return result, err
		}
		result.refuse(problems...)
	}
	return result, nil
}

func allAsStored(server object.Kinds, objects map[object.Key]*object.Object) map[object.Key]*object.Object {
	stored := map[object.Key]*object.Object{}
	for key, o := range objects {
		stored[key] = transfer.AsStored(server, o)
	}
	return stored
}

func (r *Result) rollout(in Input, cluster object.Key, reason string) {
	r.risk(in, cluster, fault.Problem{
		Rule: config.AllowRollout, Cause: "its Machines may be replaced: " + reason, Remedy: "make the classes equal, or accept it with",
	})
}
