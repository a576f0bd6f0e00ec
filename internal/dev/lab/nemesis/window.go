package nemesis

import (
	"net/http"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const deletionMark = "clusterctl.cluster.x-k8s.io/delete-for-move"

// state is one side's objects and records at one moment.
type state struct {
	objects lab.Snapshot
	records []record
}

// world is the state of both sides.
type world map[*lab.Side]state

// window is the time between the mover's last look and its write, in which no guard can see a fault.
// The mover's own writes end it, and not its reads: one that never looks again gains nothing.
type window struct {
	// beforeDeletion and beforeWake are the world before a fault that such a write may still miss, or nil.
	beforeDeletion, beforeWake world
}

func (w *window) open(before world) { w.beforeDeletion, w.beforeWake = before, before }

// noteObject ends the window at a write to the fleet after which the mover has to read again.
func (w *window) noteObject(call *lab.Call, before, after *lab.Object) {
	if !isMarked(before) && isMarked(after) {
		w.beforeDeletion = nil
	}
	if call.Method == http.MethodDelete {
		w.beforeWake = nil
	}
}

// noteRecord does so at a save.
func (w *window) noteRecord() { w.beforeDeletion, w.beforeWake = nil, nil }

func isMarked(o *lab.Object) bool {
	if o == nil {
		return false
	}
	_, marked := o.GetAnnotations()[deletionMark]
	return marked
}
