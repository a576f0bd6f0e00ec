package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/steps/awaitcluster"
	"github.com/capi-pivot/capi-pivot/steps/awaitproviders"
	"github.com/capi-pivot/capi-pivot/steps/backup"
	"github.com/capi-pivot/capi-pivot/steps/checkbackup"
	copystep "github.com/capi-pivot/capi-pivot/steps/copy"
	"github.com/capi-pivot/capi-pivot/steps/patchfields"
	"github.com/capi-pivot/capi-pivot/steps/pause"
	"github.com/capi-pivot/capi-pivot/steps/preflight"
	"github.com/capi-pivot/capi-pivot/steps/rebase"
	"github.com/capi-pivot/capi-pivot/steps/release"
	"github.com/capi-pivot/capi-pivot/steps/reown"
	"github.com/capi-pivot/capi-pivot/steps/restore"
	"github.com/capi-pivot/capi-pivot/steps/rollback"
	"github.com/capi-pivot/capi-pivot/steps/status"
	"github.com/capi-pivot/capi-pivot/steps/submit"
	"github.com/capi-pivot/capi-pivot/steps/unpause"
	"github.com/capi-pivot/capi-pivot/steps/verify"
	"github.com/capi-pivot/capi-pivot/steps/waves"
)

// version is set when the image is built. Any other build takes its module's.
var version string

var (
	preflightStep   = move.Step{Name: "preflight", Run: preflight.Run}
	pauseStep       = move.Step{Name: "pause", Run: pause.Run}
	copyStep        = move.Step{Name: "copy", Run: copystep.Run}
	reownStep       = move.Step{Name: "reown", Run: reown.Run}
	patchFieldsStep = move.Step{Name: "patch-fields", Run: patchfields.Run}
	verifyStep      = move.Step{Name: "verify", Run: verify.Run}
	releaseStep     = move.Step{Name: "release", Run: release.Run}
	unpauseStep     = move.Step{Name: "unpause", Run: unpause.Run}
	backupStep      = move.Step{Name: "backup", Run: backup.Run}
	restoreStep     = move.Step{Name: "restore", Run: restore.Run}
	rollbackStep    = move.Step{Name: "rollback", Run: rollback.Run}

	inBatches = waves.Steps{Check: alone(preflightStep), Move: wholeMove, Undo: alone(rollbackStep)}
)

// command is one subcommand that works on clusters.
type command struct {
	name, group, summary, example string
	run                           func(context.Context, *move.Move) error
}

func stepCommand(step move.Step, group, summary, example string) command {
	return command{step.Name, group, summary, example, alone(step)}
}

func commands() []command {
	const flags = " -n fleet --to-kubeconfig target.yaml"
	step := func(step move.Step, summary string) command {
		return stepCommand(step, "steps", summary, "pivot "+step.Name+flags)
	}
	return []command{
		{"move", "moves", "Run all eight steps, or resume them", "pivot move" + flags + " --dry-run\npivot move" + flags + " --cluster edge-1\n" +
			"pivot move" + flags + " --batch 5 --skip-unready --not-after 05:00", moveOrWave},
		{"plan", "moves", "Show the batches that a wave would move", "pivot plan -n fleet --batch 5 --skip-unready", inBatches.Plan},
		{rollbackStep.Name, "moves", "Undo a move that has not been committed, or a wave's open batches", "pivot rollback" + flags, inBatches.Rollback},
		{"status", "moves", "Show each move, its phase, and what to run next", "pivot status --fail-if-paused-over 30m", status.Run},
		stepCommand(move.Step{Name: "rebase", Run: rebase.Run}, "moves", "Change Clusters' class and variables in place",
			"pivot rebase -n fleet --class-map standard=standard-v2 --conversion v2.yaml --dry-run"),
		stepCommand(backupStep, "backups", "Write the selected objects to a file or a folder",
			"pivot backup -n fleet --to-file fleet.tar.gz.age --recipient age1...\npivot backup -n fleet --to-directory backups/"),
		{"restore", "backups", "Restore a backup, and leave its Clusters paused until unpause", "pivot restore --from-file fleet.tar.gz.age --identity key.txt --to-kubeconfig target.yaml", restorePaused},
		{"check-backup", "backups", "Check a backup, without any cluster", "pivot check-backup --from-file fleet.tar.gz.age --identity key.txt", checkbackup.Run},
		step(preflightStep, "Select the objects and check them against the target"),
		step(pauseStep, "Open the record, and pause the Clusters on the source"),
		step(copyStep, "Create paused copies on the target"),
		step(reownStep, "Set the copies' remaining owner references"),
		step(patchFieldsStep, "Put the copies' managedFields back"),
		step(verifyStep, "Compare both sides afresh"),
		step(releaseStep, "Verify once more, commit, and delete the originals"),
		step(unpauseStep, "Wake the Clusters on the target"),
		stepCommand(move.Step{Name: "await-cluster", Run: awaitcluster.Run}, "engines",
			"Wait until the new Cluster is provisioned and answers", "pivot await-cluster -n fleet --to-cluster hub --kubeconfig-file hub.yaml"),
		stepCommand(move.Step{Name: "await-providers", Run: awaitproviders.Run}, "engines",
			"Wait until the target has the providers that the move needs", "pivot await-providers -n fleet --to-cluster hub"),
		{"move-part", "engines", "Move one part of a wave's stored plan", "pivot move-part" + flags + " --part first", inBatches.MovePart},
		{"end-wave", "engines", "Undo the batches that a run has left open, and report on its wave", "pivot end-wave" + flags, inBatches.End},
		{"submit", "engines", "Start a Tekton PipelineRun and wait for it, as the scheduled CronJob does", "PIVOT_MANIFEST=$(cat run.yaml) pivot submit", submit.Run},
	}
}

// execute runs a command line and returns its exit code.
func execute(ctx context.Context, stop context.CancelCauseFunc, args []string) (code int) {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: "pivot", Short: "Move Cluster API objects between management clusters, exactly and resumably",
		Long:          "Move Cluster API objects between management clusters, exactly and resumably.\n\nEvery flag has a variable: --to-kubeconfig is PIVOT_TO_KUBECONFIG.",
		SilenceErrors: true, SilenceUsage: true,
	}
	root.AddGroup(&cobra.Group{ID: "moves", Title: "Moves:"}, &cobra.Group{ID: "backups", Title: "Backups:"},
		&cobra.Group{ID: "steps", Title: "The steps of a move, in order:"},
		&cobra.Group{ID: "engines", Title: "For the templates:"})
	for _, one := range commands() {
		sub := &cobra.Command{
			Use: one.name, GroupID: one.group, Short: one.summary, Example: "  " + strings.ReplaceAll(one.example, "\n", "\n  "), Args: cobra.NoArgs,
			Run: func(cmd *cobra.Command, _ []string) { code = runCommand(ctx, stop, one, cmd.Flags()) },
		}
		config.AddFlags(sub.Flags(), one.name)
		for flag, values := range config.Choices {
			// It fails only for a flag that this command lacks.
			_ = sub.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
		}
		root.AddCommand(sub)
	}
	root.AddCommand(&cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			fmt.Printf("pivot %s (record format %d)\n", currentVersion(), record.Format)
		},
	})
	root.SetArgs(args)
	if failed, err := root.ExecuteC(); err != nil {
		fmt.Fprintf(os.Stderr, "pivot: %s; see `%s --help`\n", strings.Join(strings.Fields(err.Error()), " "), failed.CommandPath())
		return fault.CodeUsage
	}
	return code
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
