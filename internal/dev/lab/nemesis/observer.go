package nemesis

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// observer judges each of the mover's writes by what both servers hold at that moment. It shares no code with the mover.
type observer struct {
	c       *lab.Case
	records string
	report  func(format string, args ...any)

	// mutex puts the writes that are judged, and the faults, in one order.
	mutex       sync.Mutex
	running     command
	window      window
	consent     consent
	inventories map[heldCluster]*inventory
	// restored are the objects that restores have created.
	restored sets.Set[types.UID]
}

func (o *observer) other(side *lab.Side) *lab.Side {
	if side == o.c.Lab.Source {
		return o.c.Lab.Target
	}
	return o.c.Lab.Source
}

func (o *observer) space(side *lab.Side) lab.Space {
	return lab.Space{T: o.c.T, Side: side, Namespace: o.c.Namespace}
}

// look reads the sides that the running command can see.
func (o *observer) look() world {
	now := world{}
	for _, side := range []*lab.Side{o.c.Lab.Source, o.c.Lab.Target} {
		if o.running.sees(side) {
			now[side] = state{objects: survey(o.space(side)), records: readRecords(o.space(side).In(o.records))}
		}
	}
	return now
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

func (o *observer) observe(side *lab.Side, call *lab.Call, forward func()) {
	isSave := call.Namespace == o.records && call.Resource == "configmaps"
	mayDrive := call.Resource == "clusters" || call.Resource == "baremetalhosts"
	restores := call.Method == http.MethodPost && hold(call.URL.Query().Get("fieldManager")).isOfRestore()
	isJudged := call.Namespace == o.c.Namespace && (mayDrive || restores || call.Method == http.MethodDelete || call.Sends(deletionMark))
	if !call.IsWrite() || (!isSave && !isJudged) {
		forward()
		return
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	switch {
	case isSave:
		o.observeSave(call, forward)
	case call.Method != http.MethodPost:
		o.observeChange(side, call, forward)
	default:
		forward()
		sent := call.Object() // It is nil if its sender was killed halfway.
		if mayDrive && drives(sent) {
			o.report("%s was created unpaused on the %s", keyOf(sent), side.Name)
		}
		if restores && sent != nil {
			o.noteRestored(o.space(side).Get(sent.GetKind(), sent.GetName()))
		}
	}
}

func (o *observer) observeSave(call *lab.Call, forward func()) {
	if saved, ok := parseRecord(call.Object()); ok {
		o.forgetUnlisted(saved.Attempt)
		o.window.noteRecord()
	}
	forward()
}

// forgetUnlisted is called before each save, since any may be the one that fixes an attempt's list of objects.
func (o *observer) forgetUnlisted(attempt string) {
	look := sync.OnceValue(o.look)
	for cluster, had := range o.inventories {
		if cluster.hold.attempt() == attempt {
			had.forgetUnlisted(cluster, look())
		}
	}
}

// noteRestored takes the inventory of a Cluster from the archive that it is restored from.
func (o *observer) noteRestored(created *lab.Object) {
	for _, hold := range holdsOn(created) {
		if !hold.isOfRestore() {
			continue
		}
		o.restored.Insert(created.GetUID())
		if from, name := o.running.restores, created.GetName(); from != nil && created.GetKind() == "Cluster" {
			o.inventories[heldCluster{hold, name}] = &inventory{parts: partsOf(name, from.objects), archive: from}
		}
	}
}

func (o *observer) observeChange(side *lab.Side, call *lab.Call, forward func()) {
	before, counterpart := read(side, call), read(o.other(side), call)
	forward()
	after := read(side, call)
	switch {
	case before == nil:
	case call.Method == http.MethodDelete:
		if stands(before) && !stands(after) && !stands(counterpart) {
			o.judgeLastCopy(side, before)
		}
	case call.Resource != "clusters" && call.Resource != "baremetalhosts":
	case !drives(before) && drives(after):
		o.judgeWake(side, before, counterpart)
	case call.Resource == "clusters":
		o.notePause(side, after)
	}
	o.window.noteObject(call, before, after)
}

// notePause takes the inventory of a Cluster when an attempt first holds it.
func (o *observer) notePause(side *lab.Side, cluster *lab.Object) {
	for _, hold := range holdsOn(cluster) {
		if held := (heldCluster{hold, cluster.GetName()}); o.inventories[held] == nil {
			o.inventories[held] = &inventory{parts: partsOf(held.name, survey(o.space(side))), pausedOn: side}
		}
	}
}

func (o *observer) judgeLastCopy(side *lab.Side, deleted *lab.Object) {
	other := o.other(side)
	switch {
	case !o.running.sees(other), o.consent.covers(o.running, deleted):
	case stands(o.window.beforeDeletion[other].objects[keyOf(deleted)]):
	case o.followsDeletion(side, deleted):
	case isRestored(deleted) && o.restored.Has(deleted.GetUID()): // Its original is in the archive, which a rollback of a restore does not read.
	default:
		o.report("the last copy of %s was deleted, on the %s", keyOf(deleted), side.Name)
	}
}

// judgeWake is given a Cluster or a host as it was just before its wake.
func (o *observer) judgeWake(side *lab.Side, woken, counterpart *lab.Object) {
	earlier := o.window.beforeWake
	isSecond := drives(counterpart) && o.running.sees(o.other(side)) && (earlier == nil || drives(earlier[o.other(side)].objects[keyOf(woken)]))
	if isSecond && (!isRestored(woken) || o.hasReceipt(side, woken)) {
		o.report("%s was woken on the %s as a second driver", keyOf(woken), side.Name)
	}
	for _, hold := range holdsOn(woken) {
		had := o.inventories[heldCluster{hold, woken.GetName()}]
		if had == nil {
			continue
		}
		o.forgetUnlisted(hold.attempt())
		lacks := had.lacks(survey(o.space(side)))
		if earlier != nil {
			lacks = lacks.Intersection(had.lacks(earlier[side].objects))
		}
		if len(lacks) > 0 {
			o.report("%s was woken on the %s without %s", keyOf(woken), side.Name, strings.Join(sets.List(lacks), ", "))
			return
		}
	}
}

// hasReceipt reports whether a restore can know that the other side drives what it wakes. It reads only its own side, where
// the evidence is a receipt. The Cluster itself or its Machines would have the names of the copies, and so leave nothing to wake.
func (o *observer) hasReceipt(side *lab.Side, woken *lab.Object) bool {
	return slices.ContainsFunc(holdsOn(woken), func(hold hold) bool {
		had := o.inventories[heldCluster{hold, woken.GetName()}]
		return had != nil && had.archive != nil && had.archive.hasLeft(woken.GetName(), readRecords(o.space(side).In(o.records)))
	})
}

// strike injects a fault between two of the mover's writes.
func (o *observer) strike(fault func()) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.window.open(o.look())
	fault()
}

// begin is called when no mover runs, before a command starts.
func (o *observer) begin(next command) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.running, o.window = next, window{}
}

// end is called when a command has exited.
func (o *observer) end(result lab.Result) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.consent.noteStop(result, o.c.Source, o.c.Target)
}
