package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// runCommand wires one command, prints its report, and returns its exit code.
func runCommand(ctx context.Context, stop context.CancelCauseFunc, cmd command, flags *pflag.FlagSet) int {
	result := report.New(cmd.name)
	options, err := config.Load(ctx, flags, os.Getenv)
	if err == nil {
		progress := &report.Progress{Out: os.Stderr, Terminal: term.IsTerminal(int(os.Stderr.Fd())), File: options.ProgressFile}
		m := &move.Move{Config: options, Report: result, Progress: progress, Log: newLogger(progress, options.V), Stop: stop}
		if err = work(ctx, cmd, m); err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		m.Close()
	}
	result.Close(err)
	publish(result, options)
	return result.ExitCode
}

var (
	workOnRestores = []string{"move", "restore", "copy", "reown", "patch-fields", "verify", "unpause", "rollback"}
	workOnWaves    = []string{"plan", "move-part", "end-wave"}
	// Success in one of these is taken to mean that nothing of the selection is left paused, or will be.
	reportOnAWholeSelection = []string{"move", "preflight", "unpause"}
)

func alone(step move.Step) func(context.Context, *move.Move) error {
	return func(ctx context.Context, m *move.Move) error { return m.Do(ctx, step) }
}

func work(ctx context.Context, cmd command, m *move.Move) error {
	if retries := m.Config.Retries(); retries > 0 {
		backoff := min(time.Second<<min(retries, 6), time.Minute)
		m.Log.InfoContext(ctx, "trying again", "after", backoff)
		if err := kube.Sleep(ctx, backoff); err != nil {
			return err
		}
	}
	open, run, c := m.Open, cmd.run, m.Config
	m.Undoing = cmd.name == rollbackStep.Name
	switch {
	case cmd.name == "check-backup" || (cmd.name == "submit" && !c.DryRun):
		return run(ctx, m)
	case m.IsRestore() && c.InWaves():
		return fault.Usage("a restore does not run in batches; leave out the options of a wave")
	case m.IsRestore() && !slices.Contains(workOnRestores, cmd.name):
		return fault.Usage("pivot %s does not work on a restore; use restore, unpause or rollback", cmd.name)
	case m.IsRestore() && (c.SourceLost || c.TargetLost):
		return fault.Usage("a restore has only its target, so no side of it can be called lost")
	case cmd.name == "status" || cmd.name == "rebase":
		open = m.OpenSource
	case c.WritesBackup() || cmd.name == backupStep.Name:
		run = alone(backupStep)
	case c.InWaves() || slices.Contains(workOnWaves, cmd.name):
		m.Report.DryRun = c.DryRun
	case !c.DryRun:
	case cmd.group == "engines" || m.Undoing || c.SourceLost:
		return fault.Usage("this command has no dry run; the command status shows where the move stands")
	case m.IsRestore():
		m.Report.DryRun, run = true, alone(restoreStep)
	default:
		m.Report.DryRun, run = true, alone(preflightStep)
	}
	if cmd.name == "await-cluster" {
		open = m.OpenWithoutTarget
	}
	if err := open(ctx); err != nil {
		return err
	}
	if slices.Contains(reportOnAWholeSelection, cmd.name) && !c.InWaves() {
		if err := m.RequireNoOpenBatch(ctx); err != nil {
			return err
		}
	}
	return run(ctx, m)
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
	case config.OutputMermaid:
		fmt.Print(result.Mermaid())
	case config.OutputPatch:
		fmt.Print(result.Patches())
	default:
		fmt.Print(result.Text())
	}
	if result.ExitCode != fault.CodeDone {
		fmt.Fprintln(os.Stderr, "pivot:", result.Message)
		if result.Next != "" && result.Wave == nil && !strings.Contains(result.Message, move.WaysOn) {
			fmt.Fprintf(os.Stderr, "Move %s is %s: %s.\n", result.Move, result.Phase, result.Next)
		}
	}
	if err := result.WriteResults(options.MessageFile, options.SummaryFile); err != nil {
		fmt.Fprintln(os.Stderr, "pivot: the step's results were not saved:", err)
	}
}
