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

const helpAll = "help-all"

// setHelp makes a command's help list the flags that most of its runs need, and --help-all every flag that a person may give.
func setHelp(command *cobra.Command, step flow.Step) {
	flags := command.Flags()
	for _, option := range config.Options() {
		if step.Takes(option) {
			flags.Lookup(option.Flag).Hidden = option.Wired && !step.IsMain(option)
		}
	}
	isLong := flags.Bool(helpAll, false, "List every flag of this command.")
	command.SetUsageFunc(func(command *cobra.Command) error {
		_, err := io.WriteString(command.OutOrStderr(), usage(step, flags, *isLong))
		return err
	})
}

func usage(step flow.Step, flags *pflag.FlagSet, isLong bool) string {
	examples := step.Examples
	if examples == nil {
		examples = []string{"pivot " + step.Name + " -n fleet --to-kubeconfig target.yaml"}
	}
	text := fmt.Sprintf("Usage:\n  pivot %s [flags]\n\nExamples:\n  %s\n", step.Name, strings.Join(examples, "\n  "))
	for _, group := range config.Groups {
		shown := pflag.NewFlagSet(string(group), pflag.ContinueOnError)
		shown.SortFlags = false
		for _, option := range config.Options() {
			if option.Group == group && (step.IsMain(option) || (isLong && step.Takes(option))) {
				shown.AddFlag(flags.Lookup(option.Flag))
			}
		}
		if shown.HasFlags() {
			text += fmt.Sprintf("\n%s:\n%s", group, shown.FlagUsagesWrapped(helpWidth))
		}
	}
	if !isLong {
		return text + "\n`pivot " + step.Name + " --" + helpAll + "` lists every flag.\n"
	}
	return text + "\nEvery flag has a variable, such as PIVOT_OUTPUT.\n"
}
