package selection

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// RuleExclusive is the rule against an object of an exclusive kind that both sides would need.
const RuleExclusive = "exclusive"

// findHostsUsers gives each host to the machine that it names, and to whatever names it.
func (x *index) findHostsUsers() {
	if len(x.hosts) == 0 {
		return
	}
	for _, host := range x.hosts {
		x.read(host)
		for _, pointer := range x.references(host) {
			isMachine := profile.IsClusterAPIs(pointer.to.Group) && strings.HasSuffix(pointer.to.Kind, object.Machine.Kind)
			if pointer.path == "spec.consumerRef" || isMachine {
				x.softOwn(pointer.to, host, "the host of "+pointer.to.String())
			}
		}
	}
	for _, o := range x.sorted {
		if o.Key().IsInert() || x.servesMany(o) {
			continue
		}
		for _, pointer := range x.references(o) {
			if host := x.Objects[pointer.to]; host != nil && x.isHost(host) && !pointer.selected {
				x.softOwn(o.Key(), host, o.Key().String()+" refers to it in "+pointer.path)
			}
		}
	}
}

// isOfSpareHost reports whether a host that no Cluster uses owns the object. Hosts share things, and none needs another for that.
func (x *index) isOfSpareHost(o *object.Object) bool {
	return slices.ContainsFunc(o.Meta.OwnerReferences, func(reference metav1.OwnerReference) bool {
		host := x.byUID[reference.UID]
		return host != nil && x.isHost(host) && x.isCommon(host) && x.isCommon(o)
	})
}

// checkHosts refuses a host that cannot simply leave, and names those that stay unused.
func (s *selector) checkHosts() {
	var spare []object.Key
	for _, host := range s.hosts {
		key := host.Key()
		staying := slices.IndexFunc(s.memberOf[host], func(cluster object.Key) bool { return s.plan.Items[cluster] == nil })
		switch {
		case s.scope.Committed:
		case !s.taken(host):
			if s.isCommon(host) && s.covers(key) && !s.scope.Excludes(key) {
				s.leave(host, "no Cluster uses it")
				spare = append(spare, key)
			}
		case staying >= 0:
			s.problem(RuleExclusive, key.String(), s.memberOf[host][staying].String()+" stays and uses it too, and it cannot be on both sides", "select that Cluster too")
		case !s.covers(key):
			s.problem(RuleExclusive, key.String(), "it is in another namespace, where its dependents have not been looked for", "select the Cluster with --all-namespaces")
		}
		if s.taken(host) && key.Namespace == "" { // Its dependents may be in any namespace.
			s.unseen.Everywhere.Insert(s.Kinds.Surveyed()...)
		}
	}
	if len(spare) > 0 {
		s.warnf("spare hosts stay on the source: %s; bring one along with --include Kind/name", List(spare))
	}
}
