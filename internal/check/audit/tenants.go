package audit

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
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
		key := o.Key()
		l.needOnEach(hosts[key.Namespace], key, RuleLeftover, "only the source has it", "bring it along with --with-namespace")
		for _, target := range hosts[key.Namespace] {
			if isThere, _ := l.compare(target, key); isThere && key.Is(object.RoleBinding) {
				l.checkRole(target, key)
			}
		}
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
	if binding == nil || !rules.RoleOf(binding).Is(object.ClusterRole) {
		return
	}
	role := rules.RoleOf(binding)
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
	for _, way := range l.homesOn(target, name) {
		theirs := target.whole(object.KeyOf(object.Namespace, "", way.Key(object.Key{Namespace: name}).Namespace))
		if ours == nil || theirs == nil {
			continue
		}
		lacking = slices.DeleteFunc(slices.Sorted(maps.Keys(ours.Meta.Labels)), func(label string) bool {
			value, has := theirs.Meta.Labels[label]
			return label == corev1.LabelMetadataName || (has && value == ours.Meta.Labels[label])
		})
		if len(lacking) == 0 {
			return
		}
	}
	if len(lacking) > 0 {
		l.found(RuleLeftover, key, "on "+l.nameOf(target)+" it lacks the source's labels "+strings.Join(lacking, ", "), "label it there"+orGiveUp)
	}
}
