// Package pivot moves Cluster API objects from one management cluster to another, for a program that has both as a [rest.Config].
// An installer uses it for its bootstrap pivot.
//
// [Plan], [Move] and [Rollback] are the commands `pivot move --dry-run`, `pivot move` and `pivot rollback`, on the same code and with the
// same records. So a move that a program has begun can be finished from a terminal, and the reverse.
//
// The package reads no PIVOT_ variable, prints nothing, and keeps nothing between calls. Calls may run side by side.
package pivot

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"runtime/debug"

	"k8s.io/client-go/rest"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/steps"
)

const module = "github.com/capi-pivot/capi-pivot"

// These are the report that `pivot -o json` prints, and its parts. Report.Text and Report.Markdown lay it out.
type (
	// Report is what a call did, with an Outcome for each object. It is there with an error too.
	Report = report.Report
	// Outcome is one object's fate, and the reason for it.
	Outcome = report.Outcome
	// Key identifies an object.
	Key = object.Key
	// Problem is one finding. docs/problems.md lists the codes that its Rule can have.
	Problem = fault.Problem
	// Progress is how far a step is.
	Progress = report.Update
)

// Plan checks a move against both sides, and changes nothing. With a nil target it checks the source alone.
func Plan(ctx context.Context, source, target *rest.Config, options Options) (*Report, error) {
	options.isPlan = true
	return run(ctx, "move", source, target, options)
}

// Move moves the selected Clusters, and returns once they are at rest on the target. If it gives up before its commit, it rolls back.
// If ctx ends or the process dies, the move stays open: the same call resumes it, and before the commit Rollback undoes it.
func Move(ctx context.Context, source, target *rest.Config, options Options) (*Report, error) {
	return run(ctx, "move", source, target, options)
}

// Rollback undoes the move that these options have opened, or the open batches of their wave. It is refused after the commit.
func Rollback(ctx context.Context, source, target *rest.Config, options Options) (*Report, error) {
	return run(ctx, "rollback", source, target, options)
}

func run(ctx context.Context, command string, source, target *rest.Config, options Options) (*Report, error) {
	// The caller's cause must not pass for ours: it may be another call's refusal, which says that nothing has changed.
	own, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	stopIfEnded := func() {
		if ctx.Err() != nil {
			cancel(ctx.Err())
		}
	}
	defer context.AfterFunc(ctx, stopIfEnded)()
	stopIfEnded()
	if notify := options.Progress; notify != nil { // A caller that cancels in its callback must not see another step begin.
		options.Progress = func(progress Progress) {
			notify(progress)
			stopIfEnded()
		}
	}
	step := steps.Steps.Named(command)
	loaded, err := options.load(own, step)
	if source == nil {
		err = fault.Usage("the source's rest.Config is nil; give the management cluster that has the Clusters")
	}
	loaded.Source = func() *rest.Config { return source }
	if target != nil {
		loaded.Target = func() *rest.Config { return target }
	}
	if target != nil && loaded.ToCluster != "" {
		err = fault.Usage("--to-cluster and a target's rest.Config exclude each other; leave one out")
	}
	result, err := steps.Steps.Run(own, step, flow.Call{
		Options: loaded, Invalid: err, Version: version(),
		Progress: &report.Progress{Out: io.Discard, Notify: options.Progress}, Log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)),
	})
	if err != nil {
		return result, &Error{Class: Class(result.ExitCode), Problems: result.Problems, Next: result.Next, cause: err}
	}
	return result, nil
}

// version is that of this module in the running program.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, one := range append(info.Deps, &info.Main) {
			if one.Path == module {
				return one.Version
			}
		}
	}
	return ""
}
