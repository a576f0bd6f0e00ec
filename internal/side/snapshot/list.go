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
	if a.IsOpen() {
		s.listIn(a)
	}
}

func (s *Snapshot) listIn(a *attempt.Attempt) {
	entries := a.Record.Entries
	// Until the pause is complete, controllers still replace objects. From then on the list only grows.
	if !a.Record.IsListed() {
		for key, entry := range entries {
			entry.NeededBy = nil
			if s.Plan.Items[key] == nil && !entry.IsLasting() && (!a.Record.Staged || entry.CopyUID == "") {
				delete(entries, key)
			}
		}
	}
	judge := s.judge(a)
	for key, selected := range s.Plan.Items {
		entry := a.Entry(key)
		entries[key] = entry
		listOriginal(entry, selected, a.Selection.Allows(config.AllowUnready, key, selected.Cluster))
		if s.FromBackup || a.IsIn(plan.Staged) {
			entry.Displaced = pausing.Displaces(selected.Object, selected.Pause, a.Mover(), nil)
		}
		if s.Transfer != nil && !judge.isOthers(entry) {
			listCopy(entry, s.Transfer.Items[key], a.Committed())
		}
	}
	s.listHostsNeeds(a)
	s.listKeys(a)
	for key, current := range s.Copies {
		if entry := entries[key]; entry != nil && s.Plan.Items[key] == nil && a.Created(entry, current) {
			entry.CopyUID = current.Meta.UID
		}
	}
	a.Count()
}

// listKeys lets an audit tell the CA that was moved from another. After the commit, a controller on the source may have made a new one.
func (s *Snapshot) listKeys(a *attempt.Attempt) {
	for key, cluster := range a.Record.Entries {
		if !key.Is(object.Cluster) || s.Plan.Items[key] == nil || a.Committed() {
			continue
		}
		sums := map[string]string{}
		for _, ending := range object.Authorities {
			if secret := s.Plan.Items[key.SecretNamed(ending)]; secret != nil && secret.Body != nil {
				sums[ending] = record.SumOf(secret.Object, cluster.UID)
			}
		}
		cluster.Keys = sums
	}
}

// listHostsNeeds notes what each host in no Cluster cannot do without: what it refers to, and what it owns.
func (s *Snapshot) listHostsNeeds(a *attempt.Attempt) {
	hosts := map[types.UID]object.Key{}
	for key, host := range s.Plan.Items {
		if host.Cluster.IsZero() && a.IsExclusive(key) {
			hosts[host.Meta.UID] = key
			for _, referent := range host.Referents {
				a.Entry(referent).Need(key)
			}
		}
	}
	for key, item := range s.Plan.Items {
		for _, owner := range item.Meta.OwnerReferences {
			a.Entry(key).Need(hosts[owner.UID])
		}
	}
}

func listOriginal(entry *record.Entry, selected *selection.Item, mayBeUnready bool) {
	earlier := entry.Cluster
	entry.UID, entry.Fate, entry.Cluster, entry.MayLeave = selected.Meta.UID, selected.Fate, selected.Cluster, selected.MayLeave
	entry.OfNamespace = selected.OfNamespace
	entry.Annotated = selected.Pause != selected.Traits.Pause
	for _, cluster := range append(slices.Clip(selected.NeededBy), earlier) {
		entry.Need(cluster)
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
