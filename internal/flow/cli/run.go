package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

// run runs one command, prints its report, and returns its exit code.
func run(ctx context.Context, all flow.Steps, step flow.Step, flags *pflag.FlagSet, version string) int {
	for retries := 0; ; retries++ {
		result, options := try(ctx, all, step, flags, version, retries)
		if result.ExitCode != fault.CodeTemporary || retries >= options.RetryLimit || ctx.Err() != nil {
			publish(result, options)
			return result.ExitCode
		}
		fmt.Fprintln(os.Stderr, "pivot:", document.Printable(result.Message))
	}
}

// try shares nothing with an earlier try, so that it is the same as a new process.
func try(ctx context.Context, all flow.Steps, step flow.Step, flags *pflag.FlagSet, version string, retries int) (*report.Report, *config.Config) {
	options, err := config.Load(ctx, flags, os.Getenv)
	options.Program, options.RetryCount = program(), options.RetryCount+retries
	progress := &report.Progress{Out: os.Stderr, Terminal: term.IsTerminal(int(os.Stderr.Fd())), File: options.ProgressFile}
	result, _ := all.Run(ctx, step, flow.Call{Options: options, Invalid: err, Version: version, Progress: progress, Log: newLogger(progress, options.V)})
	return result, options
}

func newLogger(out *report.Progress, verbosity int) *slog.Logger {
	level := slog.LevelInfo
	if verbosity > 0 {
		level = slog.LevelDebug
	}
	return slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: level}))
}

func publish(result *report.Report, options *config.Config) {
	switch options.Output {
	case config.OutputJSON:
		fmt.Print(result.JSON())
	case config.OutputMarkdown:
		fmt.Print(result.Markdown())
	case config.OutputMermaid:
		fmt.Print(result.Mermaid())
	case config.OutputPatch:
		fmt.Print(result.Patches())
	case config.OutputYAML:
		fmt.Print(result.Manifests())
	case config.OutputPrometheus:
		fmt.Print(result.Prometheus())
	default:
		fmt.Print(result.Text())
	}
	if result.ExitCode != fault.CodeDone {
		fmt.Fprintln(os.Stderr, "pivot:", document.Printable(result.Message))
		if result.Next != "" && result.Wave == nil && !strings.Contains(result.Message, advice.WaysOn) {
			fmt.Fprintln(os.Stderr, document.OneLine(fmt.Sprintf("Move %s is %s: %s.", result.Move, result.Phase, result.Next)))
		}
	}
	if err := result.WriteResults(options.MessageFile, options.SummaryFile); err != nil {
		fmt.Fprintln(os.Stderr, "pivot: the step's results were not saved:", err)
	}
}
