//go:build providers

package providers

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// watch checks, until the test ends, what a controller would have seen on the way. The lab's proxy would do, but it bypasses the roles.
// The function that it returns waits until the watches have seen the arrivals of a stage.
func (f *fleet) watch() (caughtUp func(at stage)) {
	f.T.Helper()
	var (
		arrived  sync.Map
		watching sync.WaitGroup
	)
	ctx, cancel := context.WithCancel(f.T.Context())
	f.T.Cleanup(func() {
		cancel()
		watching.Wait()
	})
	for at, items := range f.shelves() {
		if !slices.ContainsFunc(slices.Collect(maps.Values(items)), (*item).isWatched) {
			continue
		}
		for _, side := range []*lab.Side{rig.Source, rig.Target} {
			client := at.kind.client(side, at.namespace)
			list, err := client.List(ctx, metav1.ListOptions{})
			lab.Must(f.T, err)
			events, err := client.Watch(ctx, metav1.ListOptions{ResourceVersion: list.GetResourceVersion()})
			lab.Must(f.T, err)
			watching.Go(func() {
				for event := range events.ResultChan() {
					if o, is := event.Object.(*lab.Object); is && items[o.GetName()] != nil {
						one := items[o.GetName()]
						if harm := one.harm(event.Type, o); harm != "" {
							f.T.Errorf("on the %s, %s %s", side.Name, one, harm)
						}
						if side == rig.Target {
							arrived.Store(one, true)
						}
					}
				}
				if ctx.Err() == nil {
					f.T.Errorf("the watch of %s on the %s ended early", at.kind.plural, side.Name)
				}
			})
		}
	}
	return func(at stage) {
		f.T.Helper()
		lab.Eventually(f.T, func() error {
			for _, one := range f.items {
				if _, seen := arrived.Load(one); !seen && one.isWatched() && one.arrives(at) {
					return fmt.Errorf("no watch saw %s arrive", one)
				}
			}
			return nil
		})
	}
}

func (i *item) isWatched() bool { return i.Pause != "" || i.neverTravels() }

func (i *item) neverTravels() bool { return i.Fate == left }

// harm says what is wrong with an event, if anything.
func (i *item) harm(event watch.EventType, o *lab.Object) string {
	annotation, want, hasValue := strings.Cut(i.Pause, "=")
	value, annotated := o.GetAnnotations()[annotation]
	switch isPaused := annotated && (!hasValue || value == want); {
	case i.neverTravels() && event == watch.Added:
		return "was created"
	case i.Pause == "" || isPaused:
		return ""
	case event == watch.Added:
		return "was created without its pause"
	case event == watch.Deleted || o.GetDeletionTimestamp() != nil:
		return "was deleted without its pause"
	case i.written.Object["status"] != nil && o.Object["status"] == nil:
		return "was live without its status"
	}
	return ""
}
