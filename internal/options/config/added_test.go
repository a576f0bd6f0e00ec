package config

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

func TestOptions_AreReadAsAShellWould(t *testing.T) {
	c, err := loadAll(t, "-n fleet", map[string]string{"PIVOT_OPTIONS": "-l 'env in (a, b)' --reason \"$(id) `x`\"\n--strict=false", "PIVOT_STRICT": "true"})
	if err != nil || c.Selector != "env in (a, b)" || c.Reason != "$(id) `x`" || c.Strict {
		t.Errorf("got %+v, %v", c, err)
	}
	for more, want := range map[string]string{
		"--nonsense": "unknown flag", "--reason 'open": "write flags as on", "--reason two words": "is no flag", "--batch 5": "capi-pivot-sweep",
		"--plan other": "the run makes its own", "--dry-run": "shows its plan first", "-n other": "both in options", "--backup file": "would end with the pod",
		"--run-id other": "the template sets it", "-l a -l b": "more than once",
	} {
		if _, err := loadAll(t, "-n fleet --plan run: --run-id 1", map[string]string{"PIVOT_OPTIONS": more}); fault.Code(err) != fault.CodeUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", more, err)
		}
	}
}

func TestParameters_CountAsFlags(t *testing.T) {
	ofWorkflow, _ := json.Marshal(`[{"name":"dry-run","value":"true"},{"name":"options","value":"-n fleet"},{"name":"approval","value":"1h"},{"name":"image","value":""}]`)
	c, err := load(t, "", map[string]string{
		"PIVOT_PARAMETERS": `[{"name":"cluster","value":"a,b"},{"name":"selector"},{"name":"declared","value":"approval"},{"name":"parameters","value":` + string(ofWorkflow) + `}]`, "PIVOT_DECLARED": "declared",
	})
	if err != nil || !c.DryRun || c.Namespace != "fleet" || len(c.Cluster) != 2 {
		t.Errorf("got %+v, %v", c, err)
	}
	for parameters, want := range map[string]string{
		`{"name":"dryrun","value":"true"}`:                                  "dryrun is no option",
		`{"name":"dry-run","value":"yes"}`:                                  `dry-run is "yes"`,
		`{"name":"image","value":"other"}`:                                  "the parameter image is gone",
		`{"name":"batch","value":"2"}`:                                      "cannot have --batch",
		`{"name":"rebase","value":"true"}`:                                  "belongs to another command",
		`{"name":"cluster","value":["a"]}`:                                  "cluster is a list",
		`{"name":"cluster","valueFrom":{"configMapKeyRef":{}}}`:             "comes from elsewhere",
		`{"name":"all","value":"true"},{"name":"all","value":"false"}`:      "all is set by the template",
		`{"name":"name","value":"a"},{"name":"options","value":"--name b"}`: "both in options",
	} {
		if _, err := load(t, "", map[string]string{"PIVOT_PARAMETERS": "[" + parameters + "]"}); fault.Code(err) != fault.CodeUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", parameters, err)
		}
	}
}
