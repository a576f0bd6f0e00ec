// Package profiles lists the provider profiles, or prints one. It needs no cluster, so it also checks a user's own.
package profiles

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// Step is the command profiles.
var Step = flow.Step{
	Name: "profiles", Group: flow.Moves, Summary: "List the provider profiles, or print one",
	Examples: []string{"pivot profiles", "pivot profiles NAME", "pivot profiles --profile mine.yaml"},
	Argument: "name", Flags: []string{"name", "profile", "output"},
	Main:  []string{"name", "profile"},
	Opens: flow.OpensNothing, DryRun: flow.DryRunOwn,
	Command: flow.Bind(show),
}

func show(_ context.Context, p flow.Parts) error {
	options, result := p.Request.Options, p.Out.Report
	own, err := profile.Load(options.Profile, options.ProfileYAML)
	if err != nil {
		return err
	}
	builtIn := profile.BuiltIn()
	var names []string
	for i, one := range slices.Concat(builtIn, own) {
		names = append(names, one.Name)
		if options.Name != "" && one.Name != options.Name {
			continue
		}
		shown := report.Profile{Name: one.Name, Description: one.Description, Kinds: len(one.Kinds), BuiltIn: i < len(builtIn)}
		shown.JSON, _ = json.Marshal(struct { // Plain structs always encode.
			profile.Profile
			BuiltIn bool `json:"builtIn"`
		}{one, shown.BuiltIn})
		result.Profiles = append(result.Profiles, shown)
		if options.Name != "" && i < len(builtIn) {
			result.Message = profile.BuiltInText(one.Name)
		} else if options.Name != "" {
			text, _ := yaml.Marshal(one) // Plain structs always encode.
			result.Message = string(text)
		}
	}
	if len(result.Profiles) == 0 {
		return fault.Usage("there is no profile %q; the profiles are %s", options.Name, strings.Join(names, ", "))
	}
	return nil
}
