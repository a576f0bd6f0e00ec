package rules

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/survey"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

const plainCluster = `Cluster a: {status: {infrastructureReady: true, conditions: [{type: ControlPlaneInitialized, status: "True"}]}}`

// input selects among objects as preflight would, for a target that serves the same kinds and is empty.
func input(scope selection.Scope, lines ...string) Input {
	inventory := &selection.Inventory{Kinds: objecttest.Kinds(), Namespace: objecttest.Namespace, Objects: objecttest.Objects(lines...)}
	s := &snapshot.Snapshot{
		Survey: &survey.Survey{Inventory: inventory}, Scope: scope, Plan: selection.Select(inventory, scope),
		Transfer: &transfer.Transfer{Items: map[object.Key]*transfer.Item{}},
	}
	for key, item := range s.Plan.Items {
		s.Transfer.Items[key] = &transfer.Item{Desired: item.Object, Shared: item.Fate == object.Shared, Pause: item.Pause, Exclusive: scope.Profiles.IsExclusive(key)}
	}
	return Input{
		Snapshot: s, Selection: record.Selection{Namespace: objecttest.Namespace}, Mover: object.Mover{Move: "fleet", Attempt: "one"},
		SourceKinds: objecttest.Kinds(), TargetKinds: objecttest.Kinds(),
	}
}

func all(lines ...string) Input { return input(selection.Scope{}, lines...) }

func allowing(risk string, in Input) Input {
	in.Selection.Allow = []string{risk}
	return in
}

// expect compares each finding, written as "CODE: TEXT" or "warning: TEXT", with a regular expression.
func expect(t *testing.T, name string, result Result, want ...string) {
	t.Helper()
	var got []string
	for _, problem := range result.Problems {
		got = append(got, problem.Rule+": "+problem.String())
	}
	for _, warning := range result.Warnings {
		got = append(got, "warning: "+warning)
	}
	if !slices.EqualFunc(got, want, func(text, pattern string) bool { return regexp.MustCompile("^" + pattern).MatchString(text) }) {
		t.Errorf("%s: got %q, want %q", name, got, want)
	}
}

func TestTable_RunsEveryRuleOfAStage(t *testing.T) {
	in := all("Cluster a", "Deployment d: {owners: [Cluster a]}")
	delete(in.TargetKinds, object.Cluster)
	table, askingServers := Table(Servers{}), []string{"incomplete", "gitops", "pruned", "locked-out"}

	for stage, want := range map[Stage]string{OfSource: "lost-dependent: ", OfBothSides: "kind: "} {
		result, err := slices.DeleteFunc(table.In(stage), func(rule Rule) bool { return slices.Contains(askingServers, rule.Name) }).Run(t.Context(), in)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, fmt.Sprint("stage ", stage), result, want)
	}
	for _, rule := range table {
		if len(table.Named(rule.Name)) != 1 {
			t.Errorf("two rules are named %s", rule.Name)
		}
	}
}

func TestRun_AnErrorOutweighsProblems(t *testing.T) {
	broken := errors.New("no answer")
	result, err := Rules{
		{Check: pure(func(Input) Result { return Result{Problems: []fault.Problem{{}}, Warnings: []string{"careful"}} })},
		{Check: func(context.Context, Input) (Result, error) { return Result{}, broken }},
	}.Run(t.Context(), Input{})
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	expect(t, "what is left", result, "warning: careful")
}
