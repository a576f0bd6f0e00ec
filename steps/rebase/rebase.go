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
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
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
	Wire: func(p flow.Parts) flow.Work {
		return step{p.Request, p.Attempt, source.Live{Cluster: p.Endpoints.Source}, p.Checker, p.Directory, p.Out}.run
	},
}

type step struct {
	request   *request.Request
	attempt   *attempt.Attempt
	source    source.Live
	checker   *admit.Checker
	directory *journal.Directory
	out       *report.Observer
}

func (s step) run(ctx context.Context) error {
	if len(s.attempt.Selection.ClassMap) == 0 {
		return fault.Usage("name the classes with --class-map old=new")
	}
	change, err := s.request.ClassChange(s.attempt.Selection)
	if err != nil {
		return err
	}
	clusters, err := s.pickClusters(ctx)
	if err != nil {
		return err
	}
	updates, err := s.check(ctx, change, clusters)
	if err != nil {
		return err
	}
	for _, update := range updates {
		described, err := describe(update)
		if err != nil {
			return err
		}
		s.out.Report.Changes = append(s.out.Report.Changes, described)
	}
	if s.request.Options.DryRun {
		s.out.Sayf("%s would be rebased. Nothing was changed.", report.Count(len(updates), "Cluster"))
		return nil
	}
	for _, cluster := range clusters {
		if err := s.handBack(ctx, cluster); err != nil { // A run before this one may have died between its two writes.
			return err
		}
	}
	s.out.Doing("rebasing", len(updates))
	s.out.Sayf("Rebased %s.", report.Count(len(updates), "Cluster"))
	return kube.Each(ctx, s.source.Cluster.Concurrency, updates, func(ctx context.Context, update class.Update) error {
		defer s.out.Tick()
		written, err := s.write(ctx, change, update, false)
		if err != nil {
			return fmt.Errorf("%w; the Clusters before it are rebased, and the same command goes on", err)
		}
		return s.handBack(ctx, written)
	})
}

// pickClusters returns the Clusters that the options select, and reads nothing else.
func (s step) pickClusters(ctx context.Context) ([]*object.Object, error) {
	namespace := s.attempt.Selection.Namespace
	scope, err := s.attempt.Scope(s.source.Kinds())
	if err = cmp.Or(s.checker.RequireSelection(ctx), err); err != nil {
		return nil, err
	}
	listing, err := s.source.Cluster.List(ctx, object.Cluster, namespace, "")
	if err != nil {
		return nil, fault.RefuseDenial(err)
	}
	inventory := &selection.Inventory{Kinds: s.source.Kinds(), Namespace: namespace, Objects: map[object.Key]*object.Object{}}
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
func (s step) check(ctx context.Context, change class.Change, clusters []*object.Object) ([]class.Update, error) {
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
				if classes[key], err = s.source.Cluster.Get(ctx, key); err != nil {
					return nil, err
				}
			}
		}
		update := class.Update{Old: cluster, OldClass: classes[cluster.Class()], New: changed, NewClass: classes[changed.Class()]}
		switch holder := s.attempt.Mover().OtherHolder(cluster); {
		case holder != "":
			problems = append(problems, s.directory.HeldProblem(ctx, cluster.Key(), holder))
		case conversionErr != nil || update.OldClass == nil || update.NewClass == nil:
			problems = append(problems, rules.Unchangeable(update, conversionErr))
		case !class.Ready(update.NewClass):
			problems = append(problems, rules.Unreconciled(update))
		default:
			var defaults []string
			update.New, defaults = class.Default(changed, update.NewClass)
			if len(defaults) > 0 {
				s.out.Warn(cluster.Key().String() + " gets defaults from its new class: " + strings.Join(defaults, ", "))
			}
			updates = append(updates, update)
		}
	}
	found, err := rules.ClassUpdates{Old: s.source, New: s.source.Cluster, Selection: s.attempt.Selection}.Check(ctx, updates)
	s.out.WarnAll(found.Warnings)
	if err != nil {
		return nil, err
	}
	problems = append(problems, found.Problems...)
	if len(problems) == 0 {
		problems, err = s.askServer(ctx, change, updates)
	}
	if len(problems) > 0 {
		return nil, fault.Refuse(problems...)
	}
	return updates, err
}

func (s step) askServer(ctx context.Context, change class.Change, updates []class.Update) (problems []fault.Problem, _ error) {
	for _, update := range updates {
		_, err := s.write(ctx, change, update, true)
		if fault.HTTPStatus(err) != 0 && fault.Code(err) != fault.CodeTemporary {
			problems = append(problems, fault.Problem{Rule: "rejected", Object: update.Old.Key().String(), Cause: err.Error()})
		} else if err != nil {
			return nil, err
		}
	}
	return problems, nil
}
