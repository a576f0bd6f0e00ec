// Package flow declares what a step is, and runs steps: one alone, or all of a move with the policy on rolling back.
//
// A package in steps/ declares one Step. Its work is a function of the command's Parts.
// `pivot move` gives every step the same Parts; on an engine each step is a process of its own, and
// the record is all that passes between them.
package flow

import (
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// Step is one command of the binary.
type Step struct {
	// Name is the command, Summary its line in the help, and Examples are command lines.
	Name, Summary string
	Examples      []string
	Group         Group
	// Argument is the flag that may also be given as the one word after the command.
	Argument string
	// Shows are the groups of flags that matter to it, and Flags single ones.
	Shows []config.Group
	Flags []string
	// Main are those that its short help has besides the common ones.
	Main []string
	// Follows names the step that begins its runs on an engine. That one has to take all of a run's options, and this one passes over its.
	Follows string

	// Goal is how far it takes a move.
	Goal plan.Goal

	Opens  Opening
	DryRun DryRun
	// OnRestore says that it also works on a restore.
	OnRestore bool
	// Undoes says that it is about the recorded attempt, even if that is closed.
	Undoes bool
	// EndsRun says that it is a run's exit handler.
	EndsRun bool
	// OnlyLooks says that it sends nothing but gets and lists.
	OnlyLooks bool
	// Output is a value of --output that it alone has, or "".
	Output string
	// SeveralTargets says that the target's kubeconfig and context may be given more than once.
	SeveralTargets bool
	// InPlace says that it changes the source, and has no target.
	InPlace bool
	// WholeSelection says that its success is taken to mean that nothing of the selection is left paused, or will be.
	WholeSelection bool

	// Wire returns the work that is shown and timed as a step.
	Wire func(Parts) Work
	// Command, if set, returns what the command does, in place of running that work alone.
	Command func(Parts) Work
}

// Work is a step or a command that has been wired.
type Work func(context.Context) error

// Group is a heading in the list of commands.
type Group string

// The groups, in the order in which they are listed.
const (
	Moves   Group = "Moves"
	Backups Group = "Backups"
	Phases  Group = "The steps of a move, in order"
	Engines Group = "For the templates"
)

// Opening is what has been reached and read when a command begins.
type Opening int

// The openings.
const (
	// OpensMove reaches both sides but a lost one, and loads the move's record and mirror.
	OpensMove Opening = iota
	// OpensRecord leaves out the target, for a command that waits for it to come up.
	OpensRecord
	// OpensSource only reaches the source, for a command that is about no one move.
	OpensSource
	// OpensNothing reads not even a kubeconfig.
	OpensNothing
)

// DryRun is what --dry-run makes of a command.
type DryRun int

// The kinds of dry run.
const (
	// DryRunChecks runs the rules in its place.
	DryRunChecks DryRun = iota
	// DryRunOfWave runs it, and marks its report as a dry run.
	DryRunOfWave
	// DryRunOwn leaves all to the command.
	DryRunOwn
	// OnlyDryRun is that of a command which is one, with or without the flag.
	OnlyDryRun
	// NoDryRun is an error.
	NoDryRun
)

// OfMove are the groups of flags that matter to every step of a move.
var OfMove = []config.Group{config.Sides, config.Selecting, config.Waiting, config.Reporting}

// IsMain reports whether its short help has an option.
func (s Step) IsMain(option config.Option) bool {
	return (option.Common && s.shows(option)) || slices.Contains(s.Main, option.Flag)
}

// inPods are the options by which a pod gives what a terminal gives by another.
var inPods = map[string]string{
	"kubeconfig-secret": "kubeconfig", "to-kubeconfig-secret": "to-kubeconfig", "to-in-cluster": "to-kubeconfig", "conversion-yaml": "conversion", "profile-yaml": "profile",
}

// Takes reports whether it accepts an option. Every step of a move accepts that move's, since any of them may have to open it.
func (s Step) Takes(option config.Option) bool {
	if twin, has := inPods[option.Flag]; has {
		all := config.Options()
		option = all[slices.IndexFunc(all, func(other config.Option) bool { return other.Flag == twin })]
	}
	switch {
	case s.shows(option):
		return true
	case option.Own:
		return false
	case option.Group == config.Reporting || option.Group == config.InPods:
		return true
	case s.Opens == OpensNothing:
		return false
	case option.Flag == "wait" || option.Flag == "concurrency":
		return true
	}
	return s.Group != Backups && s.Opens != OpensSource && (option.Group != config.ReadingBackups || s.OnRestore)
}

func (s Step) shows(option config.Option) bool {
	return slices.Contains(s.Shows, option.Group) || slices.Contains(s.Flags, option.Flag)
}

// Steps are all the commands of the binary.
type Steps struct {
	All []Step
	// Move names those of a move, in order.
	Move []string
}

// Named returns the step of a name, or one without a name.
func (s Steps) Named(name string) Step {
	if at := slices.IndexFunc(s.All, func(step Step) bool { return step.Name == name }); at >= 0 {
		return s.All[at]
	}
	return Step{}
}

// PassesOver reports whether an option of a step's run is for another step of it.
func (s Steps) PassesOver(step Step, option config.Option) bool {
	if step.Group == Phases {
		step.Follows = preflightStep
	}
	return step.Follows != "" && s.Named(step.Follows).Takes(option)
}

// between returns the steps of a move whose goals lie from first to last.
func (s Steps) between(first, last plan.Goal) []Step {
	var chosen []Step
	for _, name := range s.Move {
		if step := s.Named(name); first <= step.Goal && step.Goal <= last {
			chosen = append(chosen, step)
		}
	}
	return chosen
}
