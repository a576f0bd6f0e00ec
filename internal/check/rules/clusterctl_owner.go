package rules

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// clusterctlOwner warns of objects that an old clusterctl once moved. It owns all their fields, so that no applier can remove one.
func clusterctlOwner(in Input) (result Result) {
	var affected []object.Key
	for _, item := range in.Items() {
		if slices.ContainsFunc(item.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Manager == pausing.Clusterctl && object.FieldsOf(entry).WithPrefix(fieldpath.FieldNameElement("spec")).Leaves().Size() > 1
		}) {
			affected = append(affected, item.Key())
		}
	}
	if len(affected) > 0 && !slices.Contains(in.Selection.DropManagers, pausing.Clusterctl) {
		result.warnf("clusterctl owns the fields of %s, such as %s, so server-side apply cannot remove them; --drop-manager clusterctl leaves its entries out",
			report.Count(len(affected), "object"), affected[0])
	}
	return result
}
