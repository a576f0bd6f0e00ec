package selection

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// RuleUnsupported is the rule against what no move can take.
const RuleUnsupported = "unsupported"

const staysBehind = ", whose data stays with the management cluster"

var (
	volumeClaim = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	statefulSet = schema.GroupKind{Group: appsv1.GroupName, Kind: "StatefulSet"}
)

// checkSupported refuses what a profile does, and whatever keeps data on a volume. That also goes for the dependents
// which a move would leave to the garbage collector, whatever the options say. It returns the Clusters that it has refused.
func (s *selector) checkSupported() sets.Set[object.Key] {
	refused, seen := sets.New[object.Key](), sets.New[*object.Object]()
	hasVolumes := slices.ContainsFunc(s.sorted, func(o *object.Object) bool { return o.Is(volumeClaim) })
	for _, item := range s.plan.Sorted() {
		for open := []*object.Object{item.Object}; len(open) > 0 && !s.scope.Committed; open = open[1:] {
			o := open[0]
			if why := s.whyUnsupported(o, hasVolumes); why != "" {
				cause, remedy, _ := strings.Cut(why, "; ")
				s.problem(RuleUnsupported, o.Key().String(), cause, cmp.Or(remedy, "leave its Cluster out of the selection"))
				refused.Insert(item.Cluster)
			}
			for _, dependent := range s.dependents[o.Meta.UID] {
				if (item.Leaves() || len(item.NeededBy) > 0) && !s.taken(dependent) && !seen.Has(dependent) && !dependent.Is(object.Cluster) {
					seen.Insert(dependent)
					open = append(open, dependent)
				}
			}
		}
	}
	for _, o := range s.sorted {
		// An unknown control plane may be a hosted one, whose claims have no owner.
		if !o.Is(volumeClaim) || seen.Has(o) || s.taken(o) || s.scope.Committed {
			continue
		}
		if cluster := s.plan.Items[clusterNamedBy(o)]; cluster != nil && s.lacksProfile(cluster.Object) {
			s.problem(RuleUnsupported, o.Key().String(), "it is a volume claim of "+cluster.Key().String()+staysBehind, "leave that Cluster out of the selection")
			refused.Insert(cluster.Key())
		}
	}
	return refused
}

func (s *selector) whyUnsupported(o *object.Object, hasVolumes bool) string {
	if why := s.judge(s.traits(o).Refuse, o); why != "" {
		return why
	}
	if o.Is(volumeClaim) {
		return "it is a volume claim" + staysBehind
	}
	runsPods := o.Kind.Group == appsv1.GroupName || o.Kind.Group == "batch" || o.Is(schema.GroupKind{Kind: "Pod"})
	if o.Is(statefulSet) || (runsPods && hasVolumes) {
		s.read(o)
	}
	if templates, _ := object.Field[[]any](o, "spec", "volumeClaimTemplates"); len(templates) > 0 {
		return "it has volume claims" + staysBehind
	}
	why := ""
	if hasVolumes {
		eachMention(o, func(m mention) {
			meansClaim := m.kind == volumeClaim.Kind || slices.ContainsFunc([]string{"claim", "pvc"}, func(word string) bool {
				return m.kind == "" && strings.Contains(strings.ToLower(m.field), word)
			})
			if key := object.KeyOf(volumeClaim, cmp.Or(m.namespace, o.Meta.Namespace), m.name); meansClaim && s.Objects[key] != nil {
				why = "it uses " + key.String() + staysBehind
			}
		})
	}
	return why
}
