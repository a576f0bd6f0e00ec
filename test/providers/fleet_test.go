//go:build providers

package providers

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// fleet is a fixture's objects on the servers.
type fleet struct {
	*lab.Case
	items []*item
}

// A field that the real schema lacks is a mistake in the fixture.
const (
	strict  = metav1.FieldValidationStrict
	manager = "provider"
)

// create makes the fixture's objects on the source, in a namespace of their own.
func (f fixture) create(t *testing.T) *fleet {
	t.Helper()
	c := rig.Case(t)
	c.Source.In(c.Namespace + "-system").Create()
	// Nothing acknowledges a pause here, so a run that waits has failed.
	c.Env = []string{"PIVOT_WAIT=30s", "PIVOT_OUTPUT=json"}
	created := &fleet{c, f.read(t, c.Namespace)}
	for _, one := range created.items {
		created.add(one)
	}
	return created
}

// add creates an object after its owners.
func (f *fleet) add(one *item) {
	f.T.Helper()
	if one.original != nil {
		return
	}
	o := one.written.DeepCopy()
	delete(o.Object, "status")
	for i, owner := range one.owners {
		f.add(owner)
		reference := metav1.NewControllerRef(owner.original, owner.kind.GroupVersionKind)
		if i > 0 {
			reference.Controller, reference.BlockOwnerDeletion = nil, nil
		}
		o.SetOwnerReferences(append(o.GetOwnerReferences(), *reference))
	}
	o, err := one.kind.client(rig.Source, o.GetNamespace()).Create(f.T.Context(), o, metav1.CreateOptions{FieldManager: manager, FieldValidation: strict})
	if err != nil {
		f.T.Fatalf("create %s: %v", one, err)
	}
	one.original = f.writeStatus(rig.Source, one, o)
}

func (f *fleet) writeStatus(side *lab.Side, one *item, o *lab.Object) *lab.Object {
	f.T.Helper()
	if o.Object["status"] = one.written.Object["status"]; o.Object["status"] == nil {
		delete(o.Object, "status")
		return o
	}
	o, err := one.kind.client(side, o.GetNamespace()).UpdateStatus(f.T.Context(), o, metav1.UpdateOptions{FieldManager: manager, FieldValidation: strict})
	if err != nil {
		f.T.Fatalf("write the status of %s: %v", one, err)
	}
	return o
}

// shelf is what one list or watch covers.
type shelf struct {
	kind      *kind
	namespace string
}

// shelves returns the items by shelf and name.
func (f *fleet) shelves() map[shelf]map[string]*item {
	shelves := map[shelf]map[string]*item{}
	for _, one := range f.items {
		at := shelf{one.kind, one.written.GetNamespace()}
		if shelves[at] == nil {
			shelves[at] = map[string]*item{}
		}
		shelves[at][one.written.GetName()] = one
	}
	return shelves
}

// on returns those of the objects that a side has.
func (f *fleet) on(side *lab.Side) map[*item]*lab.Object {
	f.T.Helper()
	found := map[*item]*lab.Object{}
	for at, items := range f.shelves() {
		list, err := at.kind.client(side, at.namespace).List(f.T.Context(), metav1.ListOptions{})
		lab.Must(f.T, err)
		for _, o := range list.Items {
			if one := items[o.GetName()]; one != nil {
				found[one] = &o
			}
		}
	}
	return found
}
