package admission

import (
	"context"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/kube"
)

// Mutators names the webhooks that may have changed an object. It reads one cluster's once, when it is first asked.
type Mutators struct {
	once        sync.Once
	controllers Controllers
}

// Suspects words which of them see a kind, as the end of a sentence, or is "" if none does.
func (m *Mutators) Suspects(ctx context.Context, cluster *kube.Cluster, groupKind schema.GroupKind) string {
	m.once.Do(func() {
		m.controllers, _ = Read(ctx, cluster) // It only adds a name to a message.
	})
	names, kind := sets.New[string](), cluster.Kinds[groupKind]
	for _, controller := range slices.Concat(m.controllers.For(admissionv1.Create, kind), m.controllers.For(admissionv1.Update, kind)) {
		if controller.Mutating {
			names.Insert(controller.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return ", perhaps by the admission webhook " + strings.Join(sets.List(names), " or ")
}
