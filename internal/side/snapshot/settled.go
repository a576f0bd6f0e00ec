package snapshot

import (
	"context"
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// Settled remembers the versions at which a standby was last equal to its source, so that only the Clusters which have changed
// are read and compared again. The zero value knows none. It is safe for concurrent use.
type Settled struct {
	mutex sync.Mutex
	// originals and copies are the versions that were equal, and written the latest that the target's watches have shown. All go by the key on the source.
	originals, copies, written map[object.Key]string
}

// Saw takes in a version that a watch of the target has shown.
func (x *Settled) Saw(key object.Key, version string) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.written == nil {
		x.written = map[object.Key]string{}
	}
	x.written[key] = version
}

// IsDisturbed reports whether someone else has written or deleted a copy.
func (x *Settled) IsDisturbed() bool {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	maps.DeleteFunc(x.written, func(key object.Key, _ string) bool { return !x.isDisturbed(key) })
	return len(x.written) > 0
}

func (x *Settled) isDisturbed(key object.Key) bool {
	order, err := resourceversion.CompareResourceVersion(x.written[key], x.copies[key])
	return err == nil && order > 0
}

// Note takes in a snapshot at the end of its round.
func (x *Settled) Note(a *attempt.Attempt, s *Snapshot) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.originals == nil {
		x.originals, x.copies = map[object.Key]string{}, map[object.Key]string{}
	}
	isInView := func(key object.Key, _ string) bool { return s.settled[key] == nil }
	maps.DeleteFunc(x.originals, isInView)
	maps.DeleteFunc(x.copies, isInView)
	for key, item := range s.Transfer.Items {
		entry := a.Entry(key)
		if unit := a.Entry(entry.Units()[0]); item.Copy != nil && entry.UID == item.Desired.Meta.UID && unit.Behind+unit.TakenBy == "" && !unit.TornDown {
			x.originals[key], x.copies[key] = s.Plan.Items[key].Meta.ResourceVersion, item.Copy.Meta.ResourceVersion
		}
	}
}

// narrow leaves out of a snapshot the Clusters of which nothing has changed on either side.
func (x *Settled) narrow(a *attempt.Attempt, whole *Snapshot) *Snapshot {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	changed := sets.New(object.Key{})
	for key, item := range whole.Plan.Items {
		if entry := a.Entry(key); x.originals[key] != item.Meta.ResourceVersion || x.isDisturbed(key) || entry.Cluster != item.Cluster || entry.Fate != item.Fate {
			changed.Insert(item.Cluster, entry.Cluster).Insert(item.NeededBy...)
		}
	}
	for key, entry := range a.Record.Entries {
		if whole.Plan.Items[key] == nil {
			changed.Insert(entry.Units()...)
		}
	}
	s := new(*whole)
	s.Plan, s.settled = new(*whole.Plan), map[object.Key]*record.Entry{}
	s.Plan.Items = map[object.Key]*selection.Item{}
	for key, item := range whole.Plan.Items {
		if changed.Has(item.Cluster) {
			s.Plan.Items[key] = item
		} else {
			s.settled[key] = a.Entry(key)
		}
	}
	return s
}

// Unsettled returns the Snapshot of both sides without the Clusters that are settled. settled may be nil.
func (c *Cache) Unsettled(ctx context.Context, settled *Settled) (*Snapshot, error) {
	if settled == nil {
		return c.Paired(ctx)
	}
	whole, err := c.Selected(ctx)
	if err != nil {
		return nil, err
	}
	return c.Reader.pair(ctx, c.Attempt, settled.narrow(c.Attempt, whole), c.readAhead(ctx, nil, nil))
}
