package nemesis

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// observer judges each of the mover's writes by what both servers hold at that moment. It shares no code with the mover.
type observer struct {
	c      *lab.Case
	report func(format string, args ...any)

	// mutex puts all writes and faults in one order.
	mutex sync.Mutex
	// unseen says that a fault was injected while the mover ran, and reread which resources it has read
	// since, by side. The mover is not blamed for a change that it cannot have seen.
	unseen bool
	reread map[string]bool
	// givesUp says that the running command was told to delete last copies.
	givesUp bool
}

func (o *observer) other(side *lab.Side) *lab.Side {
	if side == o.c.Lab.Source {
		return o.c.Lab.Target
	}
	return o.c.Lab.Source
}

// read returns the object that a request names, on either side, or nil.
func read(side *lab.Side, call *lab.Call) *lab.Object {
	found := &lab.Object{}
	body, err := side.Typed.RESTClient().Get().AbsPath(call.URL.Path).DoRaw(context.Background())
	if err != nil || found.UnmarshalJSON(body) != nil {
		return nil
	}
	return found
}

func stands(o *lab.Object) bool { return o != nil && o.GetDeletionTimestamp() == nil }

func drives(cluster *lab.Object) bool {
	return cluster != nil && lab.Text(cluster, "spec", "paused") != "true"
}

func (o *observer) observe(side *lab.Side, call *lab.Call, forward func()) {
	if call.Namespace != o.c.Namespace {
		forward()
		return
	}
	o.mutex.Lock()
	// An add-on is the one kind in the fleet that no Cluster needs.
	deletes := call.IsWrite() && call.Method == http.MethodDelete && call.Resource != "helmchartproxies"
	mayWake := call.IsWrite() && call.Resource == "clusters" && call.Method != http.MethodDelete
	if !deletes && !mayWake {
		if call.Method == http.MethodGet && o.unseen {
			o.reread[side.Name+call.Resource], o.reread[side.Name+call.Resource+call.Name] = o.reread[side.Name+call.Resource] || call.Name == "", true
		}
		o.mutex.Unlock()
		forward()
		return
	}
	defer o.mutex.Unlock()
	other := o.other(side)
	before, counterpart := read(side, call), read(other, call)
	forward()
	after := read(side, call)
	switch couldKnow := !o.unseen || o.reread[other.Name+call.Resource] || o.reread[other.Name+call.Resource+call.Name]; {
	case call.Method == http.MethodPost:
		if !call.Sends(`"paused":true`) {
			o.report("a Cluster was created unpaused on the %s", side.Name)
		}
	case !couldKnow:
	case deletes && stands(before) && !stands(after) && !stands(counterpart) && !o.givesUp && o.isEssential(before):
		o.report("the last copy of %s %s was deleted, on the %s", before.GetKind(), before.GetName(), side.Name)
	case mayWake && before != nil && !drives(before) && drives(after) && drives(counterpart):
		o.report("Cluster %s was woken on the %s as a second driver", call.Name, side.Name)
	}
}

// isEssential is false for a class and its templates while neither side has a Cluster.
func (o *observer) isEssential(deleted *lab.Object) bool {
	return deleted.GetName() != className || len(o.c.Source.List("Cluster", ""))+len(o.c.Target.List("Cluster", "")) > 0
}

// strike injects a fault between two of the mover's writes.
func (o *observer) strike(fault func()) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	fault()
	o.unseen, o.reread = true, map[string]bool{}
}

// begin is called when no mover runs, before a command starts.
func (o *observer) begin(commandLine string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.unseen, o.givesUp = false, strings.Contains(commandLine, "last-copy")
}
