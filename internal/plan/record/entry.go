package record

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// Entry is what the move knows of one object.
type Entry struct {
	object.Key
	UID      types.UID   `json:"uid"`
	Fate     object.Fate `json:"fate"`
	Cluster  object.Key  `json:"cluster,omitzero"`
	MayLeave bool        `json:"mayLeave,omitempty"`
	// OfNamespace says that only --with-namespace has brought it.
	OfNamespace bool `json:"ofNamespace,omitempty"`
	// NeededBy are the Clusters, other than its own, and the hosts that cannot do without it.
	NeededBy []object.Key `json:"neededBy,omitempty"`
	// Named are the risks that the move's last stop offered for it, and Accepted those that the user has since accepted in a move.
	Named    []plan.Risk `json:"named,omitempty"`
	Accepted []plan.Risk `json:"accepted,omitempty"`
	// Annotated says that it is paused by Cluster API's annotation, although no profile says so.
	Annotated bool `json:"annotated,omitempty"`
	// Displaced is saved before the pause overwrites a value.
	Displaced *object.Displaced `json:"displaced,omitempty"`
	// CopyUID is the object's UID on the target. Adopted says that it was there already, so it is not ours to delete.
	CopyUID types.UID `json:"copyUID,omitempty"`
	Adopted bool      `json:"adopted,omitempty"`
	// Held says that the move holds the object on the target.
	Held bool `json:"held,omitempty"`
	// Copied is the original's resourceVersion when the copy last had its content. It tells a changed original from a damaged copy.
	Copied string `json:"copied,omitempty"`
	// Verified is the original's resourceVersion when verify last succeeded.
	Verified string `json:"verified,omitempty"`
	// Sum is a checksum of a staged original's content. It outlasts the writes of running controllers, as Verified does not.
	Sum string `json:"sum,omitempty"`
	// Behind says why a standby does not follow this unit, or could not wake it.
	Behind string `json:"behind,omitempty"`
	// TornDown says that this Cluster's or host's controller was seen deleting it, and TakenBy names another move that held it.
	TornDown bool   `json:"tornDown,omitempty"`
	TakenBy  string `json:"takenBy,omitempty"`

	// HadNode says that a controller on the source had found this Machine's Node.
	HadNode bool `json:"hadNode,omitempty"`
	// Keys has a checksum for each of this Cluster's authorities, by the ending of its Secret's name.
	Keys map[string]string `json:"keys,omitempty"`
	// Lacks are the objects that this Cluster cannot do without, and that its backup does not have.
	Lacks []object.Key `json:"lacks,omitempty"`
	// Controlled says that a controller on the source looked after this Cluster, its infrastructure, its control plane or a MachinePool.
	Controlled bool `json:"controlled,omitempty"`
	// Ready are the conditions that held on this infrastructure of a Cluster or a MachinePool, or on this control plane.
	Ready []string `json:"ready,omitempty"`
	// WasLive says that this Cluster's or host's copy was found unpaused.
	WasLive bool `json:"wasLive,omitempty"`
	// LeftPaused says that the move was closed although this Cluster could not be woken.
	LeftPaused bool `json:"leftPaused,omitempty"`
	// TrackedBy names the record's Trackers that apply it, and Stays says that release has left it on the source.
	TrackedBy []string `json:"trackedBy,omitempty"`
	Stays     bool     `json:"stays,omitempty"`
}

// IsMember reports whether the object moves with a Cluster.
func (e *Entry) IsMember() bool { return e.Fate == object.Moved && !e.Cluster.IsZero() }

// Units returns its own unit, and those that cannot do without it.
func (e *Entry) Units() []object.Key {
	return append([]object.Key{cmp.Or(e.Cluster, e.Key)}, e.NeededBy...)
}

// Need notes that a unit cannot do without the object.
func (e *Entry) Need(unit object.Key) {
	if !unit.IsZero() && !slices.Contains(e.Units(), unit) {
		e.NeededBy = append(e.NeededBy, unit)
	}
}

// IsLasting reports whether the object lives as long as its Cluster does.
func (e *Entry) IsLasting() bool { return plan.IsLasting(e.Key, e.Cluster) }

// IsAuthority reports whether the object is a Secret that its Cluster's Nodes trust, so that no new one can take its place.
func (e *Entry) IsAuthority() bool {
	return slices.ContainsFunc(object.Authorities, func(ending string) bool { return e.Key == e.Cluster.SecretNamed(ending) })
}

// Accept keeps a risk that the user has accepted for the object, for the move's later commands.
func (e *Entry) Accept(risk plan.Risk) {
	if !slices.Contains(e.Accepted, risk) {
		e.Accepted = append(e.Accepted, risk)
	}
}
