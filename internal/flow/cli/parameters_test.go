package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/steps"
)

// A template begins with one of these commands. It, or a later step of its run, has each parameter in its options, or it refuses that by name.
func TestParameters_AreNeverIgnored(t *testing.T) {
	laterSteps := map[string][]string{"preflight": steps.Steps.Move, "await-cluster": steps.Steps.Move, "pause": steps.Steps.Move, "plan": {"move-part"}}
	root := newRoot(steps.Steps, "", nil)
	load := func(name string, option config.Option) (*config.Config, error) {
		value := map[string]string{"bool": "true", "int": "2", "duration": "7s"}[option.Type]
		t.Setenv("PIVOT_PARAMETERS", fmt.Sprintf(`[{"name": %q, "value": %q}]`, option.Flag, cmp.Or(value, "some")))
		command, _, _ := root.Find([]string{name})
		return invocation{all: steps.Steps, step: steps.Steps.Named(name), flags: command.Flags(), files: &resultFiles{}}.load(t.Context())
	}
	for _, first := range strings.Fields("preflight await-cluster pause plan move status unfence rebase backup restore drill rollback audit unpause stage") {
		t.Setenv("PIVOT_ALONE", strconv.FormatBool(laterSteps[first] == nil))
		for _, option := range config.Options() {
			if option.Wired {
				continue
			}
			isHonoured := slices.ContainsFunc(append([]string{first}, laterSteps[first]...), func(name string) bool {
				options, _ := load(name, option)
				return options.Given(option.Flag)
			})
			if _, err := load(first, option); !isHonoured && (err == nil || !strings.Contains(err.Error(), "--"+option.Flag)) {
				t.Errorf("a run that begins with %s ignores %s: %v", first, option.Flag, err)
			}
		}
	}
}
