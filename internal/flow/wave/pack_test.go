package wave

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

func groupsOf(text string) [][]string {
	var groups [][]string
	for group := range strings.FieldsSeq(text) {
		groups = append(groups, strings.Split(group, "+"))
	}
	return groups
}

func batchesOf(plan *record.Wave) string {
	var batches [][]string
	for _, batch := range plan.Batches {
		batches = append(batches, batch.Clusters())
	}
	return fmt.Sprint(batches)
}

func TestPack(t *testing.T) {
	for name, test := range map[string]struct {
		groups string
		most   limits
		plan   record.Wave
		roots  bool
		want   string
	}{
		"fills batches in order":                {groups: "a b c", most: limits{batch: 2}, want: "[[a b] [c]] []"},
		"never splits a group":                  {groups: "a b+c+d e", most: limits{batch: 2}, want: "[[a] [b c d] [e]] []"},
		"defers what is past the limit":         {groups: "a b+c d", most: limits{5, 2}, want: "[[a d]] [b c]"},
		"ends with what belongs to no Cluster":  {groups: "a", most: limits{batch: 5}, roots: true, want: "[[a] []] []"},
		"moves the target's own Cluster last":   {groups: "a b c", most: limits{batch: 5}, plan: record.Wave{Selection: record.Selection{ToCluster: "a"}}, want: "[[b c] [a]] []"},
		"moves one that failed alone, and late": {groups: "a b c", most: limits{batch: 5}, plan: record.Wave{Failures: map[string]int{"a": 1}}, want: "[[b c] [a]] []"},
		"counts an open batch against the limit": {
			groups: "a b", most: limits{5, 2}, plan: record.Wave{Batches: []*record.Batch{{Groups: groupsOf("z"), Resumed: true}}}, want: "[[z] [a]] [b]",
		},
	} {
		pack(&test.plan, test.most, groupsOf(test.groups), test.roots)
		if got := fmt.Sprint(batchesOf(&test.plan), " ", test.plan.Deferred); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestPack_WarnsOfAGroupThatCanNeverMove(t *testing.T) {
	warnings := pack(&record.Wave{}, limits{5, 2}, groupsOf("a+b+c"), false)
	if len(warnings) != 1 || !strings.Contains(warnings[0], "until --max-clusters is at least 3") {
		t.Errorf("got %q", warnings)
	}
}

func drawPlan(t *rapid.T) (plan *record.Wave, most limits, all []string) {
	plan, most = &record.Wave{Name: "fleet", Failures: map[string]int{}}, limits{rapid.IntRange(1, 6).Draw(t, "batch"), rapid.IntRange(0, 12).Draw(t, "limit")}
	var groups [][]string
	for _, size := range rapid.SliceOfN(rapid.IntRange(1, 4), 0, 12).Draw(t, "sizes") {
		var group []string
		for range size {
			name := fmt.Sprint("c", len(all))
			group, all, plan.Failures[name] = append(group, name), append(all, name), rapid.SampledFrom([]int{0, 0, 0, 1, 2}).Draw(t, "failures")
		}
		groups = append(groups, group)
	}
	plan.Selection.ToCluster = rapid.SampledFrom(append([]string{""}, all...)).Draw(t, "target")
	pack(plan, most, groups, rapid.Bool().Draw(t, "roots"))
	return plan, most, all
}

func TestPack_PlacesEachClusterOnceWithinTheLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan, most, all := drawPlan(t)
		var placed []string
		names := sets.New[string]()
		for at, batch := range plan.Batches {
			placed = append(placed, batch.Clusters()...)
			names.Insert(batch.Name)
			if len(batch.Clusters()) > most.batch && len(batch.Groups) > 1 {
				t.Fatalf("%v is larger than %d", batch.Groups, most.batch)
			}
			if slices.Contains(batch.Clusters(), plan.Selection.ToCluster) && (!batch.Last || at != len(plan.Batches)-1) {
				t.Fatalf("the target's Cluster is not last in %s", batchesOf(plan))
			}
		}
		if (most.clusters > 0 && len(placed) > most.clusters) || len(names) != len(plan.Batches) {
			t.Fatalf("%s breaks the limit of %d, or repeats a name", batchesOf(plan), most.clusters)
		}
		if got := slices.Sorted(slices.Values(append(placed, plan.Deferred...))); !slices.Equal(got, slices.Sorted(slices.Values(all))) {
			t.Fatalf("%v became %s and %v", all, batchesOf(plan), plan.Deferred)
		}
	})
}

func TestParts_RunEachBatchOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan, _, _ := drawPlan(t)
		flags := pflag.NewFlagSet("plan", pflag.ContinueOnError)
		config.AddFlags(flags, func(config.Option) bool { return true })
		lanes := rapid.SampledFrom([]string{"", "1", "2", "5"}).Draw(t, "parallel")
		options, err := config.Load(t.Context(), flags, func(name string) string { return map[string]string{"PIVOT_PARALLEL": lanes}[name] })
		if err != nil {
			t.Fatal(err)
		}
		names := append(middleParts(plan, options), "first", "last")
		for at := range plan.Batches {
			runners := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
				part, err := ParsePart(name)
				return err != nil || !part.has(plan, at)
			})
			if len(runners) != 1 {
				t.Fatalf("batch %d of %s is in the parts %v of %v", at+1, batchesOf(plan), runners, names)
			}
		}
	})
}

func TestVerdict(t *testing.T) {
	failed := func(code int) *record.Batch { return &record.Batch{State: record.BatchFailed, ExitCode: code} }
	moved := &record.Batch{State: record.BatchMoved}
	for name, test := range map[string]struct {
		batches []*record.Batch
		want    int
	}{
		"all moved":                        {[]*record.Batch{moved}, 0},
		"refused, with nothing changed":    {[]*record.Batch{failed(3), failed(3)}, 3},
		"refused, after another has moved": {[]*record.Batch{moved, failed(3)}, 5},
		"only temporary failures":          {[]*record.Batch{moved, failed(75)}, 75},
		"failures of two kinds":            {[]*record.Batch{failed(75), failed(3)}, 5},
	} {
		if got := fault.Code(Verdict(report.New("move"), test.batches, nil)); got != test.want {
			t.Errorf("%s: exit %d, want %d", name, got, test.want)
		}
	}
}
