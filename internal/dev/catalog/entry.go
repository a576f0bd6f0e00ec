package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

// Entry is one thing that is published, as a template sees it.
type Entry struct {
	*Catalog
	// Kind is stepaction, task or pipeline for Tekton.
	Kind, Name, Description string
	// File is the path of a backup or of a wave plan's parts, as the step sees it.
	File string
	// Sequence is the steps that it runs, in order, and Undo the one that runs after a failure, or "".
	Sequence []string
	Undo     string

	declared flow.Steps
}

func (e Entry) as(kind string) Entry {
	return Entry{Catalog: e.Catalog, Kind: kind, declared: e.declared}
}

// Of returns the entry for one step.
func (e Entry) Of(step string) Entry {
	one := e.as(e.Kind).Called(step, e.describe(step))
	one.Sequence = []string{step}
	return one
}

// OfFlow returns the entry for a sequence of steps.
func (e Entry) OfFlow(f Flow) Entry {
	one := e.as("pipeline").Called(f.Name, f.Description)
	one.Sequence, one.Undo = e.sequence(f), f.Undo
	return one
}

// OfSweep returns the entry for the flow that moves a wave.
func (e Entry) OfSweep() Entry { return e.as("pipeline").Called(e.Sweep.Name, e.Sweep.Description) }

// OfFrontDoor returns the entry that has no name but the product's. Its sequence is the steps that share a pod.
func (e Entry) OfFrontDoor() Entry {
	one := e.as("pipeline").Called("", e.FrontDoor.Description)
	one.Sequence = slices.DeleteFunc(e.Move(), func(step string) bool { return step == e.FrontDoor.Plan })
	return one
}

// Form returns the options of the front door, with the form's own defaults and words.
func (e Entry) Form() []config.Option {
	var form []config.Option
	for _, field := range e.FrontDoor.Form {
		for _, option := range config.Options() {
			if option.Flag == field.Flag {
				option.Default, option.Help = field.Default, field.Help
				form = append(form, option)
			}
		}
	}
	return form
}

// FollowsInPod reports whether the front door runs the step after another in one pod.
func (e Entry) FollowsInPod() bool { return e.OfFrontDoor().Before(e.Name) != "" }

// Numbered returns a step's name behind its place in the sequence.
func (e Entry) Numbered(step string) string {
	return fmt.Sprintf("%d-%s", slices.Index(e.Sequence, step)+1, step)
}

// FullName is the name under which it is installed.
func (e Entry) FullName() string { return strings.TrimSuffix("capi-pivot-"+e.Name, "-") }

// Called returns the entry under another name.
func (e Entry) Called(name, description string) Entry {
	e.Name, e.Description = name, description
	return e
}

// At returns the entry with its file's path.
func (e Entry) At(file string) Entry {
	e.File = file
	return e
}

func (e Entry) describe(step string) string {
	return cmp.Or(e.Step(step).Description, e.declared.Named(step).Summary+".")
}

// Published returns the steps that have templates, each with its description.
func (e Entry) Published() []Step {
	published := slices.DeleteFunc(slices.Clone(e.Steps), func(step Step) bool { return step.Unpublished })
	for i, step := range published {
		published[i].Description = e.describe(step.Name)
	}
	return published
}

// Takers returns the commands that accept an option, or none if every command of a move does.
func (e Entry) Takers(option config.Option) []string {
	var names []string
	for _, step := range e.declared.All {
		if option.Own && step.Takes(option) {
			names = append(names, step.Name)
		}
	}
	return names
}

// This returns the step that the entry is named after.
func (e Entry) This() Step { return e.Step(e.Name) }

// Own returns that step's parameters.
func (e Entry) Own() []config.Option { return e.Options(e.Name) }

// WritesFile reports whether that step writes a backup.
func (e Entry) WritesFile() bool { return e.This().File == "writes" }

// ReadsFile reports whether it reads one.
func (e Entry) ReadsFile() bool { return e.This().File == "reads" }

// HasFile reports whether it does either.
func (e Entry) HasFile() bool { return e.This().File != "" }

// Last is the final step of the sequence.
func (e Entry) Last() string { return e.Sequence[len(e.Sequence)-1] }

// Before returns the step before another in the sequence, or "".
func (e Entry) Before(step string) string {
	if at := slices.Index(e.Sequence, step); at > 0 {
		return e.Sequence[at-1]
	}
	return ""
}

// Installs reports whether the sequence has the user's own step.
func (e Entry) Installs() bool { return slices.Contains(e.Sequence, e.Install.Name) }

// ReachesStore reports whether that step may read or write a backup in object storage.
func (e Entry) ReachesStore() bool {
	return e.HasFile() || slices.Contains(e.declared.Named(e.Name).Flags, "backup")
}
