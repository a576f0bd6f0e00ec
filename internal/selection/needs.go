package selection

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// search is one walk from some objects to all that they need.
type search struct {
	*index
	// bySelector counts an add-on as needed by each Cluster that its selector matches.
	bySelector bool
	// unmet, if set, is told of each reference that cannot be followed. Its target is nil if there is none in sight.
	unmet func(from *object.Object, pointer reference, target *object.Object)
	// login, if set, is told of each Secret that only a secret store needs. Such a one is not followed.
	login func(link)
}

// needs returns what the given objects need besides each other, nearest first.
func (s search) needs(given []*object.Object) []link {
	seen := sets.New(given...)
	var found []link
	// What is reached only through the operator that delivers a Secret is walked last, and without its logins.
	var direct, delivering []link
	visit := func(o *object.Object, isGiven bool, queue *[]link) {
		if !o.Key().IsData() {
			s.read(o)
		}
		for _, next := range s.neighbours(o, isGiven, seen) {
			switch {
			case seen.Has(next.to) || !s.travels(next.to) || s.isHost(next.to):
			case s.login != nil && queue == &delivering && next.to.Is(object.Secret) && !next.to.OwnedBy(o.Meta.UID):
				s.login(next)
			case o.Is(object.Secret) && !profile.IsClusterAPIs(next.to.Kind.Group):
				delivering = append(delivering, next)
			default:
				*queue = append(*queue, next)
			}
		}
	}
	drain := func(queue *[]link) {
		for i := 0; i < len(*queue); i++ {
			if next := (*queue)[i]; !seen.Has(next.to) {
				found = append(found, next)
				seen.Insert(next.to)
				visit(next.to, false, queue)
			}
		}
	}
	for _, o := range given {
		visit(o, true, &direct)
	}
	drain(&direct)
	drain(&delivering)
	return found
}

func (s search) neighbours(o *object.Object, isGiven bool, seen sets.Set[*object.Object]) []link {
	key := o.Key()
	var links []link
	for _, pointer := range s.needsOf(o) {
		target := s.Objects[pointer.to]
		if seen.Has(target) {
			continue
		}
		if target != nil && (s.isCommon(target) || s.isShareable(target)) && !s.isHost(target) {
			links = append(links, link{to: target, via: key, reason: key.String() + " refers to it in " + pointer.path, namesake: pointer.namesake})
		} else if s.unmet != nil {
			s.unmet(o, pointer, target)
		}
	}
	if !s.covers(key) {
		return links // In another namespace, only what is named comes along.
	}
	for _, reference := range o.Meta.OwnerReferences {
		// Two classes may share a template, and neither needs the other for that.
		if owner := s.byUID[reference.UID]; owner != nil && !seen.Has(owner) && !s.isOfSpareHost(owner) && (s.isCommon(owner) || (s.isShareable(owner) && !s.isCommon(o))) && (!s.servesMany(owner) || (isGiven && !s.isCommon(o))) {
			links = append(links, link{to: owner, via: key, reason: "owns " + key.String()})
		}
	}
	for _, dependent := range s.dependents[o.Meta.UID] {
		// In other namespaces only Secrets and ConfigMaps are taken: a global pool also owns other tenants' addresses.
		isNear := s.covers(dependent.Key()) || dependent.Key().IsData()
		if s.isCommon(dependent) && isNear && (s.isCommon(o) || s.traits(dependent).Shared) {
			links = append(links, link{to: dependent, via: key})
		}
	}
	if s.bySelector && o.Is(object.Cluster) {
		for _, addon := range s.addons {
			if SelectsCluster(addon, o) {
				links = append(links, link{to: addon, via: key, reason: "its selector matches " + key.String()})
			}
		}
	}
	return links
}

// foreignUsers returns the objects of other namespaces that may point into this one, and asks to see them:
// Clusters name a class, and their infrastructure and control planes name an identity.
func (x *index) foreignUsers() []*object.Object {
	x.unseen.Everywhere.Insert(object.Cluster)
	kinds := sets.New[schema.GroupKind]()
	for _, cluster := range x.clusters {
		if x.covers(cluster.Key()) {
			continue
		}
		for _, pointer := range x.references(cluster) {
			if pointer.path == "spec.infrastructureRef" || pointer.path == "spec.controlPlaneRef" {
				kinds.Insert(pointer.to.GroupKind())
			}
		}
	}
	x.unseen.Everywhere = x.unseen.Everywhere.Union(kinds)
	var users []*object.Object
	for _, o := range x.sorted {
		if !x.covers(o.Key()) && kinds.Has(o.Kind.GroupKind()) {
			users = append(users, o)
		}
	}
	return users
}
