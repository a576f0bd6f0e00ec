package audit

import (
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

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
	remaining := l.tenantsOn(l.Source)
	for _, o := range l.Source.OfNamespaces(tenants) {
		key := o.Key()
		remedy := "bring it along with --with-namespace"
		if len(hosts[key.Namespace]) == 0 && !remaining.Has(key.Namespace) {
			remedy = "move its namespace by name, with -n " + key.Namespace + " --with-namespace"
		}
		l.needOnEach(hosts[key.Namespace], key, RuleLeftover, "only the source has it", remedy)
		if key.Is(object.RoleBinding) {
			l.checkRole(hosts[key.Namespace], key)
		}
	}
	for name, targets := range hosts {
		for _, target := range targets {
			l.checkNamespace(target, name)
		}
	}
	for _, key := range object.SortedKeys(l.Source.References.Objects) {
		if binding := l.Source.find(key); key.Is(object.ClusterRoleBinding) && !isInstalled(binding) {
			l.checkClusterRoleBinding(binding, tenants, hosts)
		}
	}
}

// checkRole finds a binding that has arrived, and grants something else. Without hosts, it looks wherever that has arrived.
func (l leftovers) checkRole(hosts []*Side, key object.Key) {
	binding := l.Source.whole(key)
	if binding == nil || !rules.RoleOf(binding).Is(object.ClusterRole) {
		return
	}
	role := rules.RoleOf(binding)
	if len(hosts) == 0 {
		hosts = l.Targets
	}
	for _, target := range hosts {
		if twin, _ := l.twinOn(target, key); twin == nil || twin.Terminating() {
			continue
		}
		if ours, theirs := l.Source.whole(role), target.whole(role); ours != nil && rules.RoleShortfall(ours, theirs) != "" {
			l.found(RuleLeftover, role, rules.RoleShortfall(ours, theirs)+", and tenants are bound to it", "give the target the source's"+orGiveUp)
		}
	}
}

// namespacesThatGrant returns those in which someone may work with Cluster API. That makes a tenant, even one without a Cluster today.
func (s *Side) namespacesThatGrant() sets.Set[string] {
	namespaces := sets.New[string]()
	for key, o := range s.References.Objects {
		if key.Is(object.RoleBinding) && !isInstalled(o) && s.grantsClusterAPI(key) {
			namespaces.Insert(key.Namespace)
		}
	}
	return namespaces
}

func (s *Side) grantsClusterAPI(key object.Key) bool {
	binding := s.whole(key)
	return binding != nil && rules.NamesClusterAPI(s.whole(rules.RoleOf(binding)))
}

// isInstalled tells a binding that comes with Kubernetes or with a provider.
func isInstalled(binding *object.Object) bool {
	return binding.Annotated(rbacv1.AutoUpdateAnnotationKey) || binding.Meta.Labels[clusterv1.ProviderNameLabel] != ""
}

// checkClusterRoleBinding requires one that gives a tenant's ServiceAccount any right, or people a right in Cluster API. No move carries it.
func (l leftovers) checkClusterRoleBinding(o *object.Object, tenants sets.Set[string], hosts map[string][]*Side) {
	key, ours := o.Key(), typedBinding(o)
	for _, subject := range ours.Subjects {
		isAccount := subject.Kind == rbacv1.ServiceAccountKind
		if (isAccount && !tenants.Has(subject.Namespace)) || (!isAccount && !l.Source.grantsClusterAPI(key)) {
			continue
		}
		for _, target := range l.Targets {
			if needing := hosts[subject.Namespace]; len(needing) > 0 && !slices.Contains(needing, target) {
				continue
			}
			wanted, theirs := subject, typedBinding(target.find(key))
			if isAccount {
				wanted.Namespace = l.homesOn(target, subject.Namespace)[0].Key(object.Key{Namespace: subject.Namespace}).Namespace
			}
			if theirs.RoleRef != ours.RoleRef || !slices.Contains(theirs.Subjects, wanted) {
				name := wanted.Kind + " " + path.Join(wanted.Namespace, wanted.Name)
				l.found(RuleLeftover, key, l.nameOf(target)+" does not bind "+name+" by it", "do that there"+orGiveUp)
			}
			l.checkRole([]*Side{target}, key)
		}
	}
}

func typedBinding(o *object.Object) (binding rbacv1.ClusterRoleBinding) {
	if o != nil {
		_ = o.Into(&binding) // The server has checked it.
	}
	return binding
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
