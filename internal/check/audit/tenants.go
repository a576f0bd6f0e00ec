package audit

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/check/rules"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// namespaces requires what makes a tenant's namespace usable on each target that has its Clusters.
func (l leftovers) namespaces(tenants sets.Set[string]) {
	hosts := map[string][]*Side{}
	for _, target := range l.Targets {
		for name := range l.tenantsOn(target) {
			hosts[name] = append(hosts[name], target)
		}
	}
	for _, o := range l.Source.OfNamespaces(tenants) {
		key, targets := o.Key(), l.Targets
		// The first target that falls short speaks for all.
		for _, target := range hosts[key.Namespace] {
			targets = []*Side{target}
			if _, cause := l.shortfall(targets, key, RuleLeftover, "lacking"); cause != "" {
				break
			}
			if key.Is(object.RoleBinding) {
				l.checkRole(target, key)
			}
		}
		cause := "only the source has it"
		if len(targets) == 1 && len(l.Targets) > 1 {
			cause = l.nameOf(targets[0]) + " lacks it"
		}
		l.needEqual(targets, key, RuleLeftover, cause, "bring it along with --with-namespace")
	}
	for name, targets := range hosts {
		for _, target := range targets {
			l.checkNamespace(target, name)
		}
	}
}

// checkRole finds a binding that has arrived, and grants something else.
func (l leftovers) checkRole(target *Side, key object.Key) {
	binding := l.Source.whole(key)
	if binding == nil || binding.Text("roleRef", "kind") != object.ClusterRole.Kind {
		return
	}
	role := object.KeyOf(object.ClusterRole, "", binding.Text("roleRef", "name"))
	if ours, theirs := l.Source.whole(role), target.whole(role); ours != nil && rules.RoleShortfall(ours, theirs) != "" {
		l.found(RuleLeftover, role, rules.RoleShortfall(ours, theirs)+", and tenants are bound to it", "give the target the source's"+orGiveUp)
	}
}

// checkNamespace compares what a namespace has on both sides from the start: its labels, and its default ServiceAccount.
func (l leftovers) checkNamespace(target *Side, name string) {
	account := object.KeyOf(object.ServiceAccount, name, "default")
	if ours := l.Source.whole(account); ours != nil && selection.IsTailored(ours) {
		l.needEqual([]*Side{target}, account, RuleLeftover, "only the source's has its settings", "give them to the target's")
	}
	key := object.KeyOf(object.Namespace, "", name)
	ours := l.Source.whole(key)
	var lacking []string
	for _, way := range l.waysTo(target) {
		theirs := target.whole(object.KeyOf(object.Namespace, "", way.Key(object.Key{Namespace: name}).Namespace))
		if ours == nil || theirs == nil {
			continue
		}
		if lacking = sets.List(sets.KeySet(ours.Meta.Labels).Difference(sets.KeySet(theirs.Meta.Labels))); len(lacking) == 0 {
			return
		}
	}
	if len(lacking) > 0 {
		l.found(RuleLeftover, key, "on "+l.nameOf(target)+" it lacks the labels "+strings.Join(lacking, ", "), "label it there"+orGiveUp)
	}
}
