package rules

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/pausing"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// clusterctlOwner warns of objects that an old clusterctl once moved. It owns all their fields, so that no applier can remove one.
func clusterctlOwner(_ context.Context, m *move.Move, view *move.View) ([]fault.Problem, error) {
	var affected []object.Key
	for _, item := range view.Items() {
		if slices.ContainsFunc(item.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Manager == pausing.Clusterctl && object.FieldsOf(entry).WithPrefix(fieldpath.FieldNameElement("spec")).Leaves().Size() > 1
		}) {
			affected = append(affected, item.Key())
		}
	}
	if len(affected) > 0 && !slices.Contains(m.Selection.DropManagers, pausing.Clusterctl) {
		m.Report.Warn(fmt.Sprintf("clusterctl owns the fields of %s, such as %s, so server-side apply cannot remove them; --drop-manager clusterctl leaves its entries out",
			report.Count(len(affected), "object"), affected[0]))
	}
	return nil, nil
}
