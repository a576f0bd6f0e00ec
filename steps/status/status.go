// Package status shows each wave, each move that a cluster has a record or a mirror of, and what to run next.
//
// It fails for a record that cannot be read, and for a pause that has lasted too long.
package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/journal/recovery"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// Step is the command status.
var Step = flow.Step{
	Name: "status", Group: flow.Moves, Summary: "Show each wave and each move, and what to run next",
	Examples: []string{"pivot status --fail-if-paused-over 30m"},
	Flags: []string{
		"kubeconfig", "kubeconfig-context", "to-kubeconfig", "to-kubeconfig-context", "namespace", "name", "record-namespace", "fail-if-paused-over", "output",
		"all-namespaces",
	},
	Main:  []string{"name", "fail-if-paused-over"},
	Opens: flow.OpensSource, DryRun: flow.DryRunOwn, OnlyLooks: true, Output: config.OutputPrometheus,
	Command: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	options := p.Request.Options
	if options.HasTarget() && options.ToCluster == "" {
		if err := p.ConnectTarget(ctx); err != nil {
			p.Out.Warn("the mirrors on the target were not read: " + err.Error())
		}
	}
	records, err := p.Directory.Records(ctx)
	if err != nil {
		return err
	}
	var problems []fault.Problem
	for _, listed := range records {
		if listed.Err != nil {
			problems = append(problems, fault.Problem{Rule: "record", Cause: listed.Err.Error()})
		} else if isAskedFor(p, listed) {
			problems = append(problems, show(p, listed)...)
			if listed.IsStanding() {
				if err := showStandby(ctx, p, listed.Record, &p.Out.Report.Moves[len(p.Out.Report.Moves)-1]); err != nil {
					return err
				}
			}
		}
		if name := options.Name; listed.Err == nil && !listed.Mirror && name != "" && (listed.Name == name || listed.Wave == name) && listed.Phase.Reached(plan.Released) {
			p.GitOps.Report(listed.Record)
		}
	}
	clusters, isWhole, err := listClusters(ctx, options, p.Endpoints.Source)
	theirs, _, targetErr := listClusters(ctx, options, p.Endpoints.Target)
	if err := cmp.Or(err, targetErr, warnOfLostRecords(ctx, p, records), showWaves(ctx, p, records, clusters, isWhole)); err != nil {
		return err
	}
	if p.Endpoints.Target != nil && p.Endpoints.Target.ID != p.Endpoints.Source.ID {
		problems = append(problems, showPaused(p, records, theirs, kube.Target)...)
	}
	if problems = append(problems, showPaused(p, records, clusters, kube.Source)...); len(problems) > 0 {
		return fault.WithProblems(fault.CodeFailed, "a move needs attention", problems)
	}
	conclude(p)
	return nil
}

// conclude counts a wave that has Clusters to go as open, and its batches as part of it.
func conclude(p flow.Parts) {
	options, result, open := p.Request.Options, p.Out.Report, sets.New[string]()
	for _, move := range result.Moves {
		if move.Open {
			open.Insert(cmp.Or(move.Wave, move.Name))
		}
	}
	for _, wave := range result.Waves {
		if wave.Open {
			open.Insert(wave.Name)
		}
	}
	for _, paused := range result.Paused {
		open.Insert(cmp.Or(paused.Move, paused.Cluster))
	}
	shown := report.Count(len(result.Moves), "move")
	if len(result.Waves) > 0 {
		shown = report.Count(len(result.Waves), "wave") + " and " + shown
	}
	if options.Name == "" && options.Namespace != "" {
		shown += " of namespace " + options.Namespace + ", recorded"
	}
	p.Out.Sayf("%s in namespace %s, %d open.", shown, options.RecordNamespace, len(open))
}

func isAskedFor(p flow.Parts, listed store.Listed) bool {
	options := p.Request.Options
	if options.Name != "" {
		return listed.Name == options.Name || listed.Wave == options.Name
	}
	return options.Namespace == "" || touches(listed, options.Namespace)
}

// show adds a move to the report, and returns a problem if its pause has lasted too long.
func show(p flow.Parts, listed store.Listed) []fault.Problem {
	options := p.Request.Options
	next := p.Adviser.Next(listed.Record)
	if listed.Mirror && next != "" {
		next = fmt.Sprintf("see `%s` for the source at %s", p.Adviser.StatusOnSource(listed.Name), listed.Source.Server)
	}
	p.Out.Report.Moves = append(p.Out.Report.Moves, describe(listed, next))
	openFor := time.Since(listed.OpenedAt)
	if !options.Given("fail-if-paused-over") || !listed.MayPause() || openFor <= options.FailIfPausedOver {
		return nil
	}
	cause := "it has kept its Clusters paused for "
	if !listed.WokenAt.IsZero() {
		cause = "its Clusters are awake and not at rest, so their health checks may have been paused for "
	}
	return []fault.Problem{{Rule: "paused-too-long", Object: "move " + listed.Name, Cause: cause + openFor.Round(time.Second).String(), Remedy: next}}
}

// warnOfLostRecords names the moves that hold Clusters on either side, and that no record shows.
func warnOfLostRecords(ctx context.Context, p flow.Parts, records []store.Listed) error {
	options := p.Request.Options
	holds, err := recovery.Search(ctx, p.Endpoints, options.RecordNamespace, func(name string) bool {
		isRecorded := slices.ContainsFunc(records, func(listed store.Listed) bool {
			return listed.Err == nil && listed.Name == name && listed.IsOpen() && !listed.Mirror
		})
		return !isRecorded && (options.Name == "" || name == options.Name)
	})()
	warn := func(lost recovery.Unrecorded, side, next string) {
		if at := slices.IndexFunc(lost.Held, func(o *object.Object) bool { return isInScope(options, o) }); at >= 0 {
			p.Out.Warn(fmt.Sprintf("move %s holds %s on the %s, which has no record of it; %s", lost.Mover.Move, lost.Held[at].Key(), side, next))
		}
	}
	// A restore keeps its record beside its copies.
	isArriving := func(lost recovery.Unrecorded) bool {
		return lost.AreCopies() && request.ModeOfName(lost.Mover.Move) != request.Restore
	}
	for _, lost := range holds.OnSource {
		if isArriving(lost) {
			warn(lost, kube.Source, "it was arriving here: see `"+p.Adviser.StatusOnSource(lost.Mover.Move)+"`")
		} else {
			warn(lost, kube.Source, p.Adviser.NextByName(lost.Mover.Move))
		}
	}
	for _, lost := range holds.OnTarget {
		if isArriving(lost) {
			warn(lost, kube.Target, p.Adviser.NextByName(lost.Mover.Move))
		}
	}
	return err
}
