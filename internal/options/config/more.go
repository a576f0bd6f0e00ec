package config

import (
	"io"
	"slices"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

const (
	optionsFlag     = "options"
	optionsVariable = variablePrefix + "OPTIONS"
)

// parseOptionsFlag reads the text of --options. No shell sees it. With an error it returns flags of which none is set.
func parseOptionsFlag(text string) (*pflag.FlagSet, error) {
	flags := allFlags()
	words, err := shellquote.Split(text)
	if err == nil {
		err = flags.Parse(words)
	}
	switch {
	case err != nil:
		return allFlags(), fault.Usage("options: %w; write flags as on a command line, such as --selector env=prod --suspend-gitops", err)
	case flags.NArg() > 0:
		return allFlags(), fault.Usage("options: %q is no flag; quote a value that has spaces, and write a switch as --strict=false", flags.Arg(0))
	}
	for _, option := range Options() {
		if why := option.refusalInOptions(); why != "" && flags.Changed(option.Flag) {
			return allFlags(), fault.Usage("options cannot have --%s: %s", option.Flag, why)
		}
	}
	return flags, nil
}

func allFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet(optionsFlag, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	AddFlags(flags, func(Option) bool { return true })
	return flags
}

// refusalInOptions says why --options may not have this flag, or is "".
// Such a flag would make something else of a run than one approved move.
func (o Option) refusalInOptions() string {
	is := func(flags ...string) bool { return slices.Contains(flags, o.Flag) }
	switch {
	case is("kubeconfig-secret", "to-kubeconfig-secret", "to-in-cluster", "conversion-yaml", "profile-yaml", "recipient", "keep"):
		return ""
	case o.Group == Waves:
		return "a wave is moved by the template capi-pivot-sweep"
	case o.Group == WritingBackups || o.Group == ReadingBackups:
		return "backups and restores have templates of their own; for a backup just before the commit, give --backup"
	case is("dry-run"):
		return "the run shows its plan first; ask for an approval, and do not give it"
	case is("rebase", "source-lost", "target-lost", "close", "no-rollback", "fail-if-paused-over", "max-age"):
		return "it belongs to another command; run that by itself"
	case o.Group == InPods || is("plan", "save-plan"):
		return "the template sets it; leave it out"
	}
	return ""
}
