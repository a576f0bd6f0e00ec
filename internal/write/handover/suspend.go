// Package handover deals with whatever would bring a moved Cluster back: it suspends and resumes the source's GitOps tools,
// lists moved Clusters for the fence, and reports what has to change in Git.
package handover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/gitops"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// GitOps acts on the source's tools for one move.
type GitOps struct {
	Options *config.Config
	Attempt *attempt.Attempt
	Source  *kube.Cluster
	Adviser *advice.Adviser
	Out     *report.Observer
}

func (g *GitOps) track(ctx context.Context, s *snapshot.Snapshot) ([]*gitops.Tracked, error) {
	tools, err := gitops.Read(ctx, g.Source)
	if err != nil {
		return nil, err
	}
	return tools.Track(s.Plan, s.Survey.Objects, s.Scope.Fixed), nil
}

func (g *GitOps) amend(ctx context.Context, tool *object.Object, edit func(*object.Object) *object.Object) (*object.Object, error) {
	return g.Source.Amend(ctx, tool, gitops.Manager, func(current *object.Object) (*object.Object, error) { return edit(current), nil })
}

// Suspend suspends whatever applies an object that would be deleted, and waits until it has stopped.
// What cannot be suspended is left to the rules.
func (g *GitOps) Suspend(ctx context.Context, s *snapshot.Snapshot) error {
	return kube.Await(ctx, g.Options.Wait, "the GitOps tools to stop", func(wait *kube.Waiter) (pending []fault.Problem, err error) {
		const maxRounds = 10
		for range maxRounds {
			all, err := g.track(ctx, s)
			if err != nil {
				return nil, err
			}
			all = slices.DeleteFunc(all, func(tracked *gitops.Tracked) bool { return len(tracked.Leaving) == 0 })
			var wrote bool
			if pending, wrote, err = g.suspendNext(ctx, all, wait); !wrote || err != nil {
				return pending, err
			}
		}
		return pending, nil
	})
}

// suspendNext suspends one more link of each tracker, and returns all that has yet to stop.
func (g *GitOps) suspendNext(ctx context.Context, all []*gitops.Tracked, wait *kube.Waiter) (pending []fault.Problem, wrote bool, _ error) {
	for _, tracked := range all {
		next := nextToSuspend(tracked.Links)
		for i, link := range tracked.Links {
			if link.Tool == nil || (link.CanSuspend() && i != next) || (link.State == gitops.Stopped && !gitops.SuspendedByPivot(link.Tool)) {
				continue
			}
			_, err := g.amend(ctx, link.Tool, func(tool *object.Object) *object.Object { return gitops.Suspended(tool, g.Attempt.Record.Attempt) })
			if err != nil && !errors.Is(err, kube.ErrGone) {
				return nil, false, err
			}
			wrote = wrote || i == next
			if i == next || link.State > gitops.Unproven {
				wait.On(g.Source, link.Tool)
				g.Out.Doing("waiting for "+link.Name+" to stop", 0)
				pending = append(pending, fault.Problem{Rule: config.AllowGitOps, Object: link.Name, Cause: link.Why, Remedy: "check that its controller runs"})
			}
		}
	}
	return pending, wrote, nil
}

// nextToSuspend takes a parent before its child if it is known to undo a suspension. Otherwise the child's may show that it does not.
func nextToSuspend(links []gitops.Link) int {
	next := -1
	for i, link := range links {
		if link.CanSuspend() && (next < 0 || link.State == gitops.Running) {
			next = i
		}
	}
	return next
}

// Keep comes just before the commit. It claims the suspensions that the move relies on, so that no other move's rollback lifts them,
// and notes in the record who applies each object.
func (g *GitOps) Keep(ctx context.Context, s *snapshot.Snapshot) error {
	all, err := g.track(ctx, s)
	current := g.Attempt.Record
	current.Trackers = nil
	for _, entry := range current.Entries {
		entry.TrackedBy = nil
	}
	for _, tracked := range all {
		noted := record.Tracker{Name: tracked.Name()}
		for i, link := range tracked.Links {
			if link.Tool == nil || !gitops.SuspendedByPivot(link.Tool) {
				continue
			}
			claimed, err := g.amend(ctx, link.Tool, func(tool *object.Object) *object.Object { return gitops.Claimed(tool, current.Attempt) })
			if err != nil {
				return err
			} else if !gitops.SuspendedByPivot(claimed) {
				tracked.Links[i].State = gitops.Running
			}
			noted.Resume = append(noted.Resume, gitops.ResumeArguments(claimed))
		}
		vouched := func(item *selection.Item) bool {
			return g.Attempt.Selection.Allows(config.AllowGitOps, item.Key(), item.Cluster)
		}
		for _, unit := range tracked.ByUnit() {
			if obstacles := unit.Obstacles(vouched(unit.Leaving[0])); len(obstacles) > 0 {
				return fault.Temporary("%s has just started again, so nothing was committed or deleted; stop it, and run the command again", obstacles[0].Name)
			}
		}
		current.Trackers = append(current.Trackers, noted)
		for _, item := range slices.Concat(tracked.Leaving, tracked.Staying) {
			entry := g.Attempt.Entry(item.Key())
			entry.TrackedBy = append(entry.TrackedBy, noted.Name)
			if !tracked.IsStopped() && !vouched(item) { // A shared object would only be put back.
				entry.MayLeave, item.MayLeave = false, false
			}
		}
	}
	return err
}

// Resume takes this move's claims off the tools, and resumes each that no other move relies on.
// If any Cluster stays paused it only says how, since the tool could wake that Cluster.
func (g *GitOps) Resume(ctx context.Context, anyStaysPaused bool) error {
	current := g.Attempt.Record
	if current.Backup {
		return nil
	}
	attempts := append([]string{current.Attempt}, current.Earlier...)
	tools, err := gitops.Read(ctx, g.Source)
	if len(tools.Unreadable) > 0 && current.Selection.SuspendGitOps {
		g.Out.Warn(fmt.Sprintf("the source does not list %s, so what this move has suspended may stay so", tools.Unreadable.UnsortedList()[0]))
	}
	for _, key := range object.SortedKeys(tools.Objects) {
		switch tool := tools.Objects[key]; {
		case !gitops.ClaimedBy(tool, attempts...):
		case anyStaysPaused && gitops.SuspendedByPivot(tool):
			g.Out.Warn(fmt.Sprintf("%s stays suspended; when it is safe, run `%s`", gitops.Describe(key), g.Adviser.Kubectl(true, gitops.ResumeArguments(tool)...)))
		default:
			resumed, resumeErr := g.amend(ctx, tool, func(tool *object.Object) *object.Object { return gitops.Resumed(tool, attempts...) })
			if resumeErr == nil && gitops.SuspendedByPivot(resumed) {
				g.Out.Warn(gitops.Describe(key) + " stays suspended, because another move relies on that")
			} else if !errors.Is(resumeErr, kube.ErrGone) {
				err = cmp.Or(err, resumeErr)
			}
		}
	}
	return err
}

// Report says what has to change in Git after a move that has been released.
func (g *GitOps) Report(released *record.Record) {
	for _, tracker := range released.Trackers {
		change := report.GitOps{Tracker: tracker.Name, ToNamespace: released.Selection.ToNamespace}
		for key, entry := range released.Entries {
			switch {
			case !slices.Contains(entry.TrackedBy, tracker.Name):
			case entry.Stays:
				change.Keep = append(change.Keep, key)
			default:
				change.Remove = append(change.Remove, key)
			}
		}
		for _, arguments := range tracker.Resume {
			change.Resume = append(change.Resume, g.Adviser.Kubectl(true, arguments...))
		}
		g.Out.Report.NoteGitOps(change)
	}
}
