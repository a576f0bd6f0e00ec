//go:build providers

package providers

import (
	"slices"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestRefusal_HostedControlPlanes(t *testing.T) {
	for name, test := range map[string]struct {
		fixture
		object, reason string
	}{
		"kamaji":    {fixture{"Metal3", "Kamaji", []string{"cluster", "kamaji"}}, "KamajiControlPlane", "deleting it there drops its database"},
		"k0smotron": {fixture{"Remote", "K0smotron", []string{"cluster", "k0smotron"}}, "K0smotronControlPlane", "it would start empty on the target"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := test.create(t)
			for _, selection := range [][]string{{"--cluster", first}, {"--batch", "1"}} {
				result := f.between(rig.Source, rig.Target, "").Pivot(append([]string{"move"}, selection...)...)

				result.Expect(3, test.object+" "+f.Namespace+"/"+first, "it is a hosted control plane", test.reason)
			}
			f.expectUntouched()
		})
	}
}

func TestRefusal_VirtualMachinesOnTheSourceItself(t *testing.T) {
	t.Parallel()
	f := withKubeadm("Kubevirt", "kubevirt").create(t)

	f.between(rig.Source, rig.Target, "").Pivot("move", "--cluster", first).Expect(3, "KubevirtCluster "+f.Namespace+"/"+first, "run on the source itself")

	f.expectUntouched()
}

func TestRefusal_TheBaseRolesLackAProvidersGroups(t *testing.T) {
	t.Parallel()
	f := providers["metal3"].create(t)

	result := f.between(rig.Source, rig.Target, "").Pivot("move", "--cluster", first).Expect(3)

	problems := reportOf(t, result).Problems
	for _, resource := range []string{"baremetalhosts", "ippools"} {
		if !slices.ContainsFunc(problems, func(p problem) bool { return p.Rule == "permission" && strings.Contains(p.Object+p.Cause, resource) }) {
			t.Errorf("no problem names the permission for %s: %v", resource, problems)
		}
	}
	f.expectUntouched()
}

func (f *fleet) expectUntouched() {
	f.T.Helper()
	source, target := f.on(rig.Source), f.on(rig.Target)
	for _, one := range f.items {
		if lab.Text(source[one], "metadata", "resourceVersion") != one.original.GetResourceVersion() || target[one] != nil {
			f.T.Errorf("%s was written or copied", one)
		}
	}
}
