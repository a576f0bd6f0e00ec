package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/steps"
)

func help(t *testing.T, name, flag string) string {
	t.Helper()
	var printed strings.Builder
	root := newRoot(steps.Steps, "", nil)
	root.SetOut(&printed)
	root.SetArgs([]string{name, flag})
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	return printed.String()
}

func TestHelp_ShowsWhatMattersInGroups(t *testing.T) {
	for name, test := range map[string]struct{ shows, hides []string }{
		"status":       {[]string{"Source and target:", "--fail-if-paused-over", "-o, --output"}, []string{"--cluster", "--lease", "--class-map", "Waves:"}},
		"move":         {[]string{"Waves:\n      --batch", "--dry-run", "--allow"}, []string{"--run-id", "--source-lost", "--class-map"}},
		"rollback":     {[]string{"--target-lost", "pivot rollback -n fleet"}, []string{"--dry-run", "--keep-status"}},
		"check-backup": {[]string{"--from-file"}, []string{"--kubeconfig"}},
	} {
		printed := help(t, name, "--help")
		for _, text := range slices.Concat(test.shows, test.hides) {
			if shown := strings.Contains(printed, text); shown != slices.Contains(test.shows, text) {
				t.Errorf("%s: whether %q is shown is %t:\n%s", name, text, shown, printed)
			}
		}
	}
}

func TestHelp_OfAMoveIsShortAndLeadsToTheRest(t *testing.T) {
	flagLine := regexp.MustCompile(`(?m)^ +(-\w, )?--\w`)
	short, long := help(t, "move", "--help"), help(t, "move", "--help-all")
	if got := len(flagLine.FindAllString(short, -1)); got > 12 || !strings.Contains(short, "--help-all") {
		t.Errorf("the help has %d flags:\n%s", got, short)
	}
	for _, option := range config.Options() {
		if steps.Steps.Named("move").Takes(option) && !option.Wired && !strings.Contains(long, " --"+option.Flag+" ") {
			t.Errorf("the long help lacks --%s", option.Flag)
		}
	}
}

func TestFlags_ACommandRefusesWhatItDoesNotUse(t *testing.T) {
	unused := map[string]string{
		"status": "cluster allow from-file lease", "audit": "suspend-gitops settle class-map", "rebase": "from-file settle to-kubeconfig to-namespace", "unfence": "selector exclude",
		"backups": "kubeconfig namespace", "check-backup": "cluster to-kubeconfig", "profiles": "kubeconfig strict", "submit": "allow", "move": "config source-lost",
		"backup": "to-namespace to-kubeconfig-secret class-map suspend-gitops", "restore": "suspend-gitops to-cluster", "pause": "from-file batch",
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
		if step.Summary == "" || step.Group == "" || (step.Wire == nil && step.Command == nil) || !options.HasAll(slices.Concat(step.Flags, step.Main)...) {
			t.Errorf("%s lacks a summary, a group or its work, or has an unknown flag among %v", step.Name, step.Flags)
		}
	}
	goals := []plan.Goal{plan.ToCheck, plan.ToPause, plan.ToCopy, plan.ToReown, plan.ToPatchFields, plan.ToVerify, plan.ToRelease, plan.ToUnpause}
	for i, name := range steps.Steps.Move {
		if got, want := steps.Steps.Named(name).Goal, goals[i]; got != want {
			t.Errorf("%s has the goal %d, want %d", name, got, want)
		}
	}
	if got := len(steps.Steps.Move); got != len(goals) {
		t.Errorf("a move has %d steps", got)
	}
}
