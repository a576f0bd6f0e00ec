package move

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/transfer"
)

// longestCatchUp is how long the Clusters stay paused for a watch that delivers nothing.
const longestCatchUp = 15 * time.Second

// latecomers remembers dependents that appear while their owners are being deleted. No listing can catch those:
// the garbage collector takes them as soon as the owner is gone. A watch of metadata shows them all the same,
// and the server still has their content at that version.
type latecomers struct {
	stops []context.CancelFunc
	tails map[schema.GroupKind]*kube.Tail
	// quiet returns the last change to ConfigMaps before any deletion. The record is one, so it is never in our namespace.
	quiet func() (string, error)

	mutex sync.Mutex
	// family holds the UIDs whose dependents matter, and listed those that the move has in hand itself.
	family, listed sets.Set[types.UID]
	seen           map[types.UID]*object.Object
	// unread says that seen has changed since a reading last took it in.
	unread bool
}

// WatchedKinds returns the kinds in which release looks out for late dependents.
func (m *Move) WatchedKinds(view *View) []schema.GroupKind {
	kinds := sets.New(object.Secret, object.ConfigMap)
	if m.Record.IsOpen() {
		kinds = kinds.Union(m.listedKinds())
	}
	for key := range view.Survey.Objects {
		if m.Source.Kinds[key.GroupKind()].Custom || view.Plan.Items[key] != nil {
			kinds.Insert(key.GroupKind())
		}
	}
	var watched []schema.GroupKind
	for kind := range view.Survey.Since {
		if m.Source.Kinds[kind].Namespaced && !view.Scope.Abandon.Has(kind) && (kinds.Has(kind) || strings.HasSuffix(kind.Group, object.Cluster.Group)) {
			watched = append(watched, kind)
		}
	}
	return watched
}

// WatchLatecomers watches the source from the moment of the View on, until the move is closed.
// Called again, it restarts a watch whose events the server has lost.
func (m *Move) WatchLatecomers(ctx context.Context, view *View) {
	if m.latecomers == nil {
		m.latecomers = newLatecomers(m.Record.Entries)
	}
	l := m.latecomers
	for _, kind := range m.WatchedKinds(view) {
		if tail := l.tails[kind]; tail != nil && !errors.Is(tail.Err(), kube.ErrEventsLost) {
			continue
		} else if tail != nil {
			m.warnOfGap(kind, tail.Err())
		}
		watching, stop := context.WithCancel(ctx)
		tail := m.Source.Tail(watching, kube.Place{Kind: kind, Namespace: m.Selection.Namespace}, view.Survey.Since[kind], func(event *kube.Event) {
			if l.isNews(event) {
				m.fetchLatecomer(watching, l, kind, event)
			}
		})
		l.tails[kind], l.stops = tail, append(l.stops, stop)
		if kind == object.ConfigMap {
			l.quiet = kube.Ahead(func() (string, error) { return tail.LastChange(watching) })
		}
	}
}

func newLatecomers(entries map[object.Key]*record.Entry) *latecomers {
	l := &latecomers{
		tails: map[schema.GroupKind]*kube.Tail{}, quiet: func() (string, error) { return "", nil },
		family: sets.New[types.UID](), listed: sets.New[types.UID](), seen: map[types.UID]*object.Object{},
	}
	for _, entry := range entries {
		l.listed.Insert(entry.UID)
		if entry.Fate == object.Moved {
			l.family.Insert(entry.UID)
		}
	}
	return l
}

func (m *Move) warnOfGap(kind schema.GroupKind, why error) {
	m.Report.Warn(fmt.Sprintf("a %s that appeared while its owner was being deleted may be lost: %v", kind.Kind, why))
}

// isNews reports whether an event shows a latecomer whose content is needed, and forgets an object that is none.
func (l *latecomers) isNews(event *kube.Event) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	inFamily := slices.ContainsFunc(event.Head.OwnerReferences, func(owner metav1.OwnerReference) bool { return l.family.Has(owner.UID) })
	if !inFamily || l.listed.Has(event.Head.UID) {
		delete(l.seen, event.Head.UID)
		return false
	}
	l.family.Insert(event.Head.UID)
	return event.Type != watch.Deleted || l.seen[event.Head.UID] == nil
}

func (m *Move) fetchLatecomer(ctx context.Context, l *latecomers, kind schema.GroupKind, event *kube.Event) {
	key, version := object.KeyOf(kind, event.Head.Namespace, event.Head.Name), event.Head.ResourceVersion
	if number, err := strconv.ParseUint(version, 10, 64); event.Type == watch.Deleted && err == nil {
		version = strconv.FormatUint(number-1, 10)
	}
	o, err := m.Source.GetAt(ctx, key, version)
	if o == nil {
		if ctx.Err() == nil {
			m.Report.Warn(fmt.Sprintf("%s appeared while its owner was being deleted, and could not be read (%v); check both sides for it", key, err))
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
func (m *Move) RequireWatches() error {
	_, _ = m.latecomers.quiet() // It has to come before the first deletion. Without it, catching up only takes longer.
	for _, tail := range m.latecomers.tails {
		if err := tail.Err(); errors.Is(err, kube.ErrEventsLost) {
			return fmt.Errorf("%w: %w", transfer.ErrChanged, err)
		} else if err != nil {
			return fault.Fail("%w; without that watch a late dependent could be lost, so grant it as docs/permissions.md shows", err)
		}
	}
	return nil
}

// AwaitLatecomers waits until the watches have delivered all that has happened, and reports whether the last reading missed any of it.
func (m *Move) AwaitLatecomers(ctx context.Context) (missed bool, err error) {
	l := m.latecomers
	bounded, cancel := context.WithTimeout(ctx, min(longestCatchUp, max(m.Config.Wait, 2*time.Second)))
	defer cancel()
	var catchingUp sync.WaitGroup
	for kind, tail := range l.tails {
		catchingUp.Go(func() {
			quiet := ""
			if kind == object.ConfigMap {
				quiet, _ = l.quiet()
			}
			if err := tail.CatchUp(bounded, quiet); err != nil && ctx.Err() == nil {
				m.warnOfGap(kind, err)
			}
		})
	}
	catchingUp.Wait()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.unread, context.Cause(ctx)
}

func (m *Move) stopWatching() {
	l := m.latecomers
	if l == nil {
		return
	}
	for _, stop := range l.stops {
		stop()
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, o := range l.seen {
		m.Report.Warn(o.Key().String() + " appeared while its owner was being deleted, and its copy was not verified; check both sides for it")
	}
}

// addTo puts the latecomers that the source no longer has into an inventory.
func (l *latecomers) addTo(inventory *selection.Inventory) {
	if l == nil {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.unread = false
	for _, o := range l.seen {
		if inventory.Objects[o.Key()] == nil {
			inventory.Objects[o.Key()] = o
		}
	}
}

// Settled says that an object has been found equal to its copy, so it need not be remembered.
func (m *Move) Settled(uid types.UID) {
	l := m.latecomers
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.listed.Insert(uid)
	l.family.Insert(uid)
	delete(l.seen, uid)
}

// IsRemembered reports whether an object is a latecomer that exists only in this process's memory.
func IsRemembered(o *object.Object) bool { return o.Meta.ResourceVersion == "" }
