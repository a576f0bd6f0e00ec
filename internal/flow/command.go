package flow

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/check/breakage"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow/loop"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
	"github.com/capi-pivot/capi-pivot/internal/selection/yamlfile"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
	"github.com/capi-pivot/capi-pivot/internal/write/backups"
)

// Call is one command as the command line or another program makes it.
type Call struct {
	Options *config.Config
	// Invalid is what is wrong with the options, if anything. It is reported like any other failure.
	Invalid  error
	Version  string
	Progress *report.Progress
	Log      *slog.Logger
}

// Run runs one command from start to end. The report has the error too.
func (s Steps) Run(ctx context.Context, step Step, call Call) (*report.Report, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	now := func() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
	result, err := report.New(step.Name), call.Invalid
	result.StartedAt, result.Version = now(), call.Version
	if err == nil {
		result.Reason, result.Verbose = call.Options.Reason, call.Options.V > 0
		run := s.run
		if call.Options.Follow && step.Goal == plan.ToStage {
			run = s.runForGood
		}
		err = run(ctx, step, call.Options, Process{Out: &report.Observer{Report: result, Progress: call.Progress}, Log: call.Log, Stop: stop})
	}
	result.FinishedAt = now()
	result.Close(err)
	return result, err
}

func (s Steps) run(ctx context.Context, step Step, options *config.Config, process Process) (err error) {
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}()
	if at := slices.IndexFunc(s.All, func(other Step) bool { return other.Output == options.Output }); at >= 0 && step.Output != options.Output {
		return fault.Usage("--output %s is for the command %s; use text, json or markdown", options.Output, s.All[at].Name)
	}
	if len(options.MoreTargets) > 0 && !step.SeveralTargets {
		return fault.Usage("pivot %s has one target; give --to-kubeconfig and --to-kubeconfig-context once", step.Name)
	}
	if err := backOff(ctx, options.Retries(), process.Log); err != nil {
		return err
	}
	options.DryRun = options.DryRun || step.DryRun == OnlyDryRun
	if options.RunID == "" && slices.Contains(step.Shows, config.Waves) { // Tekton's retry must not give a wave new limits.
		options.RunID = options.TaskRun
	}
	// An exit handler must not depend on a saved plan, which may have been withdrawn.
	goesByRun := step.EndsRun && options.RunID != "" && options.Plan != ""
	if goesByRun {
		options.Plan, options.RequireSelection = "", false
	}
	r := &request.Request{Options: options, Mode: request.ModeOf(options), Undoing: step.Undoes, OnlyLooks: step.OnlyLooks, Stages: step.Goal == plan.ToStage && !options.DryRun}
	r.Run = cmp.Or(options.RunID, rand.Text())
	process.scanner = &breakage.Scanner{}
	stores := newStores(process)
	sides := newEndpoints(r, stores, process)
	defer func() { // A program that embeds the mover lives on.
		sides.Source.StopWatches()
		process.scanner.Stop()
	}()
	if process.plan, err = openPlan(ctx, step, sides); err != nil {
		return err
	}
	process.Out.Report.Plan = process.plan.Digest()
	if step.Opens == OpensNothing && (!options.DryRun || step.DryRun != NoDryRun) {
		return step.Command(Parts{Loop: &loop.Loop{Request: r, Endpoints: sides, Out: process.Out}, Log: process.Log})(ctx)
	}
	chosen, err := s.choose(step, r, process.Out.Report)
	if err != nil {
		return err
	}
	originals, err := openSource(ctx, step.Opens, sides, process)
	if err != nil {
		return err
	}
	if goesByRun {
		if err := nameByRun(ctx, sides); err != nil {
			return err
		}
	}
	if options.Plan == config.RunPlan {
		if process.plan.Approved, err = openRunPlan(ctx, sides); err != nil {
			return err
		}
		process.Out.Report.Plan = process.plan.Digest()
	}
	p := assemble(s, process, sides, stores, originals)
	defer Close(p)
	if err := requireApproved(process.plan.Approved, sides); err != nil {
		return err
	}
	if err := openMove(ctx, step, p); err != nil {
		return err
	}
	if err := requireApprovedRecord(process.plan.Approved, p); err != nil {
		return err
	}
	// A store that is away must not keep an open move from being finished or undone.
	if !p.Attempt.IsOpen() && (options.Backup == "" || slices.Contains(step.Flags, "backup")) {
		if err := backups.CheckPlace(ctx, options); err != nil {
			return err
		}
	}
	if chosen.Command != nil {
		err = chosen.Command(p)(ctx)
	} else {
		err = runStep(ctx, p, chosen)
	}
	if err != nil || process.plan.Draft == nil {
		return err
	}
	return savePlan(ctx, process.plan.Draft, p)
}

// runForGood begins anew, with new connections, whenever a side has been away. A server that is starting may give any answer,
// so once a standby has been followed no error ends it.
func (s Steps) runForGood(ctx context.Context, step Step, options *config.Config, process Process) error {
	for wasAway := false; ; wasAway = true {
		running, stop := context.WithCancelCause(ctx)
		process.Stop = stop
		err := s.run(running, step, options, process)
		stop(nil)
		switch {
		case ctx.Err() != nil:
			process.Out.Sayf("The standby is no longer followed, and stays as it is.")
			return nil
		case err == nil || (!wasAway && fault.Code(err) != fault.CodeTemporary):
			return err
		}
		process.Log.WarnContext(ctx, "the standby is falling behind", "cause", err)
		options.RetryCount = 1
	}
}

// backOff waits before a retry, for an engine that does not.
func backOff(ctx context.Context, retries int, log *slog.Logger) error {
	if retries <= 0 {
		return nil
	}
	wait := min(time.Second<<min(retries, 6), time.Minute)
	log.InfoContext(ctx, "trying again", "after", wait)
	return kube.Sleep(ctx, wait)
}

// choose returns the step that the options make of a command.
func (s Steps) choose(step Step, r *request.Request, result *report.Report) (Step, error) {
	options, isRestore := r.Options, r.Mode == request.Restore
	switch {
	case isRestore && options.InWaves():
		return step, fault.Usage("a restore does not run in batches; leave out the options of a wave")
	case isRestore && options.BeforeHook+options.AfterHook != "":
		return step, fault.Usage("a restore runs no hooks; leave out --before-hook and --after-hook")
	case isRestore && !step.OnRestore:
		return step, fault.Usage("pivot %s does not work on a restore; use restore, unpause or rollback", step.Name)
	case isRestore && (options.SourceLost || options.TargetLost):
		return step, fault.Usage("a restore has only its target, so no side of it can be called lost")
	case isRestore && options.WritesBackup():
		return step, fault.Usage("--name: a name that begins with %s is kept for restores; choose another", config.RestorePrefix)
	case r.Mode == request.Backup:
		return s.Named(backupStep), nil
	case !options.DryRun || step.DryRun == DryRunOwn || step.DryRun == OnlyDryRun:
		return step, nil
	case step.DryRun == NoDryRun || r.Mode == request.SourceLost:
		return step, fault.Usage("this command has no dry run; the command status shows where the move stands")
	case step.DryRun == DryRunOfWave || (options.InWaves() && slices.Contains(step.Shows, config.Waves)):
		result.DryRun = true
		return step, nil
	}
	result.DryRun = true
	check := s.Named(preflightStep)
	if isRestore {
		check = s.Named(restoreStep)
	}
	check.Command = nil
	return check, nil
}

// openSource reads the files that the options name, names the move, and reaches its source.
func openSource(ctx context.Context, opens Opening, sides *endpoint.Endpoints, process Process) (originals source.Source, err error) {
	r := sides.Request
	if r.Conversion, err = readConversion(r.Options); err != nil {
		return nil, err
	}
	if r.Profiles, err = profile.Load(r.Options.Profile, r.Options.ProfileYAML); err != nil {
		return nil, err
	}
	if approved := process.plan.Approved; approved != nil {
		r.FollowFiles(approved.Selection)
	}
	if _, err := archive.ParseRecipients(r.Options.Recipient); err != nil {
		return nil, err
	}
	if r.DefaultNamespace, err = sides.LoadKubeconfigs(ctx); err != nil {
		return nil, err
	}
	originals = source.Absent{TargetKinds: sides.TargetKinds}
	if r.Options.ReadsBackup() {
		if originals, err = openBackup(ctx, r, process.Out); err != nil {
			return nil, err
		}
	}
	if opens != OpensSource {
		r.Name = r.MoveName()
		process.Out.Report.Move = r.Name
	}
	if !r.Mode.HasSource() {
		return originals, nil
	}
	if opens == OpensMove && r.Mode == request.Move {
		sides.BeginTarget(ctx)
	}
	err = sides.ConnectSource(ctx)
	return source.Live{Cluster: sides.Source}, err
}

// readConversion returns the conversion's text. The record keeps it, so that every step converts alike.
func readConversion(options *config.Config) (string, error) {
	name, content := "--conversion-yaml", options.ConversionYAML
	if options.Conversion != "" {
		read, err := os.ReadFile(options.Conversion)
		if err != nil {
			return "", fault.Usage("--conversion: %w; give the path of a conversion file", err)
		}
		if name, content = options.Conversion, yamlfile.Text(string(read)); content == "" {
			content = "\n" // An empty file must not count as no conversion.
		}
	}
	_, err := class.NewChange(options.ClassMap, name, content)
	return content, err
}

func openBackup(ctx context.Context, r *request.Request, out *report.Observer) (*source.Backup, error) {
	read, err := source.ReadBackup(ctx, r, out)
	if err != nil {
		return nil, err
	}
	backup := source.NewBackup(read)
	r.DefaultNamespace, r.Profiles = backup.ClustersNamespace(), read.Profiles.With(r.Profiles)
	if asked := r.Asked(); asked.ToNamespace != "" && asked.Namespace == "" {
		return nil, fault.Usage("--to-namespace: the backup has Clusters in several namespaces; name the one to rename with --namespace")
	}
	return backup, nil
}

// openMove loads the move's record, for a command that is about one.
func openMove(ctx context.Context, step Step, p Parts) error {
	if step.Opens == OpensSource {
		return nil
	}
	if err := p.Loader.Open(ctx, step.Opens == OpensMove && p.Request.Mode == request.Move); err != nil {
		return err
	}
	if backup, ok := p.Source.(*source.Backup); ok {
		return backup.Import(p.Endpoints.Target.Kinds, p.Out.Warn)
	}
	if step.WholeSelection && !p.Request.Options.InWaves() && p.Request.Mode.HasSource() && !p.Attempt.IsOpen() && p.Loader.SawBatch() {
		return p.Directory.RequireNoOpenBatch(ctx, p.Attempt.Move)
	}
	return nil
}
