// Package admit runs the rules at the points of a move where they apply, and waits until the Clusters are ready.
package admit

import (
	"context"
	"errors"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/check/approval"
	"github.com/capi-pivot/capi-pivot/internal/check/breakage"
	"github.com/capi-pivot/capi-pivot/internal/check/rules"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// ErrOvertaken says that another process changed the record during the check, which explains its findings.
var ErrOvertaken = errors.New("another process is working on the move")

// Checker checks one move.
type Checker struct {
	Request       *request.Request
	Attempt       *attempt.Attempt
	Source        source.Source
	Endpoints     *endpoint.Endpoints
	Snapshots     *snapshot.Cache
	Reader        *snapshot.Reader
	Outcomes      *snapshot.Outcomes
	Directory     *journal.Directory
	Loader        *journal.Loader
	Out           *report.Observer
	Rules         rules.Rules
	TargetDryRuns *rules.TargetDryRuns
	SourceDryRuns *rules.SourceDryRuns
	Plan          approval.Binding
	Scanner       *breakage.Scanner

	// admitted is the attempt's generation when the rules last admitted it, or nil.
	admitted *int
	// accepted is what --allow has covered in the last run of the rules.
	accepted plan.Risks
	// warnings are those of the last poll.
	warnings map[string]bool
	// hasAskedTarget says that the target has been found fit for a standby.
	hasAskedTarget bool
}

// Admitted reports whether Admit has passed in this process, and nothing has changed the record since.
func (c *Checker) Admitted() bool { return c.admitted != nil && *c.admitted == c.Attempt.Generation }

// RequireSelection fails unless the options say what to move, and the source has that namespace.
func (c *Checker) RequireSelection(ctx context.Context) error {
	if err := c.Request.RequireSelection(c.Attempt.Record); err != nil {
		return err
	}
	return c.Source.RequireNamespace(ctx, c.Attempt.Selection.Namespace)
}

// ReachTarget connects to the target, and refuses one that is the source: every other finding would follow from that.
func (c *Checker) ReachTarget(ctx context.Context) error {
	if err := c.Loader.ConnectTarget(ctx); err != nil {
		return err
	}
	return c.RequireTarget()
}

// RequireTarget refuses a target that is the source, or is not that of the approved plan.
func (c *Checker) RequireTarget() error {
	if approved, target := c.Plan.Approved, c.Endpoints.Target; approved != nil && target != nil {
		if err := approval.Refusal(approval.CompareSide(kube.Target, approved.Target, *endpoint.Describe(target))); err != nil {
			return err
		}
	}
	return c.Endpoints.RequireTwoClusters()
}

// Admit waits until the selected Clusters are ready, and refuses the move if any rule does.
// A dry run does not wait, and needs no target.
func (c *Checker) Admit(ctx context.Context) error {
	options := c.Request.Options
	if err := c.RequireSelection(ctx); err != nil {
		return err
	}
	noteBreaks := c.beginScan(ctx)
	if c.Request.HasTarget(c.Attempt.Selection) || !options.DryRun {
		if err := c.ReachTarget(ctx); err != nil {
			return err
		}
	}
	isFirst := true
	return kube.Await(ctx, options.Wait, "the Clusters to be ready", func(wait *kube.Waiter) ([]fault.Problem, error) {
		s, problems, pending, err := c.poll(ctx, isFirst)
		isFirst = false
		if err == nil && s != nil {
			is := extent{isWhole: c.Request.Wave == "", isReady: len(pending) == 0}
			err = c.bind(ctx, s, is, noteBreaks(breakage.Of(s.Plan)))
		}
		switch {
		case fault.Code(err) == fault.CodeRefused && len(problems) > 0:
			return nil, fault.Refuse(slices.Concat(fault.Problems(err), problems, pending)...)
		case err != nil:
			return nil, err
		case len(problems) > 0:
			return nil, fault.Refuse(slices.Concat(problems, pending)...)
		case options.DryRun:
			c.narrow(ofUnits...)
			for _, problem := range pending {
				c.Out.Warn("a move would wait for " + problem.Object + ": " + problem.Cause)
			}
			return nil, nil
		case len(pending) > 0:
			c.waitFor(wait, s, pending[0])
			return pending, nil
		}
		c.narrow(ofUnits...)
		c.admitted = new(c.Attempt.Generation)
		c.Snapshots.NoteFree(c.TargetDryRuns.Passed())
		return nil, nil
	})
}

// AwaitReady brings staged copies up to date until a reading after that finds the Clusters ready. They have been running since they were admitted.
func (c *Checker) AwaitReady(ctx context.Context, stage func() error) error {
	return kube.Await(ctx, c.Request.Options.Wait, "the Clusters to be ready", func(wait *kube.Waiter) ([]fault.Problem, error) {
		if err := stage(); err != nil || c.Attempt.CopiesStandIn() {
			return nil, err
		}
		c.Snapshots.Invalidate()
		s, err := c.Snapshots.Selected(ctx)
		if err != nil {
			return nil, err
		}
		pending := rules.Unready(c.input(s))
		if len(pending) > 0 {
			c.waitFor(wait, s, pending[0])
			c.Snapshots.Invalidate()
		}
		return pending, nil
	})
}

func (c *Checker) waitFor(wait *kube.Waiter, s *snapshot.Snapshot, pending fault.Problem) {
	c.Out.Doing("waiting for "+pending.Object+": "+pending.Cause, 0)
	if at := slices.IndexFunc(s.Items(), func(item *selection.Item) bool { return item.Key().String() == pending.Object }); at >= 0 {
		wait.On(c.Endpoints.Source, s.Items()[at].Object)
	}
}

// poll checks once. While it waits for the Clusters, it asks the target only when they have become ready.
func (c *Checker) poll(ctx context.Context, isFirst bool) (s *snapshot.Snapshot, problems, pending []fault.Problem, err error) {
	c.warnings = nil
	if !isFirst {
		c.Snapshots.Invalidate()
	}
	s, problems, err = c.checkWhatIsNeeded(ctx, isFirst)
	pending = rules.Unready(c.input(s))
	if err == nil && !isFirst && len(problems)+len(pending) == 0 {
		s, problems, err = c.checkWhatIsNeeded(ctx, true)
	}
	if err != nil || len(problems)+len(pending) == 0 || c.Loader.Locked() {
		return s, problems, pending, err
	}
	changed, err := c.Loader.Reload(ctx)
	if changed && err == nil {
		err = ErrOvertaken
	}
	return s, problems, pending, err
}

func (c *Checker) check(ctx context.Context, withTarget bool) (*snapshot.Snapshot, []fault.Problem, error) {
	s, err := c.Snapshots.Selected(ctx)
	if err == nil {
		s.ListIn(c.Attempt)
	}
	table := c.Rules.In(rules.OfSource)
	if err == nil && withTarget && c.Endpoints.Target != nil {
		var paired *snapshot.Snapshot
		if paired, err = c.Snapshots.Paired(ctx); err == nil {
			paired.ListIn(c.Attempt)
			s, table = paired, c.Rules
		}
	}
	if fault.IsForbidden(err) {
		return s, c.afterDeniedRead(ctx, s, err), nil
	} else if err != nil {
		return nil, nil, err
	}
	problems, err := c.run(ctx, table, s)
	return s, problems, err
}

// afterDeniedRead reports all that can still be found out. s is nil if the source could not be read.
func (c *Checker) afterDeniedRead(ctx context.Context, s *snapshot.Snapshot, denial error) []fault.Problem {
	var problems []fault.Problem
	if c.Endpoints.Target != nil {
		problems, _ = c.run(ctx, c.Rules.Named(rules.Permission), s) // The denial itself is reported if this finds nothing.
	}
	if len(problems) == 0 {
		problems = []fault.Problem{rules.Denied(denial)}
	}
	if s != nil {
		others, _ := c.run(ctx, c.Rules.In(rules.OfSource), s) // The denial is the error that matters.
		problems = append(problems, others...)
	}
	return problems
}

func (c *Checker) run(ctx context.Context, table rules.Rules, s *snapshot.Snapshot) ([]fault.Problem, error) {
	result, err := table.Run(ctx, c.input(s))
	c.warn(result.Warnings...)
	c.accepted = result.Accepted
	return result.Problems, err
}

func (c *Checker) input(s *snapshot.Snapshot) rules.Input {
	a := c.Attempt
	in := rules.Input{
		Snapshot: s, Selection: a.Selection, Mover: a.Mover(), Open: a.IsOpen() || (a.IsStanding() && (c.Request.Stages || c.Loader.Locked())), InWave: c.Request.Wave != "",
		Staged: a.IsIn(plan.Staged), SourceKinds: c.Source.Kinds(), TargetKinds: c.Endpoints.TargetKinds(),
	}
	in.Finished = a.IsIn(plan.Done) && a.Record.Selection.SameMove(a.Selection) && (len(a.Selection.IncludeObjects) > 0 || a.Selection.WithNamespace)
	if in.Open {
		in.ListedKinds = a.ListedKinds()
	}
	return in
}

// ofUnits are the rules' risks that are accepted unit by unit.
var ofUnits = []string{config.AllowGitOps, config.AllowRollout, config.AllowOtherCredentials, config.AllowDeniedDelete, config.AllowUnready}

// HasOpenRisks reports whether a risk is accepted without an object, and no check has yet said what that covers.
func (c *Checker) HasOpenRisks() bool {
	return slices.ContainsFunc(ofUnits, func(risk string) bool {
		_, isNarrowed := c.Attempt.Selection.Covered[risk]
		return !isNarrowed && slices.Contains(c.Attempt.Selection.Allow, risk)
	})
}

// narrow keeps each of these risks, where it was accepted without an object, to the units that the rules have just found it for.
func (c *Checker) narrow(risks ...string) {
	for _, risk := range risks {
		c.Attempt.Selection.Narrow(risk, c.accepted[risk].UnsortedList())
	}
	c.Request.Covered = c.Attempt.Selection.Covered
}
