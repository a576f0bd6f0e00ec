package rules

import (
	"fmt"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// LostField is the rule against a version that has no place for a field.
const LostField = "lost-field"

// lostFields refuses an object that the target takes only in a version which lacks a field that is set.
func lostFields(in Input) (result Result) {
	for _, key := range object.SortedKeys(in.Transfer.Items) {
		if item := in.Transfer.Items[key]; len(item.Lost) > 0 {
			result.refuse(fault.Problem{
				Rule: LostField, Object: key.String(),
				Cause:  fmt.Sprintf("the target does not serve %s, and in %s %s", in.Plan.Items[key].Kind.Version, item.Desired.Kind.Version, object.Summarize(item.Lost)),
				Remedy: "upgrade its provider or CRD on the target",
			})
		}
	}
	return result
}

// unheldFields refuses a kind of which no served version is complete, since even the pause could cut a field out of an original.
func unheldFields(in Input) (result Result) {
	for _, item := range in.Items() {
		if kind := in.SourceKinds[item.Kind.GroupKind()]; len(kind.Lacks) > 0 && !in.FromBackup {
			result.refuse(fault.Problem{
				Rule: LostField, Object: item.Key().String(), Remedy: "have its CRD serve the storage version",
				Cause: fmt.Sprintf("the source does not serve its storage version, and %s, the fullest, lacks %s", kind.Version, strings.Join(kind.Lacks, ", ")),
			})
		}
	}
	return result
}
