//go:build providers

package providers

import (
	"path/filepath"
	"testing"
)

// provider is a fixture, and the folder in rbac/providers that it needs, if any.
type provider struct {
	fixture
	component string
}

// withKubeadm is Clusters of Machines that kubeadm runs.
func withKubeadm(infra string, files ...string) fixture {
	return fixture{infra, "Kubeadm", append([]string{"cluster", "machines", "kubeadm"}, files...)}
}

var providers = map[string]provider{
	"aws":              {withKubeadm("AWS", "aws-identity", "aws"), ""},
	"eks":              {fixture{"AWSManaged", "AWSManaged", []string{"cluster", "aws-identity", "eks"}}, ""},
	"azure":            {withKubeadm("Azure", "azure"), "azure"},
	"vsphere":          {withKubeadm("VSphere", "vsphere"), ""},
	"openstack":        {withKubeadm("OpenStack", "openstack"), "openstack"},
	"metal3":           {withKubeadm("Metal3", "metal3", "metal3-data"), "metal3"},
	"tinkerbell":       {withKubeadm("Tinkerbell", "tinkerbell"), "tinkerbell"},
	"talos":            {fixture{"AWS", "Talos", []string{"cluster", "machines", "aws-identity", "aws", "talos"}}, ""},
	"rke2":             {fixture{"AWS", "RKE2", []string{"cluster", "machines", "aws-identity", "aws", "rke2"}}, ""},
	"k3s":              {fixture{"AWS", "KThrees", []string{"cluster", "machines", "aws-identity", "aws", "k3s"}}, ""},
	"nutanix":          {withKubeadm("Nutanix", "nutanix"), ""},
	"kubevirt":         {withKubeadm("Kubevirt", "kubevirt", "kubevirt-elsewhere"), ""},
	"helm-addon":       {withKubeadm("AWS", "aws-identity", "aws", "helm-addon"), ""},
	"in-cluster-ipam":  {withKubeadm("VSphere", "vsphere", "in-cluster-ipam"), ""},
	"external-secrets": {withKubeadm("AWS", "aws-identity", "aws", "external-secrets"), "external-secrets"},
	"sealed-secrets":   {withKubeadm("AWS", "aws-identity", "aws", "sealed-secrets"), "sealed-secrets"},
}

// eachProvider runs a test on each provider's fleet. The test returns the last stage in which objects came to the target.
func eachProvider(t *testing.T, test func(t *testing.T, f *fleet, component string) stage) {
	t.Parallel()
	for name, one := range providers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := one.create(t)
			caughtUp := f.watch()
			caughtUp(test(t, f, one.component))
		})
	}
}

func TestMove_AloneAndBack(t *testing.T) {
	eachProvider(t, func(_ *testing.T, f *fleet, component string) stage {
		there := f.between(rig.Source, rig.Target, component).Pivot("move", "--cluster", first).Expect(0)

		f.expectNamed(firstMoved, there)
		f.expect(firstMoved)

		f.between(rig.Target, rig.Source, component).Pivot("move", "--cluster", first).Expect(0)

		f.expect(firstBack)
		return firstMoved
	})
}

func TestWave_EachBatchArrivesWhole(t *testing.T) {
	eachProvider(t, func(_ *testing.T, f *fleet, component string) stage {
		wave := f.between(rig.Source, rig.Target, component)
		// A whole namespace would take the cluster-scoped identities of the other tests along.
		both := "--cluster=" + first + "," + second

		canary := wave.Pivot("move", both, "--batch", "1", "--max-clusters", "1").Expect(0)

		f.expectNamed(firstMoved, canary)
		f.expect(firstMoved)

		wave.Pivot("move", both, "--batch", "1").Expect(0)

		f.expect(allMoved)
		return allMoved
	})
}

func TestBackup_RestoresWhole(t *testing.T) {
	eachProvider(t, func(t *testing.T, f *fleet, component string) stage {
		file := filepath.Join(t.TempDir(), "backup.tar.gz")
		backup := f.between(rig.Source, nil, component).Pivot("backup", "--cluster", first, "--to-file", file).Expect(0)
		target := f.between(nil, rig.Target, component)

		target.Pivot("restore", "--from-file", file, "--name", "restore."+f.Namespace).Expect(0)
		target.Pivot("unpause", "--name", "restore."+f.Namespace, "--allow=outdated-backup").Expect(0)

		f.expectNamed(firstRestored, backup)
		f.expect(firstRestored)
		return firstRestored
	})
}

// It runs alone, since a whole namespace takes the identities of the other tests along.
func TestMove_WithItsNamespaceNeedsThatComponent(t *testing.T) {
	f := providers["vsphere"].create(t)
	f.Source.Tenant()
	f.Target.Create()

	f.between(rig.Source, rig.Target, "").Pivot("move", "--with-namespace").Expect(3, "rolebindings.rbac.authorization.k8s.io", "escalate")
	f.between(rig.Source, rig.Target, withNamespace).Pivot("move", "--with-namespace").Expect(0)

	f.Target.AwaitRights("get patch")
}
