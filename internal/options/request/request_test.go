package request

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

func parse(t *testing.T, args string) *Request {
	t.Helper()
	flags := pflag.NewFlagSet("pivot", pflag.ContinueOnError)
	config.AddFlags(flags, func(config.Option) bool { return true })
	if err := flags.Parse(strings.Fields(args)); err != nil {
		t.Fatal(err)
	}
	options, err := config.Load(t.Context(), flags, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	r := &Request{Options: options, Mode: ModeOf(options), DefaultNamespace: "default"}
	r.Name = r.MoveName()
	return r
}

func TestModeAndName(t *testing.T) {
	for args, want := range map[string]struct {
		mode Mode
		name string
	}{
		"":                                   {Move, "default"},
		"-n fleet --cluster a":               {Move, "fleet.a"},
		"-A":                                 {Move, "all.namespaces"},
		"-n restore":                         {Move, "namespace.restore"},
		"-n fleet --name mine":               {Move, "mine"},
		"-n fleet --to-file f":               {Backup, "fleet.backup"},
		"--name fleet.backup --to-file f":    {Backup, "fleet.backup"},
		"-n fleet --from-file f":             {Restore, "restore.fleet"},
		"--name restore.fleet":               {Restore, "restore.fleet"},
		"-n fleet --source-lost":             {SourceLost, "fleet"},
		"-n fleet --cluster a --target-lost": {TargetLost, "fleet.a"},
	} {
		if r := parse(t, args); r.Mode != want.mode || r.Name != want.name {
			t.Errorf("%q gives mode %d and name %s, want %+v", args, r.Mode, r.Name, want)
		}
	}
}

func TestMoveName_IsValidAndTellsSelectionsApart(t *testing.T) {
	word := rapid.OneOf(rapid.SampledFrom([]string{"a", "backup", "restore", "all", "namespaces"}), rapid.StringMatching(`[a-z][a-z0-9-]{0,61}[a-z0-9]`))
	selections := rapid.Custom(func(t *rapid.T) record.Selection {
		return record.Selection{Namespace: word.Draw(t, "namespace"), Clusters: union(rapid.SliceOfN(word, 0, 2).Draw(t, "clusters"))}
	})
	rapid.Check(t, func(t *rapid.T) {
		one, other := selections.Draw(t, "one"), selections.Draw(t, "other")
		name := nameOf(one)
		if len(name) > config.LongestName || len(validation.IsDNS1123Subdomain(name)) > 0 || ModeOfName(name) != Move || IsBatch(name) {
			t.Fatalf("%q cannot be a move's name", name)
		}
		if batch := BatchName(name, one.Clusters); len(batch) > config.LongestName || !IsBatchOf(name, batch) {
			t.Fatalf("%q cannot be the name of a batch of %s", batch, name)
		}
		if (name == nameOf(other)) != one.SameMove(other) {
			t.Fatalf("%+v is named %s, and %+v %s", one, name, other, nameOf(other))
		}
	})
}

func TestJoin(t *testing.T) {
	recorded := record.Selection{Namespace: "fleet", Clusters: []string{"a"}, ToNamespace: "new", Allow: []string{"gitops"}}
	for name, test := range map[string]struct {
		args  string
		phase plan.Phase
		want  string
	}{
		"an open move keeps its selection":           {"--name m", plan.Copied, "fleet [a] new [gitops]"},
		"an open move gains risks":                   {"--name m --allow rollout", plan.Copied, "fleet [a] new [gitops rollout]"},
		"a risk for one command is not kept":         {"--name m --allow last-copy", plan.Copied, "fleet [a] new [gitops]"},
		"another Cluster contradicts an open move":   {"--name m -n fleet --cluster b", plan.Copied, "opened with another --cluster"},
		"--all does not widen an open move":          {"--name m -n fleet --all", plan.Copied, "opened with another --cluster"},
		"another namespace contradicts it":           {"--name m -n other", plan.Copied, "opened with another --namespace"},
		"a closed move's name means its Clusters":    {"--name m", plan.RolledBack, "fleet [a] new []"},
		"a new selection replaces a closed move's":   {"--name m -n fleet --cluster b", plan.Done, "fleet [b]  []"},
		"a template must select, if it has no name":  {"--require-selection", plan.Copied, "nothing is selected"},
		"a template's name resumes without any more": {"--require-selection --name m", plan.Copied, "fleet [a] new [gitops]"},
	} {
		joined, err := parse(t, test.args).Join(&record.Record{State: plan.State{Phase: test.phase}, Selection: recorded})
		got := fmt.Sprintf("%s %v %s %v", joined.Namespace, joined.Clusters, joined.ToNamespace, joined.Allow)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestForBatch_AsksForItsClustersWithTheWavesOptions(t *testing.T) {
	whole, batch := parse(t, "-n ignored -l env=prod"), &record.Batch{Name: "b", Groups: [][]string{{"fleet/a"}, {"fleet/b"}}}
	r := whole.ForBatch(batch, record.Selection{Namespace: "fleet", Selector: "env=prod", ToNamespace: "new"})

	want := record.Selection{Namespace: "fleet", Clusters: []string{"fleet/a", "fleet/b"}, ToNamespace: "new"}
	if !r.Asked().SameMove(want) || r.Wave != whole.Name || whole.Options.Selector == "" {
		t.Errorf("the batch asks for %+v, and the wave for %+v", r.Asked(), whole.Asked())
	}
	if r.Narrow(nil) == nil {
		t.Error("a batch without Clusters would move the whole namespace")
	}
}
