package selection

import (
	"fmt"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// RuleSplitPool is the rule against an address pool that would be in use on both sides.
const RuleSplitPool = "split-pool"

// checkPools finds the pools that have users both in the move and outside it.
func (s *selector) checkPools() {
	for _, item := range s.items() {
		if !TraitsOf(item.Kind.GroupKind()).Pool {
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
	isAddress := o.Kind.Kind == object.IPAddress.Kind
	if isAddress && o.OwnedBy(pool.Meta.UID) {
		return true
	}
	return (isAddress || !x.isCommon(o)) && slices.ContainsFunc(x.references(o), func(pointer reference) bool { return pointer.to == pool.Key() })
}
