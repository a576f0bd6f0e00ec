package move

import (
	"cmp"
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/pausing"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/transfer"
)

// wasLive reports whether the move's own copy of a Cluster is or has been unpaused. current may be nil.
func (m *Move) wasLive(entry *record.Entry, current *object.Object) bool {
	if current == nil || entry.WasLive || !m.Created(entry, current) {
		return entry.WasLive
	}
	// Only a controller that finds a Cluster unpaused sets its observedGeneration.
	return pausing.WasUnpaused(current) || (current.Has("status", "observedGeneration") && !m.KeepsStatus(object.Cluster))
}

// NoteLiveCopies notes which of the Clusters found on the target have been live, and reports whether any has.
// It has to come before their deletion marks, which pause them again.
func (m *Move) NoteLiveCopies(found []Found) (anyLive bool) {
	for _, one := range found {
		if one.Is(object.Cluster) && one.Entry != nil && m.wasLive(one.Entry, one.Object) {
			one.Entry.WasLive, anyLive = true, true
		}
	}
	return anyLive
}

// keepLiveCopies takes the objects of a Cluster that has been live out of the Transfer, if they have gone their own way.
func (m *Move) keepLiveCopies(view *View) {
	if !m.Record.IsOpen() {
		return
	}
	for _, entry := range m.Entries(isCluster) {
		entry.WasLive = m.wasLive(entry, view.Copies[entry.Key])
		if !entry.WasLive || m.Record.Taken {
			continue
		}
		var own []*transfer.Item
		cluster := protocol.Cluster{Key: entry.Key, WasLive: true}
		for key, selected := range view.Plan.Items {
			item := view.Transfer.Items[key]
			if selected.Cluster != entry.Key && !slices.Contains(selected.EssentialTo, entry.Key) {
				continue
			}
			own = append(own, item)
			if view.Transfer.Diverged(item) {
				cluster.Differing = append(cluster.Differing, key)
			}
		}
		view.Live = append(view.Live, m.Objections(protocol.WriteCopies, []protocol.Cluster{cluster})...)
		for _, item := range own {
			item.Kept = item.Kept || len(cluster.Differing) > 0
		}
	}
}

// requireNoLiveCopy stops a move before its commit. After it, such a copy holds back only its own Cluster.
func (m *Move) requireNoLiveCopy(ctx context.Context, view *View) error {
	if m.Committed() || len(view.Live) == 0 {
		return nil
	}
	return cmp.Or(m.Save(ctx), m.Halt(view.Live))
}
