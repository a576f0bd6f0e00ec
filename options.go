package pivot

import (
	"context"
	"io"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/steps"
)

// Options say what to move, and how. Each is the flag of the same name, which docs/parameters.md describes. Give each call of one move the same.
type Options struct {
	// Namespace or AllNamespaces has to be set. Clusters or Selector narrow the selection.
	Namespace     string
	AllNamespaces bool
	Clusters      []string
	Selector      string

	ToNamespace   string
	WithNamespace bool
	// Include and Exclude name objects as Kind/name or Kind/namespace/name.
	Include, Exclude []string
	// Allow accepts risks, each as a Problem's remedy gives it.
	Allow []string
	// Batch moves a wave, with so many Clusters at a time.
	Batch int
	// Wait is how long any one wait lasts. Zero means ten minutes.
	Wait time.Duration

	Name, RecordNamespace, Reason string

	// Flags are any others of `pivot move` or `pivot rollback`, one word each, such as "--suspend-gitops" or "--class-map=old=new".
	// A call passes over those that only the other command takes.
	Flags []string

	// Progress is called for each change, one call at a time. The move waits for it.
	Progress func(Progress)
	// Log gets retries, and at the level Debug each request. It never gets a Secret's data.
	Log *slog.Logger

	isPlan bool
}

func (o Options) words() (words []string) {
	for flag, value := range map[string]string{
		"namespace": o.Namespace, "selector": o.Selector, "to-namespace": o.ToNamespace, "name": o.Name, "record-namespace": o.RecordNamespace, "reason": o.Reason,
	} {
		if value != "" {
			words = append(words, "--"+flag+"="+value)
		}
	}
	for flag, values := range map[string][]string{"cluster": o.Clusters, "include": o.Include, "exclude": o.Exclude, "allow": o.Allow} {
		for _, value := range values {
			words = append(words, "--"+flag+"="+value)
		}
	}
	for word, isSet := range map[string]bool{
		"--all-namespaces": o.AllNamespaces, "--with-namespace": o.WithNamespace, "--batch=" + strconv.Itoa(o.Batch): o.Batch != 0, "--wait=" + o.Wait.String(): o.Wait != 0,
	} {
		if isSet {
			words = append(words, word)
		}
	}
	return append(words, o.Flags...)
}

// load reads the options as the command line's are read. With an error it still returns a Config.
func (o Options) load(ctx context.Context, step flow.Step) (*config.Config, error) {
	all := pflag.NewFlagSet(step.Name, pflag.ContinueOnError)
	all.SetOutput(io.Discard)
	config.AddFlags(all, isOffered)
	if err := all.Parse(o.words()); err != nil {
		return &config.Config{}, fault.Usage("Options.Flags: %w", err)
	} else if all.NArg() > 0 {
		return &config.Config{}, fault.Usage("Options.Flags: %q is no flag; write each as --name=value", all.Arg(0))
	}
	if o.isPlan {
		if err := all.Set("dry-run", "true"); err != nil {
			return &config.Config{}, err
		}
	}
	taken := pflag.NewFlagSet(step.Name, pflag.ContinueOnError)
	for _, option := range config.Options() {
		if isOffered(option) && step.Takes(option) {
			taken.AddFlag(all.Lookup(option.Flag))
		}
	}
	loaded, err := config.Load(ctx, taken, func(string) string { return "" })
	switch {
	case err != nil:
	case loaded.Namespace+loaded.Plan == "" && !loaded.AllNamespaces:
		err = fault.Usage("nothing is selected; set Options.Namespace or Options.AllNamespaces")
	case o.Clusters != nil && len(o.Clusters) == 0: // A filter that has matched nothing must not move a whole namespace.
		err = fault.Usage("Options.Clusters is empty; name a Cluster, or leave it nil for all")
	}
	return loaded, err
}

// isOffered leaves out what a rest.Config replaces, what only a pod or a terminal needs, and backups and restores, which are no moves.
func isOffered(option config.Option) bool {
	switch option.Flag {
	case "to-cluster", "conversion-yaml", "profile-yaml", "recipient", "keep":
		return true
	case "output", "rebase":
		return false
	}
	isOfMove := steps.Steps.Named("move").Takes(option) || steps.Steps.Named("rollback").Takes(option)
	return isOfMove && !slices.Contains([]config.Group{config.Sides, config.InPods, config.WritingBackups, config.ReadingBackups}, option.Group)
}
