// Package plan shows the batches that a wave would move. For an engine it stores them, and lists the parts that can run side by side.
package plan

import (
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/wave"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

// Step is the command plan.
var Step = flow.Step{
	Name: "plan", Group: flow.Moves, Summary: "Show the batches that a wave would move",
	Examples: []string{"pivot plan -n fleet --batch 5 --skip-unready"},
	Shows:    []config.Group{config.Sides, config.Selecting, config.Waves, config.Reporting},
	Flags:    []string{"dry-run", "allow", "with-namespace", "include", "exclude", "profile", "strict", "save", "parts-file", "plan", "save-plan", "backup", "recipient", "keep", "before-hook", "after-hook"},
	Main:     []string{"max-clusters", "skip-unready"},
	DryRun:   flow.DryRunOfWave,
	Command:  flow.Bind(wave.Preview),
}
