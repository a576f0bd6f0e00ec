package flow

import (
	"context"
	"log/slog"

	"github.com/capi-pivot/capi-pivot/internal/check/approval"
	"github.com/capi-pivot/capi-pivot/internal/check/breakage"
	"github.com/capi-pivot/capi-pivot/internal/check/restored"
	"github.com/capi-pivot/capi-pivot/internal/check/rules"
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/flow/loop"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/journal/recovery"
	"github.com/capi-pivot/capi-pivot/internal/kube/admission"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/fence"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
	"github.com/capi-pivot/capi-pivot/internal/write"
	"github.com/capi-pivot/capi-pivot/internal/write/backups"
	"github.com/capi-pivot/capi-pivot/internal/write/deletion"
	"github.com/capi-pivot/capi-pivot/internal/write/handover"
)

// Parts are the components of one command, connected to each other. A step's work is a function of them.
type Parts struct {
	// Loop has all that reads and writes a move's objects.
	*loop.Loop
	Log       *slog.Logger
	Workload  *endpoint.Workload
	Source    source.Source
	Directory *journal.Directory

	steps Steps
	// goal is that of the step which is running.
	goal plan.Goal
}

// ConnectTarget reaches the target for a command that is about no one move, and so looks for no mirror.
func (p Parts) ConnectTarget(ctx context.Context) error {
	kubeconfig, err := p.Workload.TargetConfig(ctx)
	if err != nil {
		return err
	}
	return p.Endpoints.ConnectTarget(ctx, kubeconfig)
}

// Bind makes a Step's Wire or Command of a function.
func Bind(run func(context.Context, Parts) error) func(Parts) Work {
	return func(p Parts) Work {
		return func(ctx context.Context) error { return run(ctx, p) }
	}
}

// Process is what a command is given by whatever starts it.
type Process struct {
	Out *report.Observer
	Log *slog.Logger
	// Stop cancels the context that the command runs under.
	Stop func(error)

	// A wave shares these with its batches.
	plan    approval.Binding
	scanner *breakage.Scanner
}

func newStores(process Process) *journal.Stores {
	return &journal.Stores{Waiting: func(text string) { process.Out.Doing(text, 0) }}
}

func newEndpoints(r *request.Request, stores *journal.Stores, process Process) *endpoint.Endpoints {
	return &endpoint.Endpoints{Request: r, Log: process.Log, Warn: process.Out.Warn, MayWrite: stores.Check}
}

// assemble connects the components. It sends no request.
func assemble(steps Steps, process Process, sides *endpoint.Endpoints, stores *journal.Stores, originals source.Source) Parts {
	r, out := sides.Request, process.Out
	a := &attempt.Attempt{Move: r.Name, Selection: r.Asked()}
	p := Parts{Loop: &loop.Loop{Request: r, Attempt: a, Endpoints: sides, Out: out}, Log: process.Log, Source: originals, steps: steps}
	p.Adviser = &advice.Adviser{Request: r, Attempt: a, IsGivenTarget: sides.IsGivenTarget}
	p.Workload = &endpoint.Workload{Endpoints: sides, Attempt: a, Adviser: p.Adviser, RecordNamespace: r.Options.RecordNamespace}

	reader := &snapshot.Reader{Request: r, Source: originals, Endpoints: sides, Warn: out.Warn}
	p.Outcomes = &snapshot.Outcomes{Attempt: a}
	p.Snapshots = &snapshot.Cache{Reader: reader, Attempt: a, Outcomes: p.Outcomes}
	recoverer := &recovery.Recoverer{Request: r, Endpoints: sides, Source: originals, Reader: reader, Outcomes: p.Outcomes}
	p.Loader = &journal.Loader{
		Request: r, Attempt: a, Stores: stores, Endpoints: sides, Workload: p.Workload, Source: originals, Reader: reader, Recoverer: recoverer,
		Adviser: p.Adviser, Warn: out.Warn, Stop: process.Stop,
	}
	p.Fences = &handover.Fences{Attempt: a, Endpoints: sides, Finder: &fence.Finder{}}
	p.GitOps = &handover.GitOps{Options: r.Options, Attempt: a, Source: sides.Source, Adviser: p.Adviser, Out: out}
	p.Journal = &journal.Journal{
		Loader: p.Loader, Fences: p.Fences.Finder,
		Command: out.Report.Command, Version: out.Report.Version, Plan: process.plan.Digest(),
	}
	p.Directory = &journal.Directory{Endpoints: sides, Namespace: r.Options.RecordNamespace, Adviser: p.Adviser, Warn: out.Warn}

	mutators := &admission.Mutators{}
	onTarget, onSource := &rules.TargetDryRuns{Endpoints: sides, Mutators: mutators, Out: out}, &rules.SourceDryRuns{Endpoints: sides}
	table := rules.Table(rules.Servers{
		Originals: originals, Endpoints: sides, RecordNamespace: r.Options.RecordNamespace,
		Held: p.Directory.HeldProblem, Uncleared: p.Loader.Uncleared, TargetDryRuns: onTarget, SourceDryRuns: onSource,
		Fences: p.Fences.Finder, Kubectl: p.Adviser.Kubectl, Out: out,
		Strays: func(ctx context.Context, copies map[object.Key]*object.Object) (map[object.Key][]object.Key, error) {
			return reader.Strays(ctx, a, copies)
		},
	})
	p.Checker = &admit.Checker{
		Request: r, Attempt: a, Source: originals, Endpoints: sides, Snapshots: p.Snapshots, Loader: p.Loader, Out: out,
		Reader: reader, Outcomes: p.Outcomes, Rules: table, TargetDryRuns: onTarget, SourceDryRuns: onSource,
		Directory: p.Directory, Plan: process.plan, Scanner: process.scanner,
	}

	p.Reader, p.Recoverer, p.Mutators = reader, recoverer, mutators
	p.Restored = &restored.Checker{Attempt: a, Endpoints: sides, RecordNamespace: r.Options.RecordNamespace}
	p.Deleter = &deletion.Deleter{Attempt: a, Source: originals, Out: out}
	p.Pauser = &write.Pauser{Attempt: a, Source: sides.Source, Journal: p.Journal, Directory: p.Directory, Out: out}
	p.Copier = write.Copier{Attempt: a, Source: originals, Reader: reader, Deleter: p.Deleter, Out: out, Wait: r.Options.Wait}
	p.Waker = &write.Waker{Attempt: a, Adviser: p.Adviser, Out: out}
	p.Backups = backups.Writer{Request: r, Attempt: a, Source: originals, Out: out}
	return p
}
