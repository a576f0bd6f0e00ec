//go:build controllers

package aws

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/aws"
)

const wait = "PIVOT_WAIT=6m"

var (
	kubeadm = aws.Shape{Name: "kubeadm", Pool: true}
	eks     = aws.Shape{Name: "eks", EKS: true, Pool: true}
)

// fleet is a namespace of running Clusters.
type fleet struct {
	*lab.Case
	t       *testing.T
	members []*member
	objects []string
}

// member is a Cluster, with what the cloud had when it was last checked.
type member struct {
	*aws.Cluster
	calls     int
	instances []string
}

func newFleet(t *testing.T, shapes ...aws.Shape) *fleet {
	t.Helper()
	f := &fleet{Case: rig.Case(t), t: t}
	for _, shape := range shapes {
		f.members = append(f.members, &member{Cluster: rig.Create(f.Source, shape)})
	}
	// A whole namespace would bring the identities of the other tests, which come and go.
	f.Env = []string{wait, "PIVOT_CLUSTER=" + f.clusters()}
	t.Cleanup(func() { pause(f.Source); pause(f.Target) }) // Their controllers would take time from the other tests.
	for _, m := range f.members {
		m.AwaitRest(f.Source, 0)
		m.calls, m.instances = len(m.Ledger()), m.Instances(t)
		if want := size(m.Shape); len(m.instances) != want {
			t.Fatalf("%s has the instances %v, want %d", m.Name, m.instances, want)
		}
	}
	f.objects = names(f.Source)
	t.Logf("the fleet runs, with %d objects", len(f.objects))
	return f
}

func (f *fleet) clusters() string {
	var all []string
	for _, m := range f.members {
		all = append(all, m.Name)
	}
	return strings.Join(all, ",")
}

func size(shape aws.Shape) int {
	instances := 2
	if !shape.EKS {
		instances++
	}
	if shape.Pool {
		instances += 2
	}
	return instances
}

func names(space lab.Space) []string { return space.Snapshot(aws.Kinds...).Names() }

func pause(space lab.Space) {
	for _, cluster := range space.List("Cluster", "") {
		space.Patch("lab", "Cluster", cluster.GetName(), "{spec: {paused: true}}")
	}
}

// turn makes the target the source.
func (f *fleet) turn() {
	f.Source, f.Target, f.Kubeconfig, f.ToKubeconfig = f.Target, f.Source, f.ToKubeconfig, f.Kubeconfig
}

// news returns the changes that were asked of the cloud since the last time.
func (m *member) news() aws.Ledger {
	ledger := m.Ledger()
	since := ledger[m.calls:]
	m.calls = len(ledger)
	return since.Changes()
}

func (f *fleet) expectNoChange(after string) {
	f.t.Helper()
	for _, m := range f.members {
		if changes := m.news(); len(changes) > 0 {
			f.t.Errorf("after %s, the cloud was asked to change %s:\n%s", after, m.Name, changes)
		}
		f.Same(m.Name+"'s instances after "+after, cmp.Diff(m.instances, m.Instances(f.t)))
	}
}

// expectUndisturbed waits until a side's provider has taken the fleet up, and checks that it has changed nothing.
func (f *fleet) expectUndisturbed(after string, home lab.Space) {
	f.t.Helper()
	for _, m := range f.members {
		m.AwaitRest(home, m.calls)
	}
	f.expectNoChange(after)
	f.Same("the objects after "+after, cmp.Diff(f.objects, names(home)))
	f.t.Logf("the fleet is at rest after %s", after)
}

// expectOnlyOn is expectUndisturbed where the other side must have nothing.
func (f *fleet) expectOnlyOn(after string, home, other lab.Space) {
	f.t.Helper()
	f.expectUndisturbed(after, home)
	if left := names(other); len(left) > 0 {
		f.t.Fatalf("after %s the %s still has %v", after, other.Side.Name, left)
	}
}
