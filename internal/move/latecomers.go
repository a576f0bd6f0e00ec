package move

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// latecomers remembers dependents that appear while their owners are being deleted. No listing can catch those:
// the garbage collector takes them as soon as the owner is gone. A watch has their content all the same.
type latecomers struct {
	stop context.CancelFunc

	mutex sync.Mutex
	// family holds the UIDs whose dependents matter, and listed those that the move has in hand itself.
	family, listed sets.Set[types.UID]
	seen           map[types.UID]*object.Object
}

// WatchLatecomers watches the source from the moment of the View on, until the move is closed.
func (m *Move) WatchLatecomers(ctx context.Context, view *View) {
	ctx, stop := context.WithCancel(ctx)
	l := &latecomers{stop: stop, family: sets.New[types.UID](), listed: sets.New[types.UID](), seen: map[types.UID]*object.Object{}}
	kinds := sets.New(object.Secret, object.ConfigMap)
	for _, entry := range m.Record.Entries {
		l.listed.Insert(entry.UID)
		if kinds.Insert(entry.GroupKind()); entry.Fate == object.Moved {
			l.family.Insert(entry.UID)
		}
	}
	for key := range view.Survey.Objects {
		if m.Source.Kinds[key.GroupKind()].Custom {
			kinds.Insert(key.GroupKind())
		}
	}
	watched := func(kind schema.GroupKind) bool {
		return m.Source.Kinds[kind].Namespaced && (kinds.Has(kind) || strings.HasSuffix(kind.Group, object.Cluster.Group))
	}
	for kind, since := range view.Survey.Since {
		if !watched(kind) {
			continue
		}
		place := kube.Place{Kind: kind, Namespace: m.Selection.Namespace, Whole: true}
		go func() {
			if err := m.Source.Watch(ctx, place, since, l.see); err != nil {
				m.Report.Warn(fmt.Sprintf("the watch for late %s objects ended (%v), so one that appeared while its owner was being deleted may be lost", kind.Kind, err))
			}
		}()
	}
	m.latecomers = l
}

func (m *Move) stopWatching() {
	l := m.latecomers
	if l == nil {
		return
	}
	l.stop()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, o := range l.seen {
		m.Report.Warn(o.Key().String() + " appeared while its owner was being deleted, and its copy was not verified; check both sides for it")
	}
}

func (l *latecomers) see(event *kube.Event) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	inFamily := slices.ContainsFunc(event.Head.OwnerReferences, func(owner metav1.OwnerReference) bool { return l.family.Has(owner.UID) })
	if !inFamily || l.listed.Has(event.Head.UID) {
		delete(l.seen, event.Head.UID)
		return
	}
	if o, err := event.Object(); err == nil {
		l.family.Insert(o.Meta.UID)
		o.Meta.ResourceVersion, o.Meta.DeletionTimestamp = "", nil
		l.seen[o.Meta.UID] = o
	}
}

// addTo puts the latecomers that the source no longer has into an inventory.
func (l *latecomers) addTo(inventory *selection.Inventory) {
	if l == nil {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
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
	delete(l.seen, uid)
}

// IsRemembered reports whether an object is a latecomer that exists only in this process's memory.
func IsRemembered(o *object.Object) bool { return o.Meta.ResourceVersion == "" }
