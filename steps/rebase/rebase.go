// Package rebase changes Clusters' class and variables in place, with the checks of a move and at the pace of a wave.
package rebase

import (
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/rebase"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

// Step is the command rebase.
var Step = flow.Step{
	Name: "rebase", Group: flow.Moves, Summary: "Change Clusters' class and variables in place, a batch at a time",
	Examples: []string{
		"pivot rebase -n fleet --class-map standard=standard-v2 --conversion v2.yaml --dry-run",
		"pivot rebase -n fleet --class-map standard=standard-v2 --batch 10 --wait 1h --reason CHG-1042",
	},
	Shows: []config.Group{config.Waves, config.Reporting},
	Flags: []string{
		"kubeconfig", "kubeconfig-context", "namespace", "all-namespaces", "cluster", "selector", "name", "record-namespace", "class-map", "conversion",
		"dry-run", "allow", "plan", "save-plan", "wait", "lease",
		"all", "exclude",
	},
	Main:  []string{"class-map", "conversion", "wait", "plan", "save-plan"},
	Opens: flow.OpensSource, DryRun: flow.DryRunOwn, InPlace: true,
	Command: flow.Bind(rebase.Run),
}
