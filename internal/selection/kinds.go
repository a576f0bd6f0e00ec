package selection

import (
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/fault"

	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// kindFacts are what holds for all objects of a kind. They are worked out once, because a selection asks them of every object.
type kindFacts struct {
	object.Kind
	traits *profile.Traits
	// rules are the profiles' references to served kinds, and ignored the paths that are not followed. A template also has those of what it makes.
	rules   []profile.Reference
	ignored []profile.Path
	// moveLabel is the one on its CRD, or "".
	moveLabel string
}

func (r *References) factsOf(kind schema.GroupKind) *kindFacts {
	if last := r.lastFacts.Load(); last != nil && last.GroupKind == kind {
		return last
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	facts := r.facts[kind]
	if facts == nil {
		facts = r.newFacts(kind)
		r.facts[kind] = facts
	}
	r.lastFacts.Store(facts)
	return facts
}

func (r *References) newFacts(kind schema.GroupKind) *kindFacts {
	traits := r.profiles.Of(kind)
	facts := &kindFacts{
		Kind: r.Kinds[kind], traits: traits, rules: slices.Concat(traits.References, r.general), ignored: traits.IgnoreReferences,
		moveLabel: moveLabelIn(r.Kinds[kind].Labels),
	}
	facts.GroupKind = kind
	if name, isTemplate := strings.CutSuffix(kind.Kind, "Template"); isTemplate {
		stamped := r.profiles.Of(schema.GroupKind{Group: kind.Group, Kind: name})
		facts.rules = slices.Concat(facts.rules, stamped.References)
		for _, path := range stamped.IgnoreReferences {
			facts.ignored = append(slices.Clip(facts.ignored), "spec.template."+path)
		}
	}
	facts.rules = slices.DeleteFunc(facts.rules, func(rule profile.Reference) bool {
		_, served := r.Kinds[schema.GroupKind(rule.Kind)]
		return !served
	})
	return facts
}

func (r *References) traits(o *object.Object) *profile.Traits {
	return r.factsOf(o.Kind.GroupKind()).traits
}

func (r *References) travelsByKind(kind schema.GroupKind) bool {
	return kind == object.Secret || kind == object.ConfigMap || r.factsOf(kind).Custom || r.include.Has(kind)
}

// moveLabelIn returns the short name of clusterctl's move label, or "".
func moveLabelIn(labels map[string]string) string {
	for _, label := range []string{clusterctlv1.ClusterctlMoveHierarchyLabel, clusterctlv1.ClusterctlMoveLabel} {
		if _, has := labels[label]; has {
			return label[strings.Index(label, "/")+1:]
		}
	}
	return ""
}

// idleKinds returns a problem for each kind of --include-kind that brings nothing along, where the user must have meant the objects that stay.
func (s *selector) idleKinds(isTaken func(*object.Object) bool) (problems []fault.Problem) {
	for kind := range s.scope.Include {
		isOfKind := func(o *object.Object) bool { return o.Is(kind) }
		isMeant := slices.Contains(NamespaceKinds, kind) || slices.ContainsFunc(s.sorted, isOfKind)
		if isMeant && !slices.ContainsFunc(s.sorted, func(o *object.Object) bool { return isOfKind(o) && isTaken(o) }) {
			problems = append(problems, fault.Problem{
				Rule: "include-kind", Object: "--include-kind " + kind.String(), Cause: "it moves only dependents, and nothing that is selected owns one",
				Remedy: "leave it out, and use --with-namespace for a tenant's objects, or --include for single ones",
			})
		}
	}
	slices.SortFunc(problems, func(a, b fault.Problem) int { return strings.Compare(a.Object, b.Object) })
	return problems
}
