package snapshot

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// Cache lets a step take over the Snapshot of the step before, which is what makes `pivot move` faster than its steps one by one.
//
// It drops a Snapshot by itself once the attempt or the target is another. The loop
// drops it after each round that is not the last.
type Cache struct {
	Reader   *Reader
	Attempt  *attempt.Attempt
	Outcomes *Outcomes
	// Remembered is source.Query's.
	Remembered func(*selection.Inventory)

	selected, paired *Snapshot
	// generation and target are what the snapshots were read for.
	generation int
	target     *kube.Cluster
	// free are the objects whose names preflight has found free on the target, in the generation freeAt.
	free   []object.Key
	freeAt int
}

// Invalidate makes the next Snapshot a fresh reading of both sides.
func (c *Cache) Invalidate() { c.selected, c.paired = nil, nil }

// Cached returns the Snapshot of the source if there is a valid one, and otherwise nil.
func (c *Cache) Cached() *Snapshot {
	if target := c.Reader.Endpoints.Target; c.generation != c.Attempt.Generation || c.target != target {
		c.Invalidate()
		c.generation, c.target = c.Attempt.Generation, target
	}
	// Preflight pairs before there is an attempt, whose name decides what counts as a copy.
	if c.paired != nil && (c.paired.Transfer == nil || c.paired.Transfer.Mover.Attempt != c.Attempt.Mover().Attempt) {
		c.paired = nil
	}
	return c.selected
}

// IsPaired reports whether Paired would read nothing.
func (c *Cache) IsPaired() bool { return c.Cached() != nil && c.paired != nil }

// Selected returns the Snapshot of the source, and reads it unless there is one.
func (c *Cache) Selected(ctx context.Context) (*Snapshot, error) {
	if cached := c.Cached(); cached != nil {
		return cached, nil
	}
	selected, err := c.Reader.Select(ctx, c.Attempt, c.Remembered)
	if err != nil {
		return nil, err
	}
	c.selected = selected
	c.Outcomes.Describe(selected)
	return selected, nil
}

// Paired returns the Snapshot of both sides, and reads what there is not yet.
func (c *Cache) Paired(ctx context.Context) (*Snapshot, error) {
	selected, err := c.Selected(ctx)
	if err != nil {
		return nil, err
	}
	if c.paired != nil {
		return c.paired, nil
	}
	return c.pair(ctx, selected, c.readAhead(ctx, c.knownFree(selected), nil))
}

// Fresh reads both sides again.
//
// In `pivot move`, verify takes over the server's answers to patch-fields. Release reads every copy again before the commit.
// The source is always read, since a takeover relies on verify's pass.
func (c *Cache) Fresh(ctx context.Context) (*Snapshot, error) {
	written := c.justWritten()
	c.Invalidate()
	read := c.readAhead(ctx, written, c.listedCopies())
	selected, err := c.Selected(ctx)
	if err != nil {
		return nil, err
	}
	return c.pair(ctx, selected, read)
}

// NoteFree says that the target has just had no object under these objects' names, so that the pause need not ask again.
// If a name has been taken since, the create finds that out.
func (c *Cache) NoteFree(keys []object.Key) { c.free, c.freeAt = keys, c.Attempt.Generation }

func (c *Cache) pair(ctx context.Context, selected *Snapshot, read targetReader) (*Snapshot, error) {
	paired, err := c.Reader.pair(ctx, c.Attempt, selected, read)
	if err != nil {
		return nil, err
	}
	c.paired = paired
	c.Outcomes.Describe(paired)
	return paired, nil
}

func (c *Cache) knownFree(selected *Snapshot) map[object.Key]*object.Object {
	if c.freeAt != c.Attempt.Generation || !c.Attempt.IsOpen() || c.Attempt.Record.Phase.Reached(plan.Paused) {
		return nil
	}
	known := map[object.Key]*object.Object{}
	for _, key := range c.free {
		if item := selected.Plan.Items[key]; item != nil && item.IsMember() && !c.Attempt.IsExclusive(key) {
			known[c.Attempt.Relocation().Key(key)] = nil
		}
	}
	return known
}

// justWritten returns the members' copies as the server answered to patch-fields in this process.
func (c *Cache) justWritten() map[object.Key]*object.Object {
	if c.Cached() == nil || c.paired == nil || c.paired.FromBackup || !c.Attempt.IsIn(plan.Patched) {
		return nil
	}
	written := map[object.Key]*object.Object{}
	for _, item := range c.paired.Transfer.Items {
		if item.Restored && !item.Shared && !item.Cluster.IsZero() && !item.Exclusive {
			written[item.Copy.Key()] = item.Copy
		}
	}
	return written
}

// listedCopies returns the target's keys for the objects that the record lists.
func (c *Cache) listedCopies() (listed []object.Key) {
	// After the commit the originals dwindle, and only the copies of those that are left matter.
	if c.Attempt.IsOpen() && !c.Attempt.Committed() {
		for key := range c.Attempt.Record.Entries {
			listed = append(listed, c.Attempt.Relocation().Key(key))
		}
	}
	return listed
}

// readAhead reads from the target only what is not known. A known object that is nil does not exist.
// It begins with listed at once, so that both sides are read at the same time.
func (c *Cache) readAhead(ctx context.Context, known map[object.Key]*object.Object, listed []object.Key) targetReader {
	inHand := sets.KeySet(known)
	listed = slices.DeleteFunc(listed, inHand.Has)
	inHand.Insert(listed...)
	target := c.Reader.Endpoints.Target
	ahead := kube.Ahead(func() (map[object.Key]*object.Object, error) { return target.GetAll(ctx, listed) })
	return func(ctx context.Context, wanted []object.Key) (map[object.Key]*object.Object, error) {
		found, err := target.GetAll(ctx, slices.DeleteFunc(slices.Clone(wanted), inHand.Has))
		early, earlyErr := ahead()
		maps.Copy(found, early)
		maps.Copy(found, known)
		return found, cmp.Or(err, earlyErr)
	}
}
