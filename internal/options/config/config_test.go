package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

func load(t *testing.T, args string, env map[string]string) (*Config, error) {
	t.Helper()
	flags := pflag.NewFlagSet("pivot", pflag.ContinueOnError)
	AddFlags(flags, func(option Option) bool { return !option.Own })
	if err := flags.Parse(strings.Fields(args)); err != nil {
		t.Fatal(err)
	}
	return Load(t.Context(), flags, func(name string) string { return env[name] })
}

func TestLoad_Precedence(t *testing.T) {
	c, err := load(t, "-n flag --cluster a --cluster b,c --dry-run=false --wait 1m", map[string]string{
		"PIVOT_NAMESPACE": "variable", "PIVOT_CLUSTER": "z", "PIVOT_DRY_RUN": "true", "PIVOT_WAIT": "nonsense",
		"PIVOT_LEASE": "", "PIVOT_SELECTOR": "", "PIVOT_ALLOW": "empty, gitops", "PIVOT_SOURCE_LOST": "true",
	})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintln(c.Namespace, c.Cluster, c.DryRun, c.Wait, c.Lease, c.Given("selector"), c.Allow, c.SourceLost, c.RecordNamespace)
	if want := "flag [a b c] false 1m0s 30s false [empty gitops] false capi-pivot\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestLoad_Errors(t *testing.T) {
	for _, test := range []struct{ args, variable, value, want string }{
		{args: "--cluster=", want: "empty value"},
		{args: "--selector=", want: "empty value"},
		{variable: "PIVOT_CLUSTER", value: "a,", want: "empty value"},
		{variable: "PIVOT_SELECTOR", value: " ", want: "empty value"},
		{variable: "PIVOT_WAIT", value: "soon", want: `PIVOT_WAIT is "soon"; set it to a duration`},
		{variable: "PIVOT_ALL", value: "maybe", want: "true or false"},
		{args: "--all --cluster a", want: "exclude each other"},
		{args: "-A -n x", want: "exclude each other"},
		{args: "--to-in-cluster --to-cluster a", want: "exclude each other"},
		{args: "-l a===b", want: "--selector"},
		{args: "--allow anything", want: `"anything" is unknown`},
		{args: "--name Not/Valid", want: "not a Kubernetes name"},
		{args: "--lease 10ms", want: "at least 1s"},
		{args: "--concurrency 0", want: "at least 1"},
		{args: "-o mermaid", want: "add --dry-run"},
	} {
		_, err := load(t, test.args, map[string]string{test.variable: test.value})
		if fault.Code(err) != fault.CodeUsage || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestRetries_FromTektonsPodName(t *testing.T) {
	for name, want := range map[string]int{"": 0, "run-copy-pod": 0, "run-copy-pod-retry2": 2, "retry3-copy-pod": 0, "run-12": 0} {
		if got := (&Config{PodName: name}).Retries(); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}

func TestLoad_RefusesWhatWouldDoNothing(t *testing.T) {
	for line, want := range map[string]string{
		"--record-namespace a --record-namespace b": "more than once", "--batch 1 --batch 50": "more than once", "--wait 1s --wait 1h": "more than once",
		"--strict --strict=false": "more than once", "--no-pause": "is for a backup",
	} {
		if _, err := loadAll(t, line, nil); fault.Code(err) != fault.CodeUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
