// Package rebase changes Clusters' class and variables in place, with the checks and the conversion of a move.
//
// It checks every selected Cluster before it changes any, and needs no record: a Cluster that has its new class
// is no longer selected. It leaves field ownership as it was.
package rebase

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/check/rules"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
)

// Step is the command rebase.
var Step = flow.Step{
	Name: "rebase", Group: flow.Moves, Summary: "Change Clusters' class and variables in place",
	Examples: []string{"pivot rebase -n fleet --class-map standard=standard-v2 --conversion v2.yaml --dry-run"},
	Shows:    []config.Group{config.Reporting},
	Flags: []string{
		"kubeconfig", "kubeconfig-context", "namespace", "all-namespaces", "cluster", "selector", "class-map", "conversion", "dry-run", "allow",
	},
	Opens: flow.OpensSource, DryRun: flow.DryRunOwn,
	Wire: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	if len(p.Attempt.Selection.ClassMap) == 0 {
		return fault.Usage("name the classes with --class-map old=new")
	}
	change, err := p.Request.ClassChange(p.Attempt.Selection)
	if err != nil {
		return err
	}
	clusters, err := pickClusters(ctx, p)
	if err != nil {
		return err
	}
	updates, err := check(ctx, p, change, clusters)
	if err != nil {
		return err
	}
	for _, update := range updates {
		described, err := describe(update)
		if err != nil {
			return err
		}
		p.Out.Report.Changes = append(p.Out.Report.Changes, described)
	}
	if p.Request.Options.DryRun {
		p.Out.Sayf("%s would be rebased. Nothing was changed.", report.Count(len(updates), "Cluster"))
		return nil
	}
	for _, cluster := range clusters {
		if err := handBack(ctx, p, cluster); err != nil { // A run before this one may have died between its two writes.
			return err
		}
	}
	p.Out.Doing("rebasing", len(updates))
	p.Out.Sayf("Rebased %s.", report.Count(len(updates), "Cluster"))
	return kube.Each(ctx, p.Endpoints.Source.Concurrency, updates, func(ctx context.Context, update class.Update) error {
		defer p.Out.Tick()
		written, err := write(ctx, p, change, update, false)
		if err != nil {
			return fmt.Errorf("%w; the Clusters before it are rebased, and the same command goes on", err)
		}
		return handBack(ctx, p, written)
	})
}

// pickClusters returns the Clusters that the options select, and reads nothing else.
func pickClusters(ctx context.Context, p flow.Parts) ([]*object.Object, error) {
	namespace := p.Attempt.Selection.Namespace
	scope, err := p.Attempt.Scope(p.Endpoints.Source.Kinds)
	if err = cmp.Or(p.Checker.RequireSelection(ctx), err); err != nil {
		return nil, err
	}
	listing, err := p.Endpoints.Source.List(ctx, object.Cluster, namespace, "")
	if err != nil {
		return nil, fault.RefuseDenial(err)
	}
	inventory := &selection.Inventory{Kinds: p.Endpoints.Source.Kinds, Namespace: namespace, Objects: map[object.Key]*object.Object{}}
	for _, cluster := range listing.Objects {
		inventory.Objects[cluster.Key()] = cluster
	}
	plan := selection.Select(inventory, scope)
	if unknown := plan.UnknownClusters(); len(unknown) > 0 {
		return nil, fault.Refuse(unknown...)
	}
	return slices.DeleteFunc(listing.Objects, func(cluster *object.Object) bool { return plan.Items[cluster.Key()] == nil }), nil
}

// check returns the updates if all of them pass: our rules first, and then the server's, in a dry run.
func check(ctx context.Context, p flow.Parts, change class.Change, clusters []*object.Object) ([]class.Update, error) {
	var updates []class.Update
	problems := change.Unmatched(clusters)
	classes := map[object.Key]*object.Object{}
	for _, cluster := range clusters {
		if !change.Concerns(cluster) {
			continue
		}
		changed, conversionErr := change.Apply(cluster)
		for _, key := range []object.Key{cluster.Class(), changed.Class()} {
			if _, read := classes[key]; !read {
				var err error
				if classes[key], err = p.Endpoints.Source.Get(ctx, key); err != nil {
					return nil, err
				}
			}
		}
		update := class.Update{Old: cluster, OldClass: classes[cluster.Class()], New: changed, NewClass: classes[changed.Class()]}
		switch holder := p.Attempt.Mover().OtherHolder(cluster); {
		case holder != "":
			problems = append(problems, p.Directory.HeldProblem(ctx, cluster.Key(), holder))
		case conversionErr != nil || update.OldClass == nil || update.NewClass == nil:
			problems = append(problems, rules.Unchangeable(update, conversionErr))
		case !class.Ready(update.NewClass):
			problems = append(problems, rules.Unreconciled(update))
		default:
			var defaults []string
			update.New, defaults = class.Default(changed, update.NewClass)
			if len(defaults) > 0 {
				p.Out.Warn(cluster.Key().String() + " gets defaults from its new class: " + strings.Join(defaults, ", "))
			}
			updates = append(updates, update)
		}
	}
	found, err := rules.ClassUpdates{Old: p.Source, New: p.Endpoints.Source, Selection: p.Attempt.Selection}.Check(ctx, updates)
	p.Out.WarnAll(found.Warnings)
	if err != nil {
		return nil, err
	}
	problems = append(problems, found.Problems...)
	if len(problems) == 0 {
		problems, err = askServer(ctx, p, change, updates)
	}
	if len(problems) > 0 {
		return nil, fault.Refuse(problems...)
	}
	return updates, err
}

func askServer(ctx context.Context, p flow.Parts, change class.Change, updates []class.Update) (problems []fault.Problem, _ error) {
	for _, update := range updates {
		_, err := write(ctx, p, change, update, true)
		if fault.HTTPStatus(err) != 0 && fault.Code(err) != fault.CodeTemporary {
			problems = append(problems, fault.Problem{Rule: "rejected", Object: update.Old.Key().String(), Cause: err.Error()})
		} else if err != nil {
			return nil, err
		}
	}
	return problems, nil
}
