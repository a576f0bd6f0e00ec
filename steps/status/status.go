// Package status shows each move that a cluster has a record or a mirror of, its phase, and what to run next.
//
// It fails for a record that cannot be read, and for a pause that has lasted too long.
package status

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/journal/recovery"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
	"github.com/capi-pivot/capi-pivot/internal/write/handover"
)

// Step is the command status.
var Step = flow.Step{
	Name: "status", Group: flow.Moves, Summary: "Show each move, its phase, and what to run next",
	Examples: []string{"pivot status --fail-if-paused-over 30m"},
	Flags: []string{
		"kubeconfig", "kubeconfig-context", "to-kubeconfig", "to-kubeconfig-context", "namespace", "name", "record-namespace", "fail-if-paused-over", "output",
	},
	Opens: flow.OpensSource, DryRun: flow.DryRunOwn, OnlyLooks: true, HasMetrics: true,
	Command: func(p flow.Parts) flow.Work {
		return step{p.Request.Options, p.Endpoints, p.Workload, p.Directory, p.Adviser, p.GitOps, p.Out}.run
	},
}

type step struct {
	options   *config.Config
	sides     *endpoint.Endpoints
	workload  *endpoint.Workload
	directory *journal.Directory
	adviser   *advice.Adviser
	gitOps    *handover.GitOps
	out       *report.Observer
}

func (s step) run(ctx context.Context) error {
	if s.options.HasTarget() && s.options.ToCluster == "" {
		kubeconfig, err := s.workload.TargetConfig(ctx)
		if err == nil {
			err = s.sides.ConnectTarget(ctx, kubeconfig)
		}
		if err != nil {
			s.out.Warn("the mirrors on the target were not read: " + err.Error())
		}
	}
	records, err := s.directory.Records(ctx)
	if err != nil {
		return err
	}
	var problems []fault.Problem
	for _, listed := range records {
		if listed.Err != nil {
			problems = append(problems, fault.Problem{Rule: "record", Cause: listed.Err.Error()})
		} else if s.isAskedFor(listed) {
			problems = append(problems, s.show(listed)...)
		}
		if name := s.options.Name; listed.Err == nil && !listed.Mirror && name != "" && (listed.Name == name || listed.Wave == name) && listed.Phase.Reached(plan.Released) {
			s.gitOps.Report(listed.Record)
		}
	}
	if err := s.warnOfLostRecords(ctx, records); err != nil {
		return err
	}
	if len(problems) > 0 {
		return fault.WithProblems(fault.CodeFailed, "a move needs attention", problems)
	}
	moves := s.out.Report.Moves
	open := slices.DeleteFunc(slices.Clone(moves), func(status report.MoveStatus) bool { return !status.Open })
	shown := report.Count(len(moves), "move")
	if s.options.Name == "" && s.options.Namespace != "" {
		shown += " of namespace " + s.options.Namespace + ", recorded"
	}
	s.out.Sayf("%s in namespace %s, %d open.", shown, s.options.RecordNamespace, len(open))
	return nil
}

func (s step) isAskedFor(listed store.Listed) bool {
	if s.options.Name != "" {
		return listed.Name == s.options.Name
	}
	return s.options.Namespace == "" || touches(listed, s.options.Namespace)
}

// show adds a move to the report, and returns a problem if its pause has lasted too long.
func (s step) show(listed store.Listed) []fault.Problem {
	next := s.adviser.Next(listed.Record)
	if listed.Mirror && next != "" {
		next = fmt.Sprintf("see `%s` for the source at %s", s.adviser.StatusOnSource(listed.Name), listed.Source.Server)
	}
	s.out.Report.Moves = append(s.out.Report.Moves, describe(listed, next))
	openFor := time.Since(listed.OpenedAt)
	if !s.options.Given("fail-if-paused-over") || !listed.MayPause() || openFor <= s.options.FailIfPausedOver {
		return nil
	}
	cause := "it has kept its Clusters paused for "
	if !listed.WokenAt.IsZero() {
		cause = "its Clusters are awake and not at rest, so their health checks may have been paused for "
	}
	return []fault.Problem{{Rule: "paused-too-long", Object: "move " + listed.Name, Cause: cause + openFor.Round(time.Second).String(), Remedy: next}}
}

// warnOfLostRecords names the moves that hold Clusters on either side, and that no record shows.
func (s step) warnOfLostRecords(ctx context.Context, records []store.Listed) error {
	holds, err := recovery.Search(ctx, s.sides, s.options.RecordNamespace, func(name string) bool {
		isRecorded := slices.ContainsFunc(records, func(listed store.Listed) bool {
			return listed.Err == nil && listed.Name == name && listed.IsOpen() && !listed.Mirror
		})
		return !isRecorded && (s.options.Name == "" || name == s.options.Name)
	})()
	warn := func(lost recovery.Unrecorded, side, next string) {
		s.out.Warn(fmt.Sprintf("move %s holds %s on the %s, which has no record of it; %s", lost.Mover.Move, lost.Held[0].Key(), side, next))
	}
	// A restore keeps its record beside its copies.
	isArriving := func(lost recovery.Unrecorded) bool {
		return lost.AreCopies() && request.ModeOfName(lost.Mover.Move) != request.Restore
	}
	for _, lost := range holds.OnSource {
		if isArriving(lost) {
			warn(lost, kube.Source, "it was arriving here: see `"+s.adviser.StatusOnSource(lost.Mover.Move)+"`")
		} else {
			warn(lost, kube.Source, s.adviser.NextByName(lost.Mover.Move))
		}
	}
	for _, lost := range holds.OnTarget {
		if isArriving(lost) {
			warn(lost, kube.Target, s.adviser.NextByName(lost.Mover.Move))
		}
	}
	return err
}
