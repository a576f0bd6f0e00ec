package rules

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// maxUpdateManagers is how many Update entries the API server keeps apart in managedFields.
const maxUpdateManagers = 10

// fieldManagerLimit warns of an object whose pause would be one Update entry too many. Any other write would do the same to it.
func fieldManagerLimit(in Input) (result Result) {
	for _, item := range in.Items() {
		updaters := 0
		for _, entry := range item.Meta.ManagedFields {
			if entry.Operation == metav1.ManagedFieldsOperationUpdate && !object.IsMovers(entry) {
				updaters++
			}
		}
		if updaters >= maxUpdateManagers && !item.Pause.IsZero() {
			result.warnf("%s has ten Update managers, so the API server merges its two oldest when it is paused", item.Key())
		}
	}
	return result
}
