package deletion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/graph"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/side/survey"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

var errClusterFailed = errors.New("held back with its Cluster")

// round deletes objects from one cluster so that no controller acts on it, and nothing else goes with them.
type round struct {
	*Deleter
	Options
	Cluster    *kube.Cluster
	Mover      object.Mover
	Surveyed   *survey.Survey
	Candidates []Candidate
	// Bystanders are the objects that stay. Those that name a candidate as an owner are freed of it first.
	Bystanders []*object.Object

	mutex    sync.Mutex
	failures map[object.Key]error
	written  []object.Key
}

// run marks every object, and only then deletes them, dependents first. It returns the first failure of each
// Cluster, under that Cluster's key or the zero key; one Cluster's failure does not stop the others.
func (d *round) run(ctx context.Context) map[object.Key]error {
	d.failures = map[object.Key]error{}
	byKey, byUID := map[object.Key]*Candidate{}, map[types.UID]*Candidate{}
	nodes, unordered := make([]graph.Node, len(d.Candidates)), graph.Graph{}
	for i := range d.Candidates {
		candidate := &d.Candidates[i]
		byKey[candidate.Object.Key()], byUID[candidate.Object.Meta.UID] = candidate, candidate
		nodes[i], unordered[candidate.Object.Key()] = candidate.Node, nil
	}
	walk := func(activity string, order graph.Graph, work func(context.Context, *Candidate) error) {
		d.Out.Doing(activity, len(order))
		kube.Walk(ctx, d.Cluster.Concurrency, order, func(ctx context.Context, key object.Key) error {
			defer d.Out.Tick()
			if d.failed(byKey[key]) {
				return errClusterFailed
			}
			return d.note(byKey[key], work(ctx, byKey[key]))
		})
	}
	walk("marking", unordered, d.mark)
	d.confirmMarked(ctx)
	d.freeBystanders(ctx, byUID)
	order := graph.Creation(nodes)
	d.breakCycles(ctx, order, byUID)
	walk("deleting", order.Reversed(), d.delete)
	return d.failures
}

func (d *round) failed(candidate *Candidate) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.failures[candidate.Cluster] != nil
}

func (d *round) note(candidate *Candidate, err error) error {
	if err == nil || errors.Is(err, kube.ErrGone) {
		return nil
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if earlier := d.failures[candidate.Cluster]; earlier == nil || errors.Is(earlier, ErrChanged) {
		d.failures[candidate.Cluster] = err
	}
	return err
}

func (d *round) mark(ctx context.Context, candidate *Candidate) error {
	read := candidate.Object
	before := read
	marked, err := d.Cluster.OnConflict(ctx, read, func(current *object.Object) (*object.Object, error) {
		before = current
		if current != read {
			changes := slices.Concat(candidate.changes(candidate.Mark(read), candidate.Mark(current)), candidate.Ignored.FieldOwners(transfer.StableManagedFields(read), transfer.StableManagedFields(current)))
			if candidate.Exact || candidate.Pause.IsOn(current) != candidate.Pause.IsOn(read) || len(changes) > 0 {
				return nil, d.changed(current, changes)
			}
		}
		return d.Cluster.Patch(ctx, current, candidate.Mark(current), kube.Write{Manager: d.Mover.Holder()})
	})
	if err != nil {
		return err
	}
	if reflect.DeepEqual(marked.Body, read.Body) {
		marked = &object.Object{Kind: marked.Kind, Meta: marked.Meta, Body: read.Body} // Sharing the body keeps a large fleet in memory only once.
	}
	candidate.Object = marked
	if marked.Meta.ResourceVersion != before.Meta.ResourceVersion {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		d.written = append(d.written, marked.Key())
	}
	return nil
}

func (d *round) confirmMarked(ctx context.Context) {
	confirm := func() (map[object.Key]error, error) { return nil, nil }
	if d.Confirm != nil {
		confirm = kube.Ahead(func() (map[object.Key]error, error) { return d.Confirm(ctx) })
	}
	stale, err := d.Surveyed.StaleDecisions(ctx, d.Attempt.Selection.Profiles, d.written)
	unconfirmed, confirmErr := confirm()
	for i := range d.Candidates {
		candidate := &d.Candidates[i]
		if why := cmp.Or(err, confirmErr, unconfirmed[candidate.Object.Key()]); why != nil {
			_ = d.note(candidate, why)
		} else if stale.Has(candidate.Object.Meta.UID) {
			_ = d.note(candidate, d.changed(candidate.Object, nil))
		}
	}
}

// changes leaves out lost finalizers and owners, since deleting one object takes those from others.
func (candidate *Candidate) changes(before, now *object.Object) []object.Difference {
	before = before.Clone()
	before.Meta.Finalizers = nil
	changes := slices.DeleteFunc(object.DiffOwners(before, now), func(d object.Difference) bool { return d.Change == object.Missing })
	if candidate.WithStatus {
		changes = append(changes, candidate.Ignored.Of(object.DiffStatus(before.CarriedStatus(nil), now.CarriedStatus(nil)))...)
	}
	return append(candidate.Ignored.Content(before, now), changes...)
}

func (d *round) changed(current *object.Object, changes []object.Difference) error {
	if len(changes) == 0 {
		return fmt.Errorf("%s: %w", current.Key(), ErrChanged)
	}
	for i, change := range changes {
		changes[i].Writer = object.WrittenBy(d.Cluster.Side, object.Writers(current.Meta.ManagedFields, change.Path))
	}
	return fmt.Errorf("%s: %w: %s", current.Key(), ErrChanged, object.Summarize(changes))
}

func (d *round) freeBystanders(ctx context.Context, byUID map[types.UID]*Candidate) {
	keep := func(uid types.UID) types.UID {
		if candidate := byUID[uid]; candidate != nil && !d.failed(candidate) {
			return ""
		}
		return uid
	}
	// Failures are kept by Cluster, and an ended context fails each deletion after this by itself.
	_ = kube.Each(ctx, d.Cluster.Concurrency, d.Bystanders, func(ctx context.Context, bystander *object.Object) error {
		var owners []*Candidate
		for _, owner := range bystander.Meta.OwnerReferences {
			if keep(owner.UID) == "" {
				owners = append(owners, byUID[owner.UID])
			}
		}
		if len(owners) == 0 {
			return nil
		}
		_, err := d.Cluster.Amend(ctx, bystander, d.Mover.Holder(), func(current *object.Object) (*object.Object, error) {
			return current.Reowned(keep), nil
		})
		for _, owner := range owners {
			_ = d.note(owner, err)
		}
		return nil
	})
}

// breakCycles frees an object of any owner that goes before it, or the garbage collector would delete it with its finalizers on.
func (d *round) breakCycles(ctx context.Context, order graph.Graph, byUID map[types.UID]*Candidate) {
	for i := range d.Candidates {
		candidate := &d.Candidates[i]
		keep := func(uid types.UID) types.UID {
			if owner := byUID[uid]; owner != nil && !slices.Contains(order[candidate.Object.Key()], owner.Object.Key()) {
				return ""
			}
			return uid
		}
		outlives := slices.ContainsFunc(candidate.Object.Meta.OwnerReferences, func(owner metav1.OwnerReference) bool { return keep(owner.UID) == "" })
		if outlives && len(candidate.Object.Meta.Finalizers) > len(pausing.MayOutlast(candidate.Object, candidate.Stopped)) && !d.failed(candidate) {
			// Its deletion reads it again, and so still notices any other change.
			_, err := d.Cluster.Amend(ctx, candidate.Object, d.Mover.Holder(), func(current *object.Object) (*object.Object, error) {
				return current.Reowned(keep), nil
			})
			_ = d.note(candidate, err)
		}
	}
}
