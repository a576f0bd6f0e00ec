package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/nemesis"
)

// PIVOT_TEST_SEEDS chooses other seeds, as FIRST-LAST.
func TestNemesis(t *testing.T) {
	var first, last uint64
	if _, err := fmt.Sscanf(cmp.Or(os.Getenv("PIVOT_TEST_SEEDS"), "1-20"), "%d-%d", &first, &last); err != nil || last < first {
		t.Fatal("give the seeds as FIRST-LAST, such as 1-200")
	}
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { nemesis.Run(parallelCase(t), seed, false) })
		if seed%4 == 0 {
			t.Run(fmt.Sprint("standby ", seed), func(t *testing.T) { nemesis.Run(parallelCase(t), seed, true) })
		}
	}
}

// buildWithout builds pivot with the one match of a pattern cut out of a file.
func buildWithout(t *testing.T, c *lab.Case, file, pattern string) string {
	t.Helper()
	file = filepath.Join(rig.Root, file)
	code, err := os.ReadFile(file)
	lab.Must(t, err)
	cut := regexp.MustCompile(pattern)
	if found := len(cut.FindAll(code, -1)); found != 1 {
		t.Fatalf("%s has %d matches of %s, want 1", file, found, pattern)
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {file: c.WriteFile(cut.ReplaceAll(code, nil))}})
	lab.Must(t, err)
	program := filepath.Join(t.TempDir(), "pivot")
	_, err = lab.Go(t.Context(), rig.Root, nil, "build", "-ldflags=-s", "-overlay", c.WriteFile(overlay), "-o", program, "./images/pivot")
	lab.Must(t, err)
	return program
}

// Each play is run twice: the real pivot must break nothing in it, and one that lacks a guard must be caught.
func TestNemesis_CatchesAMoverWithoutAGuard(t *testing.T) {
	const guards = "internal/plan/guards.go"
	steps := func(n *nemesis.Nemesis, names []string) {
		for _, name := range names {
			n.Pivot(name).Expect(0)
		}
	}
	for name, test := range map[string]struct {
		file, cut string
		play      func(*lab.Case, *nemesis.Nemesis)
		broken    string
	}{
		"last-copy on DeleteCopies": {
			guards, `\{LastCopy, DeleteCopies, \w+\},`,
			func(c *lab.Case, n *nemesis.Nemesis) {
				steps(n, []string{"pause", "copy"})
				c.Source.Remove("ConfigMap", "aa-settings")
				n.Pivot("rollback")
				// The stop has not named this one, so consent for its Cluster does not cover it.
				c.Source.Remove("Secret", "aa-0")
				n.Pivot("rollback", "--allow", "last-copy=Cluster/"+c.Namespace+"/aa", "--allow", "stay-paused")
			},
			"the last copy of Secret/aa-0 was deleted, on the target",
		},
		"incomplete on WakeTarget": {
			guards, `\{Incomplete, WakeTarget, \w+\},`,
			func(c *lab.Case, n *nemesis.Nemesis) {
				steps(n, eightSteps[1:7])
				c.Target.Remove("ConfigMap", "aa-settings")
				n.Pivot("unpause")
			},
			"Cluster/aa was woken on the target without ConfigMap/aa-settings",
		},
		"one-driver on WakeSource": {
			guards, `\{OneDriver, WakeSource, \w+\},`,
			func(c *lab.Case, n *nemesis.Nemesis) {
				steps(n, []string{"pause"})
				c.Target.Apply("gitops", "{kind: BareMetalHost, metadata: {name: spare}}")
				n.Pivot("rollback")
			},
			"BareMetalHost/spare was woken on the source as a second driver",
		},
		"the look after the deletion marks": {
			"internal/flow/loop/delete.go", `Confirm: confirm`,
			func(c *lab.Case, n *nemesis.Nemesis) {
				steps(n, []string{"pause", "copy"})
				marks := func(call *lab.Call) bool { return call.Method == http.MethodPatch && call.Sends("delete-for-move") }
				n.PivotStruck(marks, func() { c.Source.Remove("ConfigMap", "aa-settings") }, "rollback")
			},
			"the last copy of ConfigMap/aa-settings was deleted, on the target",
		},
	} {
		t.Run(name, func(t *testing.T) {
			sound, flawed := parallelCase(t), rig.Case(t)
			flawed.Program = buildWithout(t, flawed, test.file, test.cut)
			ofSound, ofFlawed := nemesis.New(sound), nemesis.New(flawed)

			test.play(sound, ofSound)
			test.play(flawed, ofFlawed)

			if len(ofSound.Broken()) > 0 {
				t.Errorf("the real pivot is blamed:\n%s", ofSound.History())
			}
			if !slices.Contains(ofFlawed.Broken(), test.broken) {
				t.Errorf("the observer does not say that %s:\n%s", test.broken, ofFlawed.History())
			}
		})
	}
}
