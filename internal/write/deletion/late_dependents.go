package deletion

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// maxCatchUp is how long the Clusters stay paused for a watch that delivers nothing.
const maxCatchUp = 15 * time.Second

// LateDependents remembers dependents that appear on the source while their owners are being deleted. No listing can
// catch those: the garbage collector takes them as soon as the owner is gone. A watch of metadata shows them all the same,
// and the server still has their content at that version.
type LateDependents struct {
	source  *kube.Cluster
	attempt *attempt.Attempt
	warn    func(string)

	stops []context.CancelFunc
	tails map[schema.GroupKind]*kube.Tail
	// lastConfigMapChange is from before any deletion. The record is a ConfigMap, so the latest change is never in our namespace.
	lastConfigMapChange func() (string, error)

	mutex sync.Mutex
	// owners holds the UIDs whose dependents matter, and listed those that the move has in hand itself.
	owners, listed sets.Set[types.UID]
	seen           map[types.UID]*object.Object
	// unread says that seen has changed since a snapshot last took it in.
	unread bool
}

// NewLateDependents watches nothing until Watch is called.
func NewLateDependents(from *kube.Cluster, a *attempt.Attempt, warn func(string)) *LateDependents {
	return &LateDependents{
		source: from, attempt: a, warn: warn, tails: map[schema.GroupKind]*kube.Tail{}, lastConfigMapChange: func() (string, error) { return "", nil },
		owners: sets.New[types.UID](), listed: sets.New[types.UID](), seen: map[types.UID]*object.Object{},
	}
}

// Watch watches from the moment of the snapshot on, until Stop. Called again, it restarts a watch whose events the server has lost.
func (l *LateDependents) Watch(ctx context.Context, s *snapshot.Snapshot) {
	if len(l.tails) == 0 {
		for _, entry := range l.attempt.Record.Entries {
			if entry.Verified != "" || s.Plan.Items[entry.Key] != nil { // Any other is a late dependent that a dead process had in its memory.
				l.listed.Insert(entry.UID)
			}
			if entry.Fate == object.Moved {
				l.owners.Insert(entry.UID)
			}
		}
	}
	for _, kind := range s.WatchedKinds(l.attempt.ListedKinds()) {
		if tail := l.tails[kind]; tail != nil && !errors.Is(tail.Err(), kube.ErrEventsLost) {
			continue
		} else if tail != nil {
			l.warnOfGap(kind, tail.Err())
		}
		watching, stop := context.WithCancel(ctx)
		since := l.since(s, kind)
		tail := l.source.Tail(watching, kube.Place{Kind: kind, Namespace: l.attempt.Selection.Namespace}, since, func(event *kube.Event) {
			if l.needsContent(event) {
				l.fetch(watching, kind, event)
			}
		})
		l.tails[kind], l.stops = tail, append(l.stops, stop)
		if kind == object.ConfigMap && since == s.Survey.Since[kind] {
			l.lastConfigMapChange = kube.Ahead(func() (string, error) { return tail.LastChange(watching) })
		}
	}
}

// since goes back to the commit if another process has deleted originals since: it may have died with a late dependent in its memory.
func (l *LateDependents) since(s *snapshot.Snapshot, kind schema.GroupKind) string {
	now, atCommit := s.Survey.Since[kind], l.attempt.Record.Watched[kind.String()]
	order, err := resourceversion.CompareResourceVersion(atCommit, now)
	if err != nil || order >= 0 || l.tails[kind] != nil || l.attempt.CommittedHere || len(s.Plan.Items) == len(l.attempt.Record.Entries) {
		return now
	}
	return atCommit
}

func (l *LateDependents) warnOfGap(kind schema.GroupKind, why error) {
	l.warn(fmt.Sprintf("a %s that appeared while its owner was being deleted may be lost: %v", kind.Kind, why))
}

// needsContent reports whether an event shows a late dependent that has to be read, and forgets an object that is none.
func (l *LateDependents) needsContent(event *kube.Event) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	isDependent := slices.ContainsFunc(event.Head.OwnerReferences, func(owner metav1.OwnerReference) bool { return l.owners.Has(owner.UID) })
	if !isDependent || l.listed.Has(event.Head.UID) {
		delete(l.seen, event.Head.UID)
		return false
	}
	l.owners.Insert(event.Head.UID)
	return event.Type != watch.Deleted || l.seen[event.Head.UID] == nil
}

func (l *LateDependents) fetch(ctx context.Context, kind schema.GroupKind, event *kube.Event) {
	key, at := object.KeyOf(kind, event.Head.Namespace, event.Head.Name), event.Head.ResourceVersion
	if number, err := strconv.ParseUint(at, 10, 64); event.Type == watch.Deleted && err == nil {
		at = strconv.FormatUint(number-1, 10)
	}
	o, err := l.source.GetAt(ctx, key, at)
	if o == nil {
		if ctx.Err() == nil {
			l.warn(fmt.Sprintf("%s appeared while its owner was being deleted, and could not be read (%v); check both sides for it", key, err))
		}
		return
	}
	o.Meta.ResourceVersion, o.Meta.DeletionTimestamp = "", nil
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if !l.listed.Has(o.Meta.UID) {
		l.seen[o.Meta.UID], l.unread = o, true
	}
}

// RequireWatches fails if a watch has ended, for a caller that is about to delete.
func (l *LateDependents) RequireWatches() error {
	_, _ = l.lastConfigMapChange() // It has to be read before the first deletion. If that fails, catching up only takes longer.
	for _, tail := range l.tails {
		if err := tail.Err(); errors.Is(err, kube.ErrEventsLost) {
			return fmt.Errorf("%w: %w", ErrChanged, err)
		} else if err != nil {
			return fault.Fail("%w; without that watch a late dependent could be lost, so grant it as docs/permissions.md shows", err)
		}
	}
	return nil
}

// CatchUp waits until the watches have delivered all that has happened, and reports whether the last snapshot missed any of it.
// wait is the user's limit on waits.
func (l *LateDependents) CatchUp(ctx context.Context, wait time.Duration) (missed bool, err error) {
	bounded, cancel := context.WithTimeout(ctx, min(maxCatchUp, max(wait, 2*time.Second)))
	defer cancel()
	var catchingUp sync.WaitGroup
	for kind, tail := range l.tails {
		catchingUp.Go(func() {
			quiet := ""
			if kind == object.ConfigMap {
				quiet, _ = l.lastConfigMapChange()
			}
			if err := tail.CatchUp(bounded, quiet); err != nil && ctx.Err() == nil {
				l.warnOfGap(kind, err)
			}
		})
	}
	catchingUp.Wait()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.unread, context.Cause(ctx)
}

// Stop ends the watches, and warns of each late dependent that has no verified copy.
func (l *LateDependents) Stop() {
	for _, stop := range l.stops {
		stop()
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, o := range l.seen {
		l.warn(o.Key().String() + " appeared while its owner was being deleted, and its copy was not verified; check both sides for it")
	}
}

// AddTo puts the late dependents that the source no longer has into an inventory.
func (l *LateDependents) AddTo(inventory *selection.Inventory) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.unread = false
	for _, o := range l.seen {
		if inventory.Objects[o.Key()] == nil {
			inventory.Objects[o.Key()] = o
		}
	}
}

// Verified says that an object has been found equal to its copy, so it need not be remembered.
func (l *LateDependents) Verified(uid types.UID) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.listed.Insert(uid)
	l.owners.Insert(uid)
	delete(l.seen, uid)
}
