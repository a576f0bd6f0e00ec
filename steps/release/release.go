// Package release verifies once more, commits, deletes the originals, and lifts the pauses from what stays.
//
// It expects a pass. An original that has changed since is copied again; a copy that has been tampered with
// stops it before the commit. It leaves the source without the moved objects, and the copies still paused.
package release

import (
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/replicate"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/wake"
	"github.com/capi-pivot/capi-pivot/internal/write/backups"
	"github.com/capi-pivot/capi-pivot/internal/write/handover"
)

// Step is the command release.
var Step = flow.Step{
	Name: "release", Group: flow.Phases, Summary: "Verify once more, commit, and delete the originals",
	Shows: flow.OfMove, Flags: []string{"allow", "ignore-field", "approved", "backup", "recipient", "keep"},
	Needs: plan.Verified, Until: plan.Released, Records: plan.Release,
	Wire: func(p flow.Parts) flow.Work {
		backups := backups.Writer{Request: p.Request, Attempt: p.Attempt, Source: p.Source, Out: p.Out}
		return step{
			gate: p.Gate, attempt: p.Attempt, source: p.Endpoints.Source, journal: p.Journal, waker: p.Waker, gitOps: p.GitOps, fences: p.Fences,
			committer: committer{p.Request, p.Checker, p.Verifier, backups, p.GitOps, p.Journal},
			originals: &originals{
				attempt: p.Attempt, source: p.Endpoints.Source, snapshots: p.Snapshots, reader: p.Reader, verifier: p.Verifier, copier: p.Copier,
				deleter: p.Deleter, guard: p.Guard, journal: p.Journal, adviser: p.Adviser, out: p.Out, wait: p.Request.Options.Wait,
			},
		}.run
	},
}

type step struct {
	gate      flow.Gate
	attempt   *attempt.Attempt
	source    *kube.Cluster
	journal   *journal.Journal
	waker     *wake.Waker
	gitOps    *handover.GitOps
	fences    *handover.Fences
	committer committer
	originals *originals
}

func (s step) run(ctx context.Context) error {
	if err := s.reopen(ctx); err != nil {
		return err
	}
	proceed, err := s.gate.Begin(ctx)
	if !proceed {
		return err
	}
	var proven *snapshot.Snapshot
	if s.attempt.Committed() {
		err = s.journal.Save(ctx) // A run that died between the commit's writes must not delete before all are made.
	} else {
		proven, err = s.committer.commit(ctx)
	}
	if err != nil {
		return err
	}
	if err := s.fences.CloseSource(ctx); err != nil {
		return err
	}
	last, err := s.originals.deleteAll(ctx, proven)
	if err != nil {
		return err
	}
	var staying []snapshot.Found
	for key, item := range last.Plan.Items {
		if item.Fate != object.Moved || !s.attempt.IsExclusive(key) { // A moved host that stays would be a second driver.
			staying = append(staying, snapshot.Found{Object: item.Object, Entry: s.attempt.Record.Entries[key]})
		}
	}
	if err := s.waker.Lift(ctx, s.source, staying); err != nil {
		return err
	}
	s.gitOps.NoteStaying(last)
	s.gitOps.Report(s.attempt.Record)
	return s.gate.Finish(ctx)
}

// reopen sets a released move back if the source has its originals again, as it does after a restore of its etcd.
func (s step) reopen(ctx context.Context) error {
	if !s.attempt.IsIn(plan.Released) {
		return nil
	}
	exclusive := s.attempt.Entries(func(entry *record.Entry) bool { return s.attempt.IsExclusive(entry.Key) })
	found, err := s.source.Find(ctx, attempt.Keys(exclusive))
	isBack := func(entry *record.Entry) bool {
		return found[entry.Key] != nil && found[entry.Key].Meta.UID == entry.UID
	}
	if err != nil || !slices.ContainsFunc(exclusive, isBack) {
		return err
	}
	if _, err := s.gate.BeginBetween(ctx, plan.Released, plan.Done); err != nil || !s.attempt.IsIn(plan.Released) {
		return err
	}
	return s.journal.Apply(ctx, plan.Reopen)
}

type committer struct {
	request  *request.Request
	checker  *admit.Checker
	verifier *replicate.Verifier
	backups  backups.Writer
	gitOps   *handover.GitOps
	journal  *journal.Journal
}

// commit returns the snapshot that the commit rests on.
func (c committer) commit(ctx context.Context) (*snapshot.Snapshot, error) {
	if err := c.request.RequireApproval(); err != nil {
		return nil, err
	}
	requireDeletable := c.checker.BeforeCommit(ctx)
	proven, err := c.verifier.Prove(ctx, fault.CodeTemporary)
	if err != nil {
		return nil, err
	}
	if err := requireDeletable(proven); err != nil {
		return nil, err
	}
	if c.request.Options.Backup != "" {
		written, err := c.backups.Write(ctx, proven)
		if err != nil {
			return nil, err
		}
		if _, err := c.backups.Prune(ctx, written); err != nil { // No reason to undo a move.
			c.backups.Out.Warn(err.Error())
		}
	}
	if err := c.gitOps.Keep(ctx, proven); err != nil {
		return nil, err
	}
	return proven, c.journal.Commit(ctx)
}
