package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/report/document"
	"github.com/capi-pivot/capi-pivot/internal/side/engine"
)

// invocation is one command line.
type invocation struct {
	all     flow.Steps
	step    flow.Step
	flags   *pflag.FlagSet
	version string
	files   *resultFiles
}

// run runs one command, prints its report, and returns its exit code.
func run(ctx context.Context, in invocation) int {
	for retries := 0; ; retries++ {
		result, options := in.try(ctx, retries)
		if result.ExitCode != fault.CodeTemporary || retries >= options.RetryLimit || ctx.Err() != nil {
			publish(result, options)
			in.files.write(result)
			return result.ExitCode
		}
		fmt.Fprintln(os.Stderr, "pivot:", document.Printable(result.Message))
	}
}

// try shares nothing with an earlier try, so that it is the same as a new process.
func (in invocation) try(ctx context.Context, retries int) (*report.Report, *config.Config) {
	options, err := in.load(ctx)
	options.Program, options.RetryCount = program(), retries
	progress := &report.Progress{Out: os.Stderr, Terminal: term.IsTerminal(int(os.Stderr.Fd())), File: options.ProgressFile}
	result, _ := in.all.Run(ctx, in.step, flow.Call{Options: options, Invalid: err, Version: in.version, Progress: progress, Log: newLogger(progress, options.V)})
	return result, options
}

// load reads the options. Argo hands a step all of its run's parameters, and on Tekton the step has to fetch them.
func (in invocation) load(ctx context.Context) (*config.Config, error) {
	passesOver := func(option config.Option) bool { return in.all.PassesOver(in.step, option) }
	options, err := config.LoadInRun(ctx, in.flags, os.Getenv, passesOver)
	if in.files.belongTo(in.step.Name, options); options.PipelineRun+options.TaskRun == "" || options.Declared != "" {
		return options, err
	}
	tekton, err := engine.Connect(options, slog.New(slog.DiscardHandler), "a step of a run")
	if err != nil {
		return options, err
	}
	parameters, isAlone, err := tekton.Undeclared(ctx)
	if err != nil {
		return options, err
	}
	read := map[string]string{config.VariableOf("parameters"): parameters, config.VariableOf("alone"): strconv.FormatBool(isAlone)}
	return config.LoadInRun(ctx, in.flags, func(name string) string { return cmp.Or(read[name], os.Getenv(name)) }, passesOver)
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
}
