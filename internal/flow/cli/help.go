package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

// helpWidth is where the help wraps.
const helpWidth = 120

// hideOthers makes a command's help and completion offer only the flags that matter to its step.
func hideOthers(command *cobra.Command, step flow.Step) {
	flags := command.Flags()
	flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	for _, option := range step.Shown() {
		flags.Lookup(option.Flag).Hidden = false
	}
	command.SetUsageFunc(func(command *cobra.Command) error {
		_, err := io.WriteString(command.OutOrStderr(), usage(step, flags))
		return err
	})
}

func usage(step flow.Step, flags *pflag.FlagSet) string {
	examples := step.Examples
	if examples == nil {
		examples = []string{"pivot " + step.Name + " -n fleet --to-kubeconfig target.yaml"}
	}
	text := fmt.Sprintf("Usage:\n  pivot %s [flags]\n\nExamples:\n  %s\n", step.Name, strings.Join(examples, "\n  "))
	for _, group := range config.Groups {
		shown := pflag.NewFlagSet(string(group), pflag.ContinueOnError)
		shown.SortFlags = false
		for _, option := range step.Shown() {
			if option.Group == group {
				shown.AddFlag(flags.Lookup(option.Flag))
			}
		}
		if shown.HasFlags() {
			text += fmt.Sprintf("\n%s:\n%s", group, shown.FlagUsagesWrapped(helpWidth))
		}
	}
	return text + "\nEvery flag has a variable, such as PIVOT_OUTPUT. docs/parameters.md lists them all.\n"
}
