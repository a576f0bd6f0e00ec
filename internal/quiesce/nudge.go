package quiesce

import (
	"context"
	"errors"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
)

// patience is how long controllers get to acknowledge a pause by themselves.
const patience = 300 * time.Millisecond

// nudger wakes the controllers that notice their Cluster's pause only when their own object is written.
type nudger struct {
	source *kube.Cluster
	mover  object.Mover

	// waitingFor is how many objects were silent at the last look, and since when that has been so.
	waitingFor int
	since      time.Time
	sent       int
}

// send writes to the objects if none has answered for a while, and then ever more rarely.
// The write puts on or takes off a hold that owns no field.
func (n *nudger) send(ctx context.Context, silent []*object.Object) error {
	if len(silent) != n.waitingFor {
		n.waitingFor, n.since = len(silent), time.Now()
	}
	if len(silent) == 0 || time.Since(n.since) < patience<<n.sent {
		return nil
	}
	n.since, n.sent = time.Now(), n.sent+1
	return kube.Each(ctx, n.source.Concurrency, silent, func(ctx context.Context, o *object.Object) error {
		wasHeld := n.mover.Holds(o)
		_, err := n.source.Amend(ctx, o, n.mover.Holder(), func(current *object.Object) (*object.Object, error) {
			if wasHeld {
				return pausing.Lifted(current, n.mover, nil), nil
			}
			return pausing.Held(current, n.mover), nil
		})
		if errors.Is(err, kube.ErrGone) {
			return nil
		}
		return err
	})
}
