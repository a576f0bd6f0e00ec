package snapshot

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// ListIn brings the open attempt's entries up to date with the snapshot. It does not save them.
func (s *Snapshot) ListIn(a *attempt.Attempt) {
	if !a.IsOpen() {
		return
	}
	entries := a.Record.Entries
	// Once the pause is complete, what a Cluster needed stays essential, even if whatever referred to it is lost.
	if a.IsIn(plan.Pausing) {
		for _, entry := range entries {
			entry.Essential, entry.NeededBy = entry.IsLasting(), nil
		}
	}
	for key, selected := range s.Plan.Items {
		entry := a.Entry(key)
		entries[key] = entry
		listOriginal(entry, selected, a.Selection.Allows(config.AllowUnready))
		if s.FromBackup {
			entry.Displaced = pausing.Displaces(selected.Object, selected.Pause, a.Mover(), nil)
		}
		if s.Transfer != nil && !s.hasStranger(a, entry) {
			listCopy(entry, s.Transfer.Items[key], a.Committed())
		}
	}
	for _, key := range s.vanished {
		delete(entries, key)
	}
	for key, uid := range s.standIns {
		entries[key].CopyUID = uid
	}
	for _, key := range s.wasLive {
		entries[key].WasLive = true
	}
	a.Count()
}

func listOriginal(entry *record.Entry, selected *selection.Item, mayBeUnready bool) {
	if entry.Essential && entry.Cluster != selected.Cluster {
		entry.Essential, entry.NeededBy = false, append(entry.NeededBy, entry.Cluster)
	}
	entry.UID, entry.Fate, entry.Cluster, entry.MayLeave = selected.Meta.UID, selected.Fate, selected.Cluster, selected.MayLeave
	entry.Annotated = selected.Pause != selected.Traits.Pause
	for _, cluster := range selected.EssentialTo {
		entry.MarkEssential(cluster)
	}
	entry.HadNode = selected.Is(object.Machine) && selected.HasNode() && pausing.Controlled(selected.Object)
	entry.Controlled, entry.Ready = isAwaited(selected, mayBeUnready), nil
	if isProvidersPartOf(selected, object.Cluster) || isProvidersPartOf(selected, object.MachinePool) {
		entry.Ready = selected.ReadyConditions()
	}
	entry.Lacks = selected.Lacks
}

// isAwaited reports whether the target's controller has to take an object up before its Cluster is at rest.
// The status that says so has travelled, so only a provider's own objects show that it runs there.
func isAwaited(item *selection.Item, mayBeUnready bool) bool {
	switch {
	case item.Is(object.Cluster):
		return pausing.Controlled(item.Object) && (!mayBeUnready || item.Unprovisioned() == "")
	case item.Is(object.MachinePool):
		return item.Has("status", "observedGeneration") && pausing.PoolLacks(item.Object) == ""
	}
	return isProvidersPartOf(item, object.Cluster) && item.Acknowledges() && pausing.Controlled(item.Object)
}

func isProvidersPartOf(item *selection.Item, kind schema.GroupKind) bool {
	isProviders := strings.HasPrefix(item.Kind.Group, "infrastructure.") || strings.HasPrefix(item.Kind.Group, "controlplane.")
	return isProviders && item.IsMember() && !item.Key().IsInert() &&
		slices.ContainsFunc(item.Meta.OwnerReferences, func(owner metav1.OwnerReference) bool { return object.OwnerKind(owner) == kind })
}

// listCopy keeps the UID of a copy that is lost for now, because only that tells the guards when a stranger has taken its place.
func listCopy(entry *record.Entry, item *transfer.Item, committed bool) {
	var uid types.UID
	if item.Copy != nil {
		uid = item.Copy.Meta.UID
	}
	if uid != entry.CopyUID && !entry.Is(object.Cluster) { // A host's new copy has never been live.
		entry.WasLive = false
	}
	entry.Held = entry.Held || item.IsHeld()
	if uid != "" || !committed {
		entry.CopyUID, entry.Adopted = uid, item.Ownership >= transfer.Adopted
	}
}
