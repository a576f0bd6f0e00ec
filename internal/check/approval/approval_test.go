package approval

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

func TestLoad_ReadsFormat1(t *testing.T) {
	plan, err := Load("testdata/plan-1.json")
	if err != nil {
		t.Fatal(err)
	}
	if plan.Digest != "2fac341ef0e09f3d" || len(plan.Objects) != 9 || len(plan.Clusters()) != 1 || plan.Options["batch"] != "5" || !plan.Selection.Allows("gitops") ||
		len(plan.Warnings) != 1 || plan.Breaks[0].Object.Name != "reader" {
		t.Errorf("got %+v", plan)
	}
}

func TestLoad_RefusesWhatCouldNotBind(t *testing.T) {
	sample, _ := os.ReadFile("testdata/plan-1.json")
	for content, want := range map[string]string{
		"": "is damaged", string(sample[:500]): "is damaged", "[]": "is damaged", "{}": "lacks a format", `{"format": 2, "objects": 1}`: "has format 2",
		strings.Replace(string(sample), `"allow"`, `"alow"`, 1): `unknown field "alow"`,
	} {
		path := filepath.Join(t.TempDir(), "plan.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); fault.Code(err) != fault.CodeUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gives %v, want %q", content, err, want)
		}
	}
}

// The checksums are part of format 1: a plan saved today has to match in a later release.
func TestSums_StayTheSameThroughAPauseAndScaling(t *testing.T) {
	sumOf := func(spec string) string {
		cluster := objecttest.New("Cluster a: {spec: {" + spec + "}}")
		cluster.Meta.UID = "u"
		summed := sums(&selection.Item{Object: cluster})
		return summed["spec.paused"] + summed["spec.topology"]
	}
	const want = "a0e493af09d6edf4"
	for spec, isSame := range map[string]bool{
		"topology: {version: v1, workers: [{name: w}], variables: [{value: {replicas: 1}}]}":                            true,
		"paused: true, topology: {version: v1, workers: [{name: w, replicas: 3}], variables: [{value: {replicas: 1}}]}": true,
		"topology: {version: v1, workers: [{name: w}], variables: [{value: {replicas: 2}}]}":                            false,
	} {
		if got := sumOf(spec); (got == want) != isSame {
			t.Errorf("%s has the sum %s", spec, got)
		}
	}
}

func TestNewWarnings_AreThoseThatSaySomethingNew(t *testing.T) {
	member := func(name, cluster string) Object {
		return Object{Key: objecttest.Key("Machine " + name), Fate: object.Moved, Cluster: objecttest.Key("Cluster " + cluster)}
	}
	plan := &Plan{Objects: []Object{member("a-0", "a")}, Warnings: []string{"Machine fleet/a-0 is odd", "left: Job fleet/x, Job fleet/y, and 3 more", "2 Clusters wait"}}
	for warning, isNew := range map[string]bool{
		"Machine fleet/a-1 is odd": false, "left: Job fleet/y": false, "1 Cluster wait": false,
		"Machine fleet/b-0 is odd": true, "Machine fleet/a-0 is even": true, "left: Job fleet/x, Job fleet/z": true,
	} {
		if got := plan.NewWarnings([]string{warning}, []Object{member("a-1", "a"), member("b-0", "b")}); (len(got) > 0) != isNew {
			t.Errorf("%q gives %v", warning, got)
		}
	}
}
