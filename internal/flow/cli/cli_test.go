package cli

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/steps"
)

func help(t *testing.T, name string) string {
	t.Helper()
	var printed strings.Builder
	root := newRoot(steps.Steps, "", nil)
	root.SetOut(&printed)
	root.SetArgs([]string{name, "--help"})
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	return printed.String()
}

func TestHelp_ShowsWhatMattersInGroups(t *testing.T) {
	for name, test := range map[string]struct{ shows, hides []string }{
		"status":       {[]string{"Source and target:", "--fail-if-paused-over", "-o, --output"}, []string{"--cluster", "--lease", "--class-map", "Waves:"}},
		"move":         {[]string{"Waves:\n      --batch", "--dry-run", "--allow"}, []string{"--run-id", "--source-lost"}},
		"rollback":     {[]string{"--target-lost", "pivot rollback -n fleet"}, []string{"--dry-run", "--keep-status"}},
		"check-backup": {[]string{"--from-file"}, []string{"--kubeconfig"}},
	} {
		printed := help(t, name)
		for _, text := range slices.Concat(test.shows, test.hides) {
			if shown := strings.Contains(printed, text); shown != slices.Contains(test.shows, text) {
				t.Errorf("%s: whether %q is shown is %t:\n%s", name, text, shown, printed)
			}
		}
	}
}

// Scripts rely on which commands accept a flag, so this list only grows.
func TestFlags_AreAcceptedAsReleased(t *testing.T) {
	only := map[string]string{
		"batch max-clusters skip-unready not-after failure-budget parallel": "move plan rebase", "rebase": "rollback", "save parts-file": "plan", "part": "move-part",
		"to-directory to-file no-pause": "backup move", "backup": "move release preflight plan move-part",
		"recipient": "backup move release preflight plan move-part", "keep": "backup move release", "store": "backup restore drill", "max-age": "drill",
		"save-plan": "move plan preflight rebase", "approval pipeline-run": "await-approval", "require-encryption": "backup",
		"no-rollback": "move restore", "source-lost": "rollback unpause audit", "close": "unpause", "target-lost": "rollback", "fail-if-paused-over": "status",
		"approved": "move-part release pause", "manifest": "submit", "kubeconfig-file": "await-cluster",
	}
	takers := map[string][]string{}
	for flags, names := range only {
		for flag := range strings.FieldsSeq(flags) {
			takers[flag] = strings.Fields(names)
		}
	}
	for _, command := range newRoot(steps.Steps, "", nil).Commands() {
		for _, option := range config.Options() {
			names, isLimited := takers[option.Flag]
			want := command.Name() != "version" && (!isLimited || slices.Contains(names, command.Name()))
			isOfMove := steps.Steps.Named(command.Name()).Opens < flow.OpensSource
			if got := command.Flags().Lookup(option.Flag) != nil; got != want && (isLimited || isOfMove) {
				t.Errorf("whether %s accepts --%s is %t", command.Name(), option.Flag, got)
			}
		}
	}
}

func TestFlags_ACommandRefusesWhatItDoesNotUse(t *testing.T) {
	unused := map[string]string{
		"status": "cluster allow from-file lease", "audit": "suspend-gitops settle", "rebase": "from-file settle", "unfence": "selector exclude",
		"backups": "kubeconfig namespace", "check-backup": "cluster to-kubeconfig", "profiles": "kubeconfig strict", "submit": "allow", "move": "config",
	}
	for _, command := range newRoot(steps.Steps, "", nil).Commands() {
		for flag := range strings.FieldsSeq(unused[command.Name()]) {
			if command.Flags().Lookup(flag) != nil {
				t.Errorf("%s accepts --%s", command.Name(), flag)
			}
		}
	}
}

func TestSteps_AreDeclaredWhole(t *testing.T) {
	options := sets.New[string]()
	for _, option := range config.Options() {
		options.Insert(option.Flag)
		if option.Group == "" {
			t.Errorf("--%s has no group", option.Flag)
		}
	}
	for _, step := range steps.Steps.All {
		if step.Summary == "" || step.Group == "" || (step.Wire == nil && step.Command == nil) || !options.HasAll(step.Flags...) {
			t.Errorf("%s lacks a summary, a group or its work, or has an unknown flag among %v", step.Name, step.Flags)
		}
	}
	for i, name := range steps.Steps.Move {
		if got, want := steps.Steps.Named(name).Goal, plan.ToCheck+plan.Goal(i); got != want {
			t.Errorf("%s has the goal %d, want %d", name, got, want)
		}
	}
	if got := len(steps.Steps.Move); got != int(plan.ToUnpause) {
		t.Errorf("a move has %d steps", got)
	}
}
