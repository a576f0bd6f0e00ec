package kube

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// leastPause keeps an object that never stops changing from causing a check for each change.
const leastPause = 100 * time.Millisecond

// Waiter paces the checks of one wait. The next check comes when a watched object changes, and in any case after a growing pause,
// since what is awaited may show on another object.
type Waiter struct {
	what     string
	limit    time.Duration
	deadline time.Time
	backoff  wait.DelayFunc

	// side and watched are what the last check has named. soon is a time at which it wants another.
	side    *Cluster
	watched *object.Object
	soon    time.Time
}

// NewWaiter begins a wait for something, of at most limit.
func NewWaiter(limit time.Duration, what string) *Waiter {
	return &Waiter{what: what, limit: limit, deadline: time.Now().Add(limit), backoff: newBackoff()}
}

// On names an object, as it was just read, that has to change before the wait can end. One is enough, so only the first counts.
func (w *Waiter) On(side *Cluster, o *object.Object) {
	if w.watched == nil {
		w.side, w.watched = side, o
	}
}

// At asks for another check no later than at this time.
func (w *Waiter) At(moment time.Time) {
	if w.soon.IsZero() || moment.Before(w.soon) {
		w.soon = moment
	}
}

// Wait returns when it is time to check again. After the limit, the error is temporary and lists what is still pending.
func (w *Waiter) Wait(ctx context.Context, pending []fault.Problem) error {
	if !time.Now().Before(w.deadline) {
		return fault.WithProblems(fault.CodeTemporary, "waited "+w.limit.String()+" (--wait) for "+w.what, pending)
	}
	w.At(w.deadline)
	pause, watched := min(5*w.backoff(), 2*time.Second, time.Until(w.soon)), w.watched
	w.watched, w.soon = nil, time.Time{}
	paused, end := context.WithTimeout(ctx, pause)
	defer end()
	if watched != nil && pause > 2*leastPause && Sleep(paused, leastPause) == nil && w.side.hasChanged(paused, watched) {
		return nil
	}
	<-paused.Done()
	return context.Cause(ctx)
}

// hasChanged returns true as soon as an object is not as it was read, and false if ctx ends first or it cannot be watched.
func (c *Cluster) hasChanged(ctx context.Context, o *object.Object) (changed bool) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	// Without a version, the watch begins with the object as it is.
	_ = c.watchOnce(ctx, Place{Kind: o.Kind.GroupKind(), Namespace: o.Meta.Namespace, name: o.Meta.Name}, new(""), 0, func(event *Event) {
		if event.Type != watch.Bookmark && event.Head.ResourceVersion != o.Meta.ResourceVersion {
			changed = true
			end()
		}
	})
	return changed
}

// Await calls check until it reports nothing pending.
func Await(ctx context.Context, limit time.Duration, what string, check func(*Waiter) ([]fault.Problem, error)) error {
	for waiter := NewWaiter(limit, what); ; {
		pending, err := check(waiter)
		if err != nil || len(pending) == 0 {
			return err
		}
		if err := waiter.Wait(ctx, pending); err != nil {
			return err
		}
	}
}
