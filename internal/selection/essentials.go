package selection

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

func (r *References) isProviders(kind schema.GroupKind) bool {
	return IsProviders(r.Kinds[kind], r.profiles)
}

// IsProviders reports whether a kind is Cluster API's own, or one that a provider has installed.
func IsProviders(kind object.Kind, profiles profile.Set) bool {
	_, installed := kind.Labels[clusterctlv1.ClusterctlLabel]
	_, provided := kind.Labels[clusterv1.ProviderNameLabel]
	return kind.Custom && (installed || provided || strings.HasSuffix(kind.Group, object.Cluster.Group) || profiles.Of(kind.GroupKind).Exclusive)
}

// findEssentials marks the objects that each Cluster cannot work without: its members in Cluster API's and its
// providers' groups, its certificate and kubeconfig Secrets, and whatever those refer to.
func (s *selector) findEssentials() {
	members := map[object.Key][]*object.Object{}
	for _, item := range s.plan.Items {
		if !item.Cluster.IsZero() {
			members[item.Cluster] = append(members[item.Cluster], item.Object)
		}
	}
	for _, cluster := range object.SortedKeys(members) {
		candidates := members[cluster]
		for _, member := range s.members[cluster] { // An object that two Clusters own has only the first as its Item.Cluster.
			candidates = append(candidates, member.to)
		}
		var start []object.Key
		for _, secret := range s.namedSecrets[cluster] {
			start = append(start, secret.Key())
		}
		for _, o := range candidates {
			if key := o.Key(); s.isProviders(key.GroupKind()) || key.IsCertificateOf(cluster) {
				start = append(start, key)
			}
			if len(s.scope.Exclude)+len(s.scope.Abandon) > 0 {
				start = append(start, s.keptOutMembers(o)...)
			}
		}
		s.markEssential(cluster, start)
	}
}

func (s *selector) markEssential(cluster object.Key, keys []object.Key) {
	for seen := sets.New[object.Key](); len(keys) > 0; keys = keys[1:] {
		key, item := keys[0], s.plan.Items[keys[0]]
		switch {
		case seen.Has(key):
		case item != nil:
			item.NeededBy = append(item.NeededBy, cluster)
			for _, pointer := range s.needsOf(item.Object) {
				if !pointer.guessed || !s.scope.Excludes(pointer.to) || s.isProviders(pointer.to.GroupKind()) { // The user knows better than a guess.
					keys = append(keys, pointer.to)
				}
			}
		case s.isKeptOut(key):
			s.plan.Omitted[key] = cluster
		case s.Objects[key] != nil && s.whySkipped(s.Objects[key]) != "":
			s.skip(s.Objects[key], s.whySkipped(s.Objects[key]))
			if profile.IsClusterAPIs(key.Group) {
				s.plan.Omitted[key] = cluster
			}
		}
		seen.Insert(key)
	}
}

// keptOutMembers returns the dependents of a member that would be essential, had the options not kept them out.
func (s *selector) keptOutMembers(member *object.Object) []object.Key {
	var keys []object.Key
	for _, dependent := range s.dependents[member.Meta.UID] {
		if key := dependent.Key(); s.isKeptOut(key) && s.isProviders(key.GroupKind()) && !key.Is(object.Cluster) {
			keys = append(keys, key)
		}
	}
	return keys
}

// isKeptOut reports whether --exclude or --abandon-kind keeps out an object that exists, or that could not be looked up.
func (s *selector) isKeptOut(key object.Key) bool {
	mayExist := s.Objects[key] != nil || s.Unreadable.Has(key.GroupKind()) || (!s.covers(key) && !s.Absent.Has(key))
	return mayExist && (s.scope.Excludes(key) || s.scope.Abandon.Has(key.GroupKind()))
}

// findBystanders notes the objects that stay, and from which release takes an owner that leaves.
func (s *selector) findBystanders() {
	leaves := func(o *object.Object) bool { return s.taken(o) && s.plan.Items[o.Key()].Leaves() }
	for _, item := range s.plan.Items {
		for _, dependent := range s.dependents[item.Meta.UID] {
			if item.Leaves() && !leaves(dependent) && !s.scope.Abandon.Has(dependent.Kind.GroupKind()) && !slices.Contains(s.plan.Bystanders, dependent) {
				s.plan.Bystanders = append(s.plan.Bystanders, dependent)
			}
		}
	}
}
