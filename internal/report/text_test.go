package report

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func sampleReport() *Report {
	r, cluster, machine := New("move"), objecttest.Key("Cluster a"), objecttest.Key("Machine m")
	r.Objects = []Outcome{
		{Key: objecttest.Key("Secret boot"), Fate: object.Moved, Reason: "owned", Cluster: cluster, Via: machine},
		{Key: objecttest.Key("Secret a-ca"), Fate: Adopted, Reason: "equal", Cluster: cluster, Via: cluster},
		{Key: machine, Fate: object.Moved, Reason: "owned", Cluster: cluster, Via: cluster},
		{Key: cluster, Fate: object.Moved, Reason: "named", Cluster: cluster},
		{Key: objecttest.Key("ClusterClass c"), Fate: object.Shared, Reason: "needed", Via: cluster, AlsoServes: []string{"fleet/b"}},
		{Key: objecttest.Key("Widget w"), Fate: object.Left, Reason: "excluded"},
	}
	r.Message = "Moved."
	return r
}

func TestText_ShowsWhatAPersonNeeds(t *testing.T) {
	const kinds = `KIND           MOVED   SHARED   ADOPTED
Cluster        1       0        0
ClusterClass   0       1        0
Machine        1       0        0
Secret         1       0        1

`
	const left = "Left on the source: Widget fleet/w: excluded\n\n"
	for name, test := range map[string]struct {
		edit func(*Report)
		err  error
		want string
	}{
		"a dry run draws the plan": {func(r *Report) { r.DryRun = true }, nil, `CLUSTER   MACHINES   OBJECTS   FATE
fleet/a   1          4         moved: named

Risks
  none

Shared, or part of no one Cluster
  ClusterClass fleet/c  (shared: needed); paused meanwhile for fleet/b

Left on the source
  Widget fleet/w  (left: excluded)

What breaks on the source
  none

Cluster fleet/a  (moved: named)
├─ Machine fleet/m  (moved: owned)
│  └─ Secret fleet/boot  (moved: owned)
└─ Secret fleet/a-ca  (adopted: equal)

` + kinds + "Moved.\n"},
		"a finished move tells its pause": {func(r *Report) { r.PausedSeconds = 61.4 }, nil, kinds + left + "Moved.\nThe Clusters were paused for 1m1s.\n"},
		"an open one tells what is next":  {func(r *Report) { r.PausedSeconds, r.Next = 1, "pivot copy" }, nil, kinds + left + "Moved.\nNext: pivot copy\n"},
		"a failure keeps its warnings, each once, and claims nothing": {func(r *Report) {
			for _, warning := range []string{"b", "a", "b"} {
				r.Warn(warning)
			}
		}, errors.New("broken"), left + "Warning: a\nWarning: b\n"},
		"status marks a mirror": {func(r *Report) {
			r.Objects, r.Message, r.Moves = nil, "", []MoveStatus{{Name: "m", Phase: "copied", Mirror: true, OpenedAt: time.Unix(0, 0), Clusters: []string{"fleet/a"}, ObjectCount: 6, PausedSeconds: 1.234, Next: "reown"}}
		}, nil, `MOVE           PHASE    PAUSED FOR   OPENED                 CLUSTERS
m (incoming)   copied   1.23s        1970-01-01T00:00:00Z   fleet/a

Move m
  Next: reown
`},
		"a wave accounts for every Cluster": {func(r *Report) {
			r.Objects, r.PausedSeconds, r.Wave = nil, 2, &Wave{
				Batches: []Batch{{Number: 1, Move: "w-1", State: "moved", Clusters: []string{"a"}, Note: "canary", PausedSeconds: 2}, {Number: 2, Move: "w-2", State: "waiting", Clusters: []string{"b", "c"}}},
				Moved:   []string{"a"}, Remaining: []string{"b", "c"}, Skipped: []Skipped{{Cluster: "d", Reason: "unready"}},
			}
		}, nil, `BATCH   MOVE   STATE     PAUSED FOR   CLUSTERS
1       w-1    moved     2s           a (canary)
2       w-2    waiting   -            b c
Skipped: d: unready
Remaining: b c

Moved.
The longest pause was 2s.
`},
	} {
		t.Run(name, func(t *testing.T) {
			r := sampleReport()
			test.edit(r)
			r.Close(test.err)
			if got := r.Text(); got != test.want {
				t.Errorf("got\n%s\nwant\n%s", got, test.want)
			}
		})
	}
}

func TestCount_WordsThePlural(t *testing.T) {
	if got, want := []string{Count(0, "Cluster"), Count(1, "batch"), Count(2, "batch")}, []string{"0 Clusters", "1 batch", "2 batches"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestText_APlanOfManyClustersIsItsSummary(t *testing.T) {
	r := sampleReport()
	for _, name := range []string{"b", "c", "d"} {
		key := objecttest.Key("Cluster " + name)
		r.Objects = append(r.Objects, Outcome{Key: key, Fate: object.Moved, Cluster: key})
	}
	r.DryRun = true
	r.Close(nil)
	brief := r.Text()
	r.Verbose = true
	if full := r.Text(); strings.Contains(brief, "Machine fleet/m") || !strings.Contains(brief, "fleet/d") || !strings.Contains(full, "Machine fleet/m") {
		t.Errorf("got\n%s\nand with -v\n%s", brief, full)
	}
}

func TestReport_TellsKindsOfOneNameApart(t *testing.T) {
	r := sampleReport()
	r.Objects = append(r.Objects, Outcome{Key: object.Key{Group: "tinkerbell.org", Kind: "Machine", Namespace: "fleet", Name: "m"}, Fate: object.Moved})
	r.DryRun = true
	r.Close(nil)
	for _, form := range []string{r.Text(), r.Markdown(), r.Mermaid()} {
		if !strings.Contains(form, "Machine.tinkerbell.org fleet/m") || !strings.Contains(form, "Machine.cluster.x-k8s.io fleet/m") || !strings.Contains(form, "Secret fleet/boot") {
			t.Errorf("got\n%s", form)
		}
	}
}

func TestMarkdown_HasAFailuresReasons(t *testing.T) {
	r := New("move")
	r.Close(fault.Refuse(fault.Problem{Object: "Secret a/b", Cause: "has the key <b>\x1b"}, fault.Problem{Cause: "two"}))
	const want = "## pivot move\n\n### Result\n\n- Exit code 3.\n- refused\n  - Secret a/b: has the key &lt;b\\>\\\\x1b\n  - two\n"
	if got := r.Markdown(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
