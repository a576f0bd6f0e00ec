package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

// Entry is one thing that is published, as a template sees it.
type Entry struct {
	*Catalog
	Name, Description string
	// Sequence is the steps that it runs, in order.
	Sequence []string

	declared flow.Steps
}

func (e Entry) called(name, description string, sequence ...string) Entry {
	return Entry{Catalog: e.Catalog, Name: name, Description: description, Sequence: sequence, declared: e.declared}
}

// Of returns the entry for one step.
func (e Entry) Of(step string) Entry {
	return e.called(step, cmp.Or(e.Step(step).Description, e.declared.Named(step).Summary+"."), step)
}

// FullName is the name under which it is installed. The front door has no name but the product's.
func (e Entry) FullName() string { return strings.TrimSuffix("capi-pivot-"+e.Name, "-") }

// This returns the step that the entry is named after.
func (e Entry) This() Step { return e.Step(e.Name) }

// Last is the final step of the sequence.
func (e Entry) Last() string { return e.Sequence[len(e.Sequence)-1] }

// Before returns the step before another in the sequence, or "".
func (e Entry) Before(step string) string {
	if at := slices.Index(e.Sequence, step); at > 0 {
		return e.Sequence[at-1]
	}
	return ""
}

// Runs reports whether the sequence has a step.
func (e Entry) Runs(step string) bool { return slices.Contains(e.Sequence, step) }

// HasTask reports whether a step is published on Tekton under its own name.
func (e Entry) HasTask(step string) bool {
	return e.Step(step).Publish == "step" || e.Step(step).Publish == "alone"
}

// Fields are those of the form that its one step has a use for. Any other would pass in silence.
func (e Entry) Fields() []Field {
	if len(e.Sequence) != 1 {
		return e.Form
	}
	step := e.declared.Named(e.Last())
	return slices.DeleteFunc(slices.Clone(e.Form), func(field Field) bool {
		return step.Name != "" && !step.Takes(optionOf(field.Flag)) && !e.declared.PassesOver(step, optionOf(field.Flag))
	})
}

// PassesOver reports whether its step may take an option for another step's, unless it is told that it runs alone.
func (e Entry) PassesOver() bool {
	step := e.declared.Named(e.Last())
	return e.Name == anyStep || slices.ContainsFunc(config.Options(), func(option config.Option) bool {
		return !step.Takes(option) && e.declared.PassesOver(step, option)
	})
}

// ReachesStore reports whether its step may read or write a backup in object storage.
func (e Entry) ReachesStore() bool {
	return e.This().File != "" || e.Name == anyStep || slices.Contains(e.declared.Named(e.Name).Flags, "backup")
}

// Others are the options that a run may add to the form.
func (e Entry) Others() []config.Option {
	return slices.DeleteFunc(config.Options(), func(option config.Option) bool {
		return option.Wired || slices.ContainsFunc(e.Form, func(field Field) bool { return field.Flag == option.Flag })
	})
}

// Commands are those of the binary.
func (e Entry) Commands() []flow.Step { return e.declared.All }

// Takers returns the commands that accept an option, unless every command of a move does.
func (e Entry) Takers(option config.Option) []string {
	var names []string
	for _, step := range e.declared.All {
		if option.Own && step.Takes(option) && step.Group != flow.Engines {
			names = append(names, step.Name)
		}
	}
	return names
}
