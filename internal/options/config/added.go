package config

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"github.com/capi-pivot/capi-pivot/internal/backup/bucket"
	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// Parameter is one of a run's parameters, as both engines write it.
type Parameter struct {
	Name string `json:"name"`
	// Value is text, or on Tekton perhaps a list.
	Value     json.RawMessage `json:"value,omitempty"`
	ValueFrom json.RawMessage `json:"valueFrom,omitempty"`
}

// readAdded returns the flags that a run adds to its template's form: those in the text of options, and its other parameters.
// An engine lets a parameter that a template does not declare pass in silence, so each is honoured or refused here. No shell sees them.
// With an error it returns flags of which none is set.
func readAdded(direct func(flag string) string) (*pflag.FlagSet, error) {
	flags, parameters := allFlags(), map[string]string{}
	if err := flatten(direct("parameters"), strings.Split(direct("declared"), ","), parameters); err != nil {
		return allFlags(), err
	}
	words, err := shellquote.Split(direct("options") + " " + parameters["options"])
	if delete(parameters, "options"); err == nil {
		err = flags.Parse(words)
	}
	switch {
	case err != nil:
		return allFlags(), fault.Usage("options: %w; write flags as on a command line, such as --selector env=prod --suspend-gitops", err)
	case flags.NArg() > 0:
		return allFlags(), fault.Usage("options: %q is no flag; quote a value that has spaces, and write a switch as --strict=false", flags.Arg(0))
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		switch {
		case name == "image":
			err = fault.Usage("the parameter image is gone, so that no run can replace a pinned image; set it in the kustomization, and leave the parameter out")
		case flags.Lookup(name) == nil:
			err = fault.Usage("the parameter %s is no option of pivot; check its spelling, or leave it out", name)
		case flags.Changed(name):
			err = fault.Usage("--%s is given both in options and by itself; leave one out", name)
		case flags.Set(name, parameters[name]) != nil:
			err = fault.Usage("the parameter %s is %q; set it to a value of the type %s", name, parameters[name], flags.Lookup(name).Value.Type())
		}
		if err != nil {
			return allFlags(), err
		}
	}
	return flags, nil
}

// flatten collects the parameters that have a value. On Argo, a step has those of its Workflow in the one named parameters.
func flatten(encoded string, declared []string, into map[string]string) error {
	var parameters []Parameter
	if err := json.Unmarshal([]byte(cmp.Or(encoded, "[]")), &parameters); err != nil {
		return fault.Usage("--parameters is no JSON list of names and values: %w", err)
	}
	for _, one := range parameters {
		var value string
		switch err := json.Unmarshal(one.Value, &value); {
		case slices.Contains(declared, one.Name):
		case err != nil && len(one.Value)+len(one.ValueFrom) > 0:
			return fault.Usage("the parameter %s is a list or comes from elsewhere, which this template cannot read; give its value as text", one.Name)
		case value == "":
		case one.Name == "parameters":
			if err := flatten(value, declaredIn(parameters), into); err != nil {
				return err
			}
		case cmp.Or(into[one.Name], value) != value:
			return fault.Usage("the parameter %s is set by the template; leave it out", one.Name)
		default:
			into[one.Name] = value
		}
	}
	return nil
}

// declaredIn returns the names of the Workflow's parameters that are no flags, which it gives a step beside them.
func declaredIn(parameters []Parameter) []string {
	var names string
	if at := slices.IndexFunc(parameters, func(one Parameter) bool { return one.Name == "declared" }); at >= 0 {
		_ = json.Unmarshal(parameters[at].Value, &names) // Without a text, it declares none.
	}
	return strings.Split(names, ",")
}

func allFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("options", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	AddFlags(flags, func(Option) bool { return true })
	return flags
}

// refuseAdded refuses an option that a run may not add. isTaken says that one of its steps would act on it.
func (o Option) refuseAdded(value string, direct func(flag string) string, isTaken bool) error {
	is := func(flags ...string) bool { return slices.Contains(flags, o.Flag) }
	hasOwnPlan, why := direct("plan") == RunPlan || direct("save-plan") == RunPlan, ""
	switch {
	case hasOwnPlan && is("dry-run"):
		why = "the run shows its plan first; ask for an approval, and do not give it"
	case hasOwnPlan && is("plan"):
		why = "the run makes its own; for a saved plan, use the template capi-pivot-sweep"
	case o.Group == Waves && (hasOwnPlan || !isTaken):
		why = "a wave is moved by the template capi-pivot-sweep"
	case is("identity-key"):
		why = "every reader of the run would see it; put it into the Secret capi-pivot-backup-key"
	case !isTaken:
		why = "it belongs to another command; run that with the template capi-pivot-run"
	case o.Wired:
		why = "the template sets it; leave it out"
	case is("save-plan", "to-directory") || (is("backup", "to-file") && !bucket.IsInStore(value)):
		why = "a file would end with the pod; give a backup an address such as s3://bucket/prefix/, and save a plan from a terminal"
	case o.Type != "bool" && cmp.Or(direct(o.Flag), value) != value:
		return fault.Usage("--%s is given both in options and by itself; leave one out", o.Flag)
	default:
		return nil
	}
	return fault.Usage("this run cannot have --%s: %s", o.Flag, why)
}
