//go:build controllers

package aws

import (
	"errors"
	"fmt"
	"slices"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/aws"
)

// expectScaleDown shows that a side is in charge, and that the ledger counts. Each Cluster gives up a chosen Machine and
// one of its pool's instances, and the cloud must be asked for exactly that.
func (f *fleet) expectScaleDown(home lab.Space) {
	f.t.Helper()
	var chosen []lab.Object
	for _, m := range f.members {
		machine := home.List("Machine", "workers="+m.Name)[1]
		chosen = append(chosen, machine)
		home.Patch("operator", "Machine", machine.GetName(), `{metadata: {annotations: {cluster.x-k8s.io/delete-machine: "yes"}}}`)
		home.Patch("operator", "MachineDeployment", m.Name, "{spec: {replicas: 1}}")
		if m.Pool {
			home.Patch("operator", "MachinePool", m.Name+"-pool", "{spec: {replicas: 1}}")
		}
	}
	for i, m := range f.members {
		lab.Settles(f.t, func() error {
			if home.Get("Machine", chosen[i].GetName()) != nil {
				return errors.New("the chosen Machine is still there")
			}
			return nil
		})
		m.AwaitRest(home, 0)
		instance := aws.InstanceOf(&chosen[i])
		want := []string{home.Side.Name + " terminates " + instance}
		if m.Pool {
			want = append(want, home.Side.Name+" sets the pool's size to 1")
		}
		var got []string
		for _, call := range m.news() {
			got = append(got, describe(call))
		}
		// The provider may ask again before it sees the outcome.
		f.Same(m.Name+"'s scale-down", cmp.Diff(slices.Sorted(slices.Values(want)), slices.Compact(slices.Sorted(slices.Values(got)))))
		left := m.Instances(f.t)
		isNew := func(id string) bool { return !slices.Contains(m.instances, id) }
		if len(left) != len(m.instances)-len(want) || slices.Contains(left, instance) || slices.ContainsFunc(left, isNew) {
			f.t.Errorf("%s had %v, gave up %s, and has %v", m.Name, m.instances, instance, left)
		}
	}
}

// describe puts the changes of a scale-down into words, and shows any other in full.
func describe(call aws.Call) string {
	switch {
	case call.Action == "TerminateInstances" && !call.Parameters.Has("InstanceId.2"):
		return fmt.Sprint(call.Side, " terminates ", call.Parameters.Get("InstanceId.1"))
	case call.Action == "UpdateAutoScalingGroup" && call.Parameters.Get("DesiredCapacity") == "1",
		call.Mentions("/update-config") && call.Mentions(`"desiredSize":1`):
		return call.Side + " sets the pool's size to 1"
	}
	return call.String()
}
