package transfer

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Restless learns which fields of status a running controller keeps rewriting, such as a heartbeat. No copy can keep up with those.
// It goes by kind, since each round of copying may meet the heartbeat of other objects. It is safe for concurrent use.
type Restless struct {
	mutex sync.Mutex
	// rounds holds, by field, the rounds in which it had to be copied again.
	rounds map[schema.GroupKind]map[string]sets.Set[int]
	round  int
}

// NextRound begins another round of copying.
func (r *Restless) NextRound() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.round++
}

// Note takes in the fields that this round has to copy again.
func (r *Restless) Note(kind schema.GroupKind, changes []object.Difference) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.rounds == nil {
		r.rounds = map[schema.GroupKind]map[string]sets.Set[int]{}
	}
	if r.rounds[kind] == nil {
		r.rounds[kind] = map[string]sets.Set[int]{}
	}
	for _, change := range changes {
		r.rounds[kind][change.Field()] = r.rounds[kind][change.Field()].Union(sets.New(r.round))
	}
}

// Fields returns those of a kind that two rounds have had to copy again.
func (r *Restless) Fields(kind schema.GroupKind) sets.Set[string] {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	fields := sets.New[string]()
	for field, rounds := range r.rounds[kind] {
		if rounds.Len() >= 2 {
			fields.Insert(field)
		}
	}
	return fields
}
