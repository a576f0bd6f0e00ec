package sample

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// ReplayWithPlan is Replay for a sample with a saved plan. It also returns the path of that plan, rewritten for the case.
func (s Sample) ReplayWithPlan(c *lab.Case, path string) (originals lab.Snapshot, rewritten string) {
	c.T.Helper()
	content, err := os.ReadFile(path)
	lab.Must(c.T, err)
	var plan struct {
		Objects []struct {
			Kind, Name string
			Sums       map[string]string
		}
	}
	lab.Must(c.T, json.Unmarshal(content, &plan))
	r, stored := s.replay(c), s.OriginalsByName()
	for _, planned := range plan.Objects {
		name := planned.Kind + "/" + planned.Name
		for field, sum := range planned.Sums {
			if sum != fieldSum(c.T, stored[name], field) {
				c.T.Fatalf("the plan's checksum of %s in %s is not that of the sample's object", field, name)
			}
			r.renames = append(r.renames, sum, fieldSum(c.T, r.originals[name], field))
		}
	}
	return r.originals, c.WriteFile(r.renameText(content))
}

// fieldSum is a checksum of format 1. Each begins with the object's UID, so a replica needs new ones.
func fieldSum(t lab.T, o *lab.Object, field string) string {
	var value any
	if field != "metadata.uid" {
		value, _, _ = unstructured.NestedFieldNoCopy(o.Object, strings.Split(field, ".")...)
	}
	encoded, err := json.Marshal(value)
	lab.Must(t, err)
	return fmt.Sprintf("%.8x", sha256.Sum256(append([]byte(o.GetUID()), encoded...)))
}
