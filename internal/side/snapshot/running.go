package snapshot

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// judgeRunning adds to the entries' pairs what matters only where the source has run since they were copied.
func (j judge) judgeRunning(entries []*record.Entry, pairs []plan.Pair) {
	s, needed := j.snapshot, j.stillReferredTo(entries)
	for i, entry := range entries {
		p, selected := &pairs[i], s.Plan.Items[entry.Key]
		switch {
		case p.Original.Verdict == plan.Stranger && !p.Copy.Ours:
			p.Original.Verdict = j.presence(j.Originals[entry.Key])
		case entry.IsAuthority() && selected != nil && selected.Meta.UID != entry.UID && p.Copy.Ours && j.item(entry) != nil && len(j.item(entry).Differences) > 0:
			p.Original.Verdict = plan.Stranger // No Node would trust it.
		}
		_, isServed := s.Survey.Kinds[entry.GroupKind()]
		p.Original.Needed = p.Original.Verdict.IsLost() && (needed.Has(entry.Key) || j.hasLeftItsInfrastructure(entry) || !isServed || s.Survey.Unreadable.Has(entry.GroupKind()))
		p.Original.Unselected = selected == nil && p.Original.Verdict == plan.Present
		p.Original.MovedOn = entry.TornDown
		if selected != nil {
			p.Original.Claimed = entry.Is(object.Cluster) && j.attempt.Mover().OtherHolder(selected.Object) != ""
			p.Original.Unstoppable = (p.Copy.Ours || !p.Copy.Verdict.Exists()) && !j.snapshot.IsKnownToRest(selected, j.attempt.Selection.Profiles)
		}
	}
}

// judgeRetired finds the copies that the target's controllers have deleted since a failover: Machines, MachineSets, and what those owned.
func (j judge) judgeRetired(entries []*record.Entry, pairs []plan.Pair) {
	var retired []types.UID
	for known := -1; known < len(retired); {
		known = len(retired)
		for i, entry := range entries {
			p, original := &pairs[i], j.Originals[entry.Key]
			if p.Copy.Retired || p.Copy.Verdict != plan.Missing || !entry.IsMember() || entry.CopyUID == "" || original == nil || p.Exclusive {
				continue
			}
			if entry.Is(object.Machine) || entry.Is(object.MachineSet) || slices.ContainsFunc(retired, original.OwnedBy) {
				p.Copy.Retired, retired = true, append(retired, original.Meta.UID)
			}
		}
	}
}

// hasLeftItsInfrastructure tells a Machine that was lost from one that a controller has deleted, since that waits for the infrastructure to go.
func (j judge) hasLeftItsInfrastructure(entry *record.Entry) bool {
	machine := j.Copies[entry.Key]
	if !entry.Is(object.Machine) || machine == nil {
		return false
	}
	return slices.ContainsFunc(j.snapshot.Plan.References.Of(machine), func(key object.Key) bool {
		key.Namespace = entry.Namespace
		o := j.Originals[key]
		return key.Kind == machine.Text("spec", "infrastructureRef", "kind") && o != nil && o.Meta.UID == j.attempt.Entry(key).UID
	})
}

// stillReferredTo returns what the selected objects cannot do without, and have lost or have seen replaced.
func (j judge) stillReferredTo(entries []*record.Entry) sets.Set[object.Key] {
	needed := sets.New[object.Key]()
	for _, entry := range entries {
		item := j.snapshot.Plan.Items[entry.Key]
		if item == nil || item.Terminating() {
			continue
		}
		needed.Insert(item.Missing()...)
		for _, key := range item.Referents {
			if o := j.Originals[key]; o != nil && item.Meta.UID == entry.UID && !o.Terminating() {
				needed.Insert(key)
			}
		}
	}
	return needed
}

// IsKnownToRest reports whether a copy does nothing while its original is live. Any other is made only during the pause.
func (s *Snapshot) IsKnownToRest(item *selection.Item, profiles profile.Set) bool {
	kind := item.Kind.GroupKind()
	switch {
	case item.Key().IsInert() || !item.Pause.IsZero() || item.OfNamespace:
		return true
	case !s.Survey.Kinds[kind].Custom: // Kubernetes' own controllers know no pause.
		return !item.Has("spec")
	case profiles.Knows(kind):
		return item.Traits.Refuse.On(item.Object) == ""
	case item.IsMember() && (profile.IsClusterAPIs(kind.Group) || pausing.Controlled(item.Object)):
		return true
	}
	// Its controller may only not have seen it yet.
	mayHaveController := len(s.Survey.Kinds[kind].StatusVersions) > 0 || item.CarriedStatus(nil) != nil
	return len(item.Meta.Finalizers) == 0 && (profile.IsClusterAPIs(kind.Group) || !mayHaveController)
}
