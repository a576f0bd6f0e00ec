package selection

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// RuleSplitPool is the rule against an address pool that would be in use on both sides.
const RuleSplitPool = "split-pool"

func (x *index) isPool(key object.Key) bool {
	return x.poolKinds.Has(key.GroupKind()) || x.profiles.Of(key.GroupKind()).Pool
}

func isAddress(o *object.Object) bool { return strings.HasSuffix(o.Kind.Kind, object.IPAddress.Kind) }

// notePool learns from an address or a claim for one that whatever it names as its pool is one.
func (x *index) notePool(o *object.Object) {
	if !isAddress(o) && !strings.HasSuffix(o.Kind.Kind, "AddressClaim") && !strings.HasSuffix(o.Kind.Kind, "IPClaim") {
		return
	}
	for _, pointer := range x.references(o) {
		if strings.HasPrefix(pointer.path, "spec.pool") && !pointer.to.IsData() {
			x.poolKinds.Insert(pointer.to.GroupKind())
		}
	}
}

// checkPools finds the pools that have users both in the move and outside it.
func (s *selector) checkPools() {
	for _, item := range s.plan.Sorted() {
		if !s.isPool(item.Key()) {
			continue
		}
		if item.Meta.Namespace == "" {
			s.unseen.Everywhere.Insert(object.IPAddress)
		}
		var going, staying *object.Object
		for _, o := range s.sorted {
			selected := s.plan.Items[o.Key()]
			switch {
			case !s.drawsFrom(o, item.Object):
			case selected != nil && selected.Fate == object.Moved:
				going = o
			default:
				staying = o
			}
		}
		if going != nil && staying != nil {
			s.problem(RuleSplitPool, item.Key().String(),
				fmt.Sprintf("%s would move and %s would stay, so both sides would hand out the same addresses", going.Key(), staying.Key()),
				"move all of the pool's Clusters together, or accept it with --allow split-pool")
		}
	}
}

// drawsFrom reports whether o holds one of the pool's addresses, or is a Cluster's member that would ask for one.
func (x *index) drawsFrom(o, pool *object.Object) bool {
	if isAddress(o) && o.OwnedBy(pool.Meta.UID) {
		return true
	}
	return (isAddress(o) || !x.isCommon(o)) && slices.ContainsFunc(x.references(o), func(pointer reference) bool { return pointer.to == pool.Key() })
}
