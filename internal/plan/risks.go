package plan

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Risk is a value of --allow.
type Risk = string

// The risks of the guards.
const (
	// LostOriginal lets copies stand in for originals that are gone.
	LostOriginal Risk = "lost-original"
	// LiveCopy keeps a live copy as it is in a move, and deletes it in a rollback.
	LiveCopy Risk = "live-copy"
	// LastCopy deletes an object that the other side lacks.
	LastCopy Risk = "last-copy"
	// OutdatedBackup wakes a restored Cluster although its Nodes are not those of its backup.
	OutdatedBackup Risk = "outdated-backup"
	// StayPaused gets past no guard: it closes the move, and leaves paused what must not be woken.
	StayPaused Risk = "stay-paused"
)

// Destroys reports whether accepting a risk gives up an object, or changes to one.
func Destroys(risk Risk) bool { return risk == LostOriginal || risk == LiveCopy || risk == LastCopy }

// IsOfGuards reports whether a risk is one of the above.
func IsOfGuards(risk Risk) bool {
	return Destroys(risk) || risk == OutdatedBackup || risk == StayPaused
}

// Risks has, for each accepted risk, the subjects that it holds for.
type Risks map[Risk]sets.Set[object.Key]

// Has reports whether a risk is accepted for a subject.
func (r Risks) Has(risk Risk, subject object.Key) bool { return r[risk].Has(subject) }

// Add accepts a risk for a subject.
func (r Risks) Add(risk Risk, subject object.Key) {
	if r[risk] == nil {
		r[risk] = sets.New[object.Key]()
	}
	r[risk].Insert(subject)
}

// Subject returns what a risk has to be accepted for, to get past the objection. A loss is accepted object by object.
// All else goes by the unit, since a live Cluster never stops changing.
func (o Objection) Subject(risk Risk) object.Key {
	if risk == LostOriginal || risk == LastCopy {
		return o.Object
	}
	return o.Unit
}

// Allowance is one value of --allow: RISK, or RISK=OBJECT.
type Allowance string

// Allow returns the allowance of a risk for one object.
func Allow(risk Risk, key object.Key) Allowance {
	return Allowance(risk + "=" + key.Kind + "/" + key.Path())
}

// Risk returns the part before any equals sign.
func (a Allowance) Risk() Risk {
	risk, _, _ := strings.Cut(string(a), "=")
	return risk
}

// IsBare reports whether it names no object.
func (a Allowance) IsBare() bool { return string(a) == a.Risk() }

// Names reports whether it names the object: as Kind/name or Kind/namespace/name, and a Cluster also without its kind.
func (a Allowance) Names(key object.Key) bool {
	_, name, _ := strings.Cut(string(a), "=")
	isName := func(text string) bool { return text == key.Name || text == key.Path() }
	kind, rest, _ := strings.Cut(name, "/")
	hasKind := strings.EqualFold(kind, key.Kind) || strings.EqualFold(kind, key.GroupKind().String())
	return (hasKind && isName(rest)) || (key.Is(object.Cluster) && isName(name))
}
