package selection

import (
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// joinNamedSecrets gives a Cluster the Secrets that its controllers find by name, whoever owns them.
func (x *index) joinNamedSecrets(cluster object.Key) {
	endings := slices.Clone(object.SecretPurposes)
	for _, member := range x.members[cluster] {
		traits := x.traits(member.to)
		endings = append(append(endings, traits.Secrets...), traits.RequiredSecrets...)
	}
	slices.Sort(endings)
	for _, ending := range slices.Compact(endings) {
		secret := x.Objects[cluster.SecretNamed(ending)]
		if secret == nil || (!x.isCommon(secret) && x.namesAnother(secret, cluster)) {
			continue
		}
		x.namedSecrets[cluster] = append(x.namedSecrets[cluster], secret)
		if x.travels(secret) && !slices.Contains(x.memberOf[secret], cluster) {
			x.claimed.Insert(secret)
			x.join(claim{link{to: secret, via: cluster, reason: "named after the Cluster"}, cluster})
		}
	}
}

// joinLabelledSecrets gives a Cluster the Secrets that have its label. Nothing says that they are its alone, so they also stay.
func (x *index) joinLabelledSecrets() {
	for _, o := range x.sorted {
		if !o.Is(object.Secret) || !x.isCommon(o) {
			continue
		}
		if cluster := x.Objects[clusterNamedBy(o)]; cluster != nil && x.travels(o) {
			x.kept[o] = "others may use it too"
			x.join(claim{link{to: o, via: cluster.Key(), reason: "carries the Cluster's name"}, cluster.Key()})
		}
	}
}

// lacksProfile reports whether a Cluster has a control plane that no profile describes.
func (x *index) lacksProfile(cluster *object.Object) bool {
	return slices.ContainsFunc(x.references(cluster), func(pointer reference) bool {
		return pointer.path == "spec.controlPlaneRef" && !x.profiles.Knows(pointer.to.GroupKind())
	})
}

// namedAfter returns the Cluster with the longest name that a Secret's begins with, or nil.
func (x *index) namedAfter(secret *object.Object) *object.Object {
	for name := secret.Meta.Name; strings.Contains(name, "-"); {
		name = name[:strings.LastIndex(name, "-")]
		if cluster := x.Objects[object.KeyOf(object.Cluster, secret.Meta.Namespace, name)]; cluster != nil {
			return cluster
		}
	}
	return nil
}

// keepMembers leaves on the source the members that are not the Cluster's alone. An owner that stays would make a Secret again.
func (s *selector) keepMembers() {
	mentioned := sync.OnceValue(s.namesThatStay)
	for _, item := range s.plan.Items {
		why := s.kept[item.Object]
		// No owner says that it is this Cluster's alone, so any sign of another user counts.
		if s.claimed.Has(item.Object) && !item.Is(object.Secret) && s.isShareable(item.Object) {
			isRemaining := func(cluster object.Key) bool { return s.plan.Items[cluster] == nil }
			if mentioned().Has(item.Meta.Name) || slices.ContainsFunc(s.clustersPointedAt(item.Object), isRemaining) {
				why = "a Cluster that stays may use it too"
			}
		}
		for _, reference := range item.Meta.OwnerReferences {
			owner := s.byUID[reference.UID]
			if item.Is(object.Secret) && s.claimed.Has(item.Object) && owner != nil && s.isCommon(owner) && !s.isMoved(owner) {
				why = "its owner " + owner.Key().String() + " stays"
			}
		}
		if why != "" && item.Fate == object.Moved && s.scope.Listed[item.Key()].Fate != object.Moved {
			item.Fate, item.Reason = object.Shared, item.Reason+"; "+why
		}
	}
}

// namesThatStay returns every text in the specs of the remaining Clusters' members.
func (s *selector) namesThatStay() sets.Set[string] {
	names := sets.New[string]()
	for _, o := range s.membersOf(s.isRemaining) {
		eachMention(o, func(m mention) { names.Insert(m.name) })
	}
	return names
}

// requireSecrets notes the Secrets that are missing although a controller would make new ones in their place.
// A move is refused for them. A restore goes on, since that may be all that is left, and keeps their Cluster paused.
func (s *selector) requireSecrets() {
	if s.scope.Fixed && !s.scope.FromBackup {
		return
	}
	endings, hasMachines := map[object.Key][]string{}, sets.New[object.Key]()
	for _, item := range s.plan.Items {
		endings[item.Cluster] = append(endings[item.Cluster], item.Traits.RequiredSecrets...)
		if s.scope.FromDump && item.Kind.Kind == "KubeadmControlPlane" && s.hasMadeKeys(item) {
			endings[item.Cluster] = append(endings[item.Cluster], object.KubeadmKeys...)
		}
		if cluster := s.Objects[item.Cluster]; cluster != nil && isControlPlaneMachine(item.Object, cluster) {
			hasMachines.Insert(item.Cluster)
		}
	}
	for key, required := range endings {
		cluster := s.plan.Items[key]
		if cluster == nil || (cluster.Unprovisioned() != "" && !hasMachines.Has(key)) {
			continue
		}
		if ca := key.SecretNamed("ca"); hasMachines.Has(key) && s.scope.Strict && !s.scope.Excludes(ca) {
			required = append(required, "ca")
		} else if hasMachines.Has(key) && s.Objects[ca] == nil && !slices.Contains(required, "ca") {
			s.warnf("%s has control-plane Machines and no %s, so the target may make a new CA", key, ca)
		}
		for _, ending := range required {
			if secret := key.SecretNamed(ending); s.Objects[secret] == nil && s.scope.FromBackup {
				cluster.lack(secret)
			} else if s.Objects[secret] == nil {
				s.plan.Omitted[secret] = key
			}
		}
	}
}

// hasMadeKeys reports whether a kubeadm control plane has been at work. It makes all its keys at once.
func (s *selector) hasMadeKeys(controlPlane *Item) bool {
	return controlPlane.Condition(clusterv1.PausedCondition).Present ||
		slices.ContainsFunc(object.KubeadmKeys, func(ending string) bool { return s.Objects[controlPlane.Cluster.SecretNamed(ending)] != nil })
}

func isControlPlaneMachine(o, cluster *object.Object) bool {
	if !o.Is(object.Machine) {
		return false
	}
	_, isLabelled := o.Meta.Labels[clusterv1.MachineControlPlaneLabel]
	owner := metav1.GetControllerOfNoCopy(&o.Meta)
	return isLabelled || (owner != nil && owner.Kind == cluster.Text("spec", "controlPlaneRef", "kind"))
}

// noteGaps gives the Clusters of a backup what they refer to and it lacks. No backup shows whether its source lacked that too.
func (s *selector) noteGaps() {
	if !s.scope.FromBackup || !s.scope.Strict {
		return
	}
	for _, item := range s.plan.Items {
		for _, key := range item.Missing() {
			for _, cluster := range item.NeededBy {
				if user := s.plan.Items[cluster]; user != nil && !key.Is(object.ClusterClass) { // It may get another class, which a rule checks.
					user.lack(key)
				}
			}
		}
	}
}

func (item *Item) lack(key object.Key) {
	if at, has := slices.BinarySearchFunc(item.Lacks, key, object.Key.Compare); !has {
		item.Lacks = slices.Insert(item.Lacks, at, key)
	}
}
