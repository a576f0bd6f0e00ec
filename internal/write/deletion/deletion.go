// Package deletion deletes objects from one side so that no controller acts on it, and nothing else goes with them.
//
// A Deleter marks its Candidates, confirms that they may still go, frees their other dependents, and deletes them in order.
// LateDependents catches the dependents that appear meanwhile.
package deletion

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/graph"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
	"github.com/capi-pivot/capi-pivot/internal/side/survey"
)

// ErrChanged says that an object is no longer what it was when its deletion was decided.
var ErrChanged = errors.New("it changed before it could be deleted")

// Candidate is an object to delete, as it was read.
type Candidate struct {
	graph.Node
	// Mark returns the object with its deletion marks.
	Mark func(*object.Object) *object.Object
	// Pause is its own. If that is lifted meanwhile, the deletion is called off.
	Pause object.Pause
	// Exact says that any write since it was read calls the deletion off, since that may be another move's claim.
	Exact bool
	// WithStatus says that a change of status counts as a change.
	WithStatus bool
	// Ignored are the fields whose change does not.
	Ignored object.Ignored
	// Stopped says that its own controller is known to leave it alone, even if it sees the deletion.
	Stopped bool
	// Harmless says that its controller may see the deletion, as the last resort against a finalizer that keeps coming back.
	Harmless bool
}

// NewCandidate prepares an object for deletion. The objects of one Cluster are held back together; the zero key stands for none.
func NewCandidate(o *object.Object, cluster object.Key, mover object.Mover, profiles profile.Set) Candidate {
	traits := profiles.Of(o.Kind.GroupKind())
	return Candidate{
		Node: graph.Node{Object: o, Cluster: cluster}, Stopped: traits.StopsWhenPaused || pausing.Stopped(o), Harmless: traits.HarmlessFinalizer,
		Pause: traits.Pause,
		Mark: func(current *object.Object) *object.Object {
			return pausing.MarkForDeletion(current, mover, traits.DeletionMarks()...)
		},
	}
}

// Deleter deletes for one move.
type Deleter struct {
	Attempt *attempt.Attempt
	// Source resolves the kinds that --ignore-field names.
	Source source.Source
	Out    *report.Observer
}

// Options are what sets one deletion apart.
type Options struct {
	// Abandons tells the dependents that are left to the garbage collector.
	Abandons func(*object.Object) bool
	// Confirm reads the other side once the marks are made, and returns why objects must stay after all.
	// Of two moves in opposite directions, at least one then sees the other's mark.
	Confirm func(context.Context) (map[object.Key]error, error)
}

// Delete deletes objects from one side, and shields all else in the survey from the garbage collector.
// It returns the first failure of each Cluster, under that Cluster's key or the zero key.
func (d *Deleter) Delete(ctx context.Context, side *kube.Cluster, surveyed *survey.Survey, candidates []Candidate, options Options) map[object.Key]error {
	ignored, _ := d.Attempt.IgnoredFields(d.Source.Kinds()) // A kind that is unknown by now has nothing to delete.
	profiles := d.Attempt.Selection.Profiles
	referents := selection.NewReferences(surveyed.Inventory, profiles).Of
	bystanders := maps.Clone(surveyed.Objects)
	for i, one := range candidates {
		candidates[i].Referents, candidates[i].Ignored = referents(one.Object), ignored[one.Object.Kind.GroupKind()]
		delete(bystanders, one.Object.Key())
	}
	maps.DeleteFunc(bystanders, func(_ object.Key, o *object.Object) bool {
		return len(o.Meta.OwnerReferences) == 0 || snapshot.IsRemembered(o) || (options.Abandons != nil && options.Abandons(o))
	})
	one := round{
		Deleter: d, Options: options, Cluster: side, Mover: d.Attempt.Record.Mover(), Surveyed: surveyed,
		Candidates: candidates, Bystanders: slices.Collect(maps.Values(bystanders)),
	}
	return one.run(ctx)
}
