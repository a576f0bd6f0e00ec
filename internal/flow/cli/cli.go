// Package cli makes a command line of the steps: their flags and help, the printed report, and the exit code.
package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

const about = "Move Cluster API objects between management clusters, exactly and resumably"

// Main runs a command line as the whole process, and returns its exit code.
func Main(all flow.Steps, built string, args []string) (code int) {
	klog.SetLogger(logr.Discard()) // client-go's own logs can quote request bodies.
	ctx, stop := context.WithCancelCause(context.Background())
	files := &resultFiles{}
	go stopOnSignal(stop, files)
	go keepMemoryLow()
	root := newRoot(all, built, func(step flow.Step, flags *pflag.FlagSet) {
		code = run(ctx, invocation{all, step, flags, versionOf(built), files})
	})
	root.SetArgs(args)
	if failed, err := root.ExecuteC(); err != nil {
		fmt.Fprintf(os.Stderr, "pivot: %s; see `%s --help`\n", strings.Join(strings.Fields(err.Error()), " "), failed.CommandPath())
		return fault.CodeUsage
	}
	return code
}

func newRoot(all flow.Steps, built string, start func(flow.Step, *pflag.FlagSet)) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: "pivot", Short: about, Long: about + ".\n\nEvery flag has a variable: --to-kubeconfig is PIVOT_TO_KUBECONFIG.",
		SilenceErrors: true, SilenceUsage: true, Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: program()},
	}
	for _, group := range []flow.Group{flow.Moves, flow.Backups, flow.Phases, flow.Engines} {
		root.AddGroup(&cobra.Group{ID: string(group), Title: string(group) + ":"})
	}
	for _, step := range all.All {
		sub := &cobra.Command{
			Use: step.Name, GroupID: string(step.Group), Short: step.Summary, Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, args []string) error {
				if wantsAll, _ := cmd.Flags().GetBool(helpAll); wantsAll {
					return cmd.Help()
				}
				for _, word := range args {
					if err := cmd.Flags().Set(step.Argument, word); err != nil {
						return err
					}
				}
				start(step, cmd.Flags())
				return nil
			},
		}
		if step.Argument != "" {
			sub.Args = cobra.MaximumNArgs(1)
		}
		config.AddFlags(sub.Flags(), step.Takes)
		setHelp(sub, step)
		for flag, values := range config.Choices {
			// It fails only for a flag that this command lacks.
			_ = sub.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
		}
		root.AddCommand(sub)
	}
	root.AddCommand(&cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			fmt.Printf("pivot %s (record format %d)\n", versionOf(built), record.Format)
		},
	})
	return root
}

func versionOf(built string) string {
	if info, ok := debug.ReadBuildInfo(); ok && built == "" {
		return info.Main.Version
	}
	return built
}

// program returns the words that a user typed. kubectl and clusterctl run a plugin under its file's name.
func program() string {
	if host, isPlugin := strings.CutSuffix(filepath.Base(os.Args[0]), "-pivot"); isPlugin && (host == "kubectl" || host == "clusterctl") {
		return host + " pivot"
	}
	return "pivot"
}
