package object

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Manager is the field manager for writes that belong to no attempt, such as the record's.
const Manager = "capi-pivot"

// LeftPaused is the field manager of a pause that a move has left to a person, by which the watchdog finds it.
const LeftPaused = Manager + "-left-paused"

const copySuffix = "/copy"

// Mover is one attempt at one move. Its field manager names mark what it has created and what it holds.
type Mover struct {
	Move    string
	Attempt string
	// Earlier are attempts that were rolled back. A late request of theirs can still leave a mark.
	Earlier []string
}

// Holder is the field manager that owns this attempt's pauses and deletion marks.
func (m Mover) Holder() string { return Manager + "/" + m.Move + "/" + m.Attempt }

// Copier is the field manager that owns a copy's fields until their real owners are put back.
func (m Mover) Copier() string { return m.Holder() + copySuffix }

// Wrote reports whether the entry comes from this move.
func (m Mover) Wrote(entry metav1.ManagedFieldsEntry) bool {
	attempt, ours := strings.CutPrefix(strings.TrimSuffix(entry.Manager, copySuffix), Manager+"/"+m.Move+"/")
	return ours && (attempt == m.Attempt || slices.Contains(m.Earlier, attempt))
}

// IsHold reports whether the entry is a hold of this move.
func (m Mover) IsHold(entry metav1.ManagedFieldsEntry) bool { return m.Wrote(entry) && IsHold(entry) }

// Holds reports whether this move holds the object.
func (m Mover) Holds(o *Object) bool { return slices.ContainsFunc(o.Meta.ManagedFields, m.IsHold) }

// Marked reports whether the object still carries the mark of a copy that this move made.
func (m Mover) Marked(o *Object) bool {
	return slices.ContainsFunc(o.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return m.Wrote(entry) && !IsHold(entry)
	})
}

// Created reports whether an object on the target itself shows that this move made it.
func (m Mover) Created(o *Object) bool {
	return m.Marked(o) || m.HoldsAsCreated(o) || (o.Is(Cluster) && m.Holds(o)) // No move adopts a Cluster.
}

// IsHeldAsCreated reports whether any move's hold says that the object is a copy which it made.
func (o *Object) IsHeldAsCreated() bool {
	return slices.ContainsFunc(o.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return Owns(entry, CreatedPath) })
}

// HoldsAsCreated reports whether this move's hold says that the object is a copy which it made.
func (m Mover) HoldsAsCreated(o *Object) bool {
	return slices.ContainsFunc(o.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return m.IsHold(entry) && Owns(entry, CreatedPath) })
}

// IsHeldCopy reports whether the object shows that some move has created it, and is not done with it.
func IsHeldCopy(o *Object) bool {
	return slices.ContainsFunc(o.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return IsMovers(entry) && (!IsHold(entry) || Owns(entry, CreatedPath))
	})
}

// HoldIn moves the holds of a Clone to a version. The server wipes all entries if one has a version that lacks a field of the object.
func (o *Object) HoldIn(version string) {
	holds := slices.DeleteFunc(slices.Clone(o.Meta.ManagedFields), func(entry metav1.ManagedFieldsEntry) bool { return !IsHold(entry) })
	o.Meta.ManagedFields = slices.DeleteFunc(o.Meta.ManagedFields, IsHold)
	for _, hold := range holds {
		hold.APIVersion = o.Kind.Group + "/" + version
		o.Grant(hold, FieldsOf(hold))
	}
}

// Holders returns the attempts that hold the object.
func Holders(o *Object) []Mover {
	var holders []Mover
	for _, entry := range o.Meta.ManagedFields {
		if parts := strings.Split(entry.Manager, "/"); IsHold(entry) && len(parts) == 3 {
			holders = append(holders, Mover{Move: parts[1], Attempt: parts[2]})
		}
	}
	return holders
}

// OtherHolder returns the name of another move that holds the object, or "".
func (m Mover) OtherHolder(o *Object) string {
	for _, entry := range o.Meta.ManagedFields {
		if IsHold(entry) && !m.Wrote(entry) {
			return strings.Split(entry.Manager, "/")[1]
		}
	}
	return ""
}

// IsMovers reports whether any move wrote the entry.
func IsMovers(entry metav1.ManagedFieldsEntry) bool {
	return strings.HasPrefix(entry.Manager, Manager+"/")
}

// IsHold reports whether the entry is any move's hold.
func IsHold(entry metav1.ManagedFieldsEntry) bool {
	return IsMovers(entry) && !strings.HasSuffix(entry.Manager, copySuffix)
}

// Fate is what a move does with an object.
type Fate string

// The fates.
const (
	Moved  Fate = "moved"
	Shared Fate = "shared"
	Left   Fate = "left"
)
