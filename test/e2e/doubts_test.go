package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

func TestDoubts_AThirdPartysFinalizerSeesNoDeletion(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	const turtles = "capicluster.turtles.cattle.io"
	c.Source.Patch("turtles", "Cluster", "c0", "{metadata: {finalizers: [cluster.cluster.x-k8s.io, "+turtles+"]}}")
	var deletions, seen atomic.Int64
	c.Proxy().Hook(func(call *lab.Call) {
		for _, side := range []lab.Space{c.Source, c.Target} {
			if call.Is(side.Side.Name, http.MethodDelete, "clusters") {
				if deletions.Add(1); slices.Contains(side.Get("Cluster", "c0").GetFinalizers(), turtles) {
					seen.Add(1)
				}
			}
		}
	})

	c.Steps("pause", "copy", "rollback", "move")

	expectEqual(t, "the deletions", deletions.Load(), 2)
	expectEqual(t, "those that it could see", seen.Load(), 0)
	expectEqual(t, "whether the copy has it", slices.Contains(c.Target.Get("Cluster", "c0").GetFinalizers(), turtles), true)
}

func TestDoubts_AClusterDoesNotMoveBackToOlderSettings(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Apply("admin", "{kind: ConfigMap, metadata: {name: settings}, data: {mtu: '1500'}}")
	c.Source.Patch("admin", "LabCluster", "c0", "{spec: {configMapRef: {name: settings}}}")
	c.Steps("move")
	c.Target.Apply("admin", "{kind: ConfigMap, metadata: {name: settings}, data: {mtu: '9000'}}")
	c.Kubeconfig, c.ToKubeconfig = c.ToKubeconfig, c.Kubeconfig

	c.Pivot("move").Expect(3, mention(c, "ConfigMap/settings"), "data.mtu", "--exclude ConfigMap/"+c.Namespace+"/settings")

	c.Pivot("move", "--exclude", "ConfigMap/"+c.Namespace+"/settings").Expect(0)
}

func TestDoubts_AMachineThatTheTargetMadeStopsTheMove(t *testing.T) {
	for name, test := range map[string]struct {
		before []string
		next   string
	}{"before the commit": {untilVerified, "release"}, "after it": {eightSteps[:7], "unpause"}} {
		t.Run(name, func(t *testing.T) {
			c, spec := parallelCase(t), lab.ClusterSpec{Name: "c0", Machines: 1}
			c.Source.Cluster(spec)
			c.Steps(test.before...)
			c.Target.Machine(spec, "extra", c.Target.Get("KubeadmControlPlane", "c0"))

			c.Pivot(test.next).Expect(5, mention(c, "Machine/extra"), mention(c, "LabMachine/extra"), "the source never had")

			expectEqual(t, "whether the copy is paused", isPaused(c.Target.Get("Cluster", "c0")), true)
			expectEqual(t, "whether the original is gone", c.Source.Get("Cluster", "c0") == nil, test.next == "unpause")
			for _, kind := range []string{"LabMachine", "KubeadmConfig", "Machine"} {
				c.Target.Remove(kind, "extra")
			}
			c.Steps("move")
		})
	}
}

func TestDoubts_AnIdentityHasToAdmitTheTargetsNamespace(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Patch("admin", "Namespace", c.Namespace, "{metadata: {labels: {team: blue}}}")
	c.Source.Apply("admin", "{kind: LabIdentity, metadata: {name: account}, spec: {allowedNamespaces: {selector: {matchLabels: {team: blue}}}}}")
	c.Source.Patch("admin", "LabCluster", "c0", "{spec: {identityRef: {kind: LabIdentity, name: account}}}")
	c.Pivot("move", "--dry-run").Expect(0)
	c.Target.Create()

	expectRefusal(c, []string{mention(c, "LabIdentity/account") + " would not admit its Namespace " + c.Namespace})

	c.Target.Patch("admin", "Namespace", c.Namespace, "{metadata: {labels: {team: blue}}}")
	c.Steps("move")
}

func TestDoubts_AClusterThatIsNotReady(t *testing.T) {
	c, file := parallelCase(t), filepath.Join(t.TempDir(), "backup")
	c.Source.Fleet(1, 2)
	c.Source.Patch("manager", "MachineDeployment", "c0-workers", "{status: {conditions: ["+condition("RollingOut", "True")+"]}}", "status")
	c.Source.Patch("manager", "Machine", "c0-1", "{status: {nodeRef: null}}", "status")
	originals := c.Source.Snapshot()

	c.Pivot("move", "--wait=0s").Expect(75, mention(c, "MachineDeployment/c0-workers")+": it is rolling out", mention(c, "Machine/c0-1"), "--allow unready")
	onSource(c).Pivot("backup", "--to-file", file, "--wait=0s").Expect(75, "--no-pause")
	c.Pivot("move", "--allow", "unready").Expect(0, "it is rolling out")

	c.ExpectMoved(originals)
}

func TestDoubts_ARestoredClusterStaysPausedWithoutItsCAOrItsNodes(t *testing.T) {
	c, dir := parallelCase(t), t.TempDir()
	smallCluster(c)
	c.Source.Patch("manager", "Machine", "c0-0", `{metadata: {labels: {cluster.x-k8s.io/control-plane: ""}}}`)
	onSource(c).Pivot("backup", "--to-directory", dir).Expect(0)
	for _, file := range []string{"capi-pivot_" + c.Namespace, "Secret_" + c.Namespace + "_c0-ca"} {
		lab.Must(t, os.Remove(filepath.Join(dir, file+".yaml")))
	}
	target, name := onTarget(c), "restore."+c.Namespace
	target.Pivot("drill", "--from-directory", dir).Expect(5, "lacks "+mention(c, "Secret/c0-ca"))

	target.Pivot("move", "--from-directory", dir, noNodes).Expect(5, mention(c, "Secret/c0-ca"), "the backup does not have it")
	c.Target.Secret("admin", "c0-ca")
	target.Pivot("unpause", "--name", name).Expect(5, "its Nodes cannot be read", "--allow outdated-backup")

	expectEqual(t, "whether it is paused", isPaused(c.Target.Get("Cluster", "c0")), true)
	target.Pivot("unpause", "--name", name, noNodes).Expect(0)
	expectEqual(t, "whether it is paused", isPaused(c.Target.Get("Cluster", "c0")), false)
}

func TestDoubts_AProfilesMisspeltKindIsAnError(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	profile := func(kind string) string {
		return "{format: 1, name: lab, kinds: {" + kind + "." + infrastructureGroup + ": {keepStatus: true}}}"
	}

	c.Pivot("move", "--profile-yaml", profile("Labmachine")).Expect(4, "names Labmachine.", "write LabMachine."+infrastructureGroup)
	c.Pivot("move", "--dry-run", "--profile-yaml", profile("LabMashine")).Expect(0, "names LabMashine.", "has no effect")
}

func TestDoubts_ClustersThatAreTiedMoveTogether(t *testing.T) {
	for name, spec := range map[string]string{
		"by a name":    "controlPlaneFailureDomains: [{name: east}]",
		"by a Cluster": "hubRef: {apiGroup: cluster.x-k8s.io, kind: Cluster, name: bb}",
	} {
		t.Run(name, func(t *testing.T) {
			c := parallelCase(t)
			c.Source.Cluster(lab.ClusterSpec{Name: "aa", Small: true})
			c.Source.Apply("admin", "{kind: LabMachine, metadata: {name: east}}", c.Source.Cluster(lab.ClusterSpec{Name: "bb", Small: true}))
			c.Source.Patch("admin", "LabCluster", "aa", "{spec: {"+spec+"}}")
			originals := c.Source.Snapshot()

			c.Pivot("move", "--cluster", "aa").Expect(3, mention(c, "LabCluster/aa"), "which stays")
			c.Pivot("move", "--cluster", "bb").Expect(3, mention(c, "LabCluster/aa"), "which leaves")
			c.Pivot("move", "--batch", "1").Expect(0)

			c.ExpectMoved(originals)
		})
	}
}

func TestDoubts_AWordInATagOrAPathNamesNothing(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Apply("admin", "{kind: LabIdentity, metadata: {name: prod}}")
	c.Source.Apply("admin", "{kind: LabMachine, metadata: {name: default}}")
	c.Source.Patch("admin", "LabCluster", "c0", "{spec: {stage: prod, additionalTags: {env: default}, files: [{path: /etc/default/kubelet}]}}")

	c.Pivot("move", "--cluster", "c0").Expect(0)

	expectEqual(t, "either has come", c.Target.Get("LabIdentity", "prod") != nil || c.Target.Get("LabMachine", "default") != nil, false)
}

func TestDoubts_EachIdentityOfAChainHasToAdmitTheNamespace(t *testing.T) {
	c := rig.Case(t)
	smallCluster(c)
	c.Source.Patch("admin", "Namespace", c.Namespace, "{metadata: {labels: {team: blue}}}")
	c.Source.Apply("admin", "{kind: LabGlobalIdentity, metadata: {name: chain-keys}, spec: {allowedNamespaces: {selector: {matchLabels: {team: blue}}}}}")
	c.Source.Apply("admin", "{kind: LabGlobalIdentity, metadata: {name: chain-role}, spec: {allowedNamespaces: {}, sourceIdentityRef: {kind: LabGlobalIdentity, name: chain-keys}}}")
	t.Cleanup(func() {
		c.Source.Remove("LabGlobalIdentity", "chain-keys")
		c.Source.Remove("LabGlobalIdentity", "chain-role")
	})
	c.Source.Patch("admin", "LabCluster", "c0", "{spec: {identityRef: {kind: LabGlobalIdentity, name: chain-role}}}")
	c.Target.Create()

	c.Pivot("move", "--cluster", "c0").Expect(3, "LabGlobalIdentity chain-keys would not admit")
}

func TestDoubts_ADumpWithoutOneOfKubeadmsKeysStaysPaused(t *testing.T) {
	c, dump := parallelCase(t), t.TempDir()
	c.Source.Cluster(lab.ClusterSpec{Name: "c0", Machines: 1})
	onSource(c).Pivot("backup", "--to-directory", dump).Expect(0)
	for _, file := range []string{"capi-pivot_" + c.Namespace, "Secret_" + c.Namespace + "_c0-sa"} {
		lab.Must(t, os.Remove(filepath.Join(dump, file+".yaml")))
	}

	onTarget(c).Pivot("move", "--from-directory", dump, noNodes).Expect(5, mention(c, "Secret/c0-sa"))

	expectPaused(t, c.Target, "c0", true)
}

func TestDoubts_WhatOnlyHarmsAMoveStopsNoBackup(t *testing.T) {
	c := parallelCase(t)
	c.Source.Fleet(1, 2)
	c.Source.Apply("admin", "{kind: Gadget, metadata: {name: cni}, spec: {kubeConfig: {secretRef: {name: c0-kubeconfig}}}}")
	c.Source.Patch("manager", "MachineDeployment", "c0-workers", "{status: {conditions: ["+condition("RollingOut", "True")+"]}}", "status")

	onSource(c).Pivot("backup", "--to-directory", t.TempDir(), "--wait=0s").Expect(0, mention(c, "Gadget/cni"))
}

func TestDoubts_TheClosingAuditAcceptsWhatTheRunDid(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Secret("admin", "c0-kubeconfig")
	unready(c, "c0")
	c.Source.Patch("provider", "LabMachine", "c0-0", "{spec: {sshSecretName: gone}}")
	c.Source.In("capi-pivot").Create()

	for _, command := range [][]string{{"move", "--dry-run", "--save-plan"}, {"move", "--plan"}, {"audit", "--plan"}} {
		c.Pivot(append(command, config.RunPlan, "--run-id=unready", "--allow=unready")...).Expect(0)
	}
}

func TestDoubts_AMoveBackMeetsAnOlderConfigMap(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Apply("admin", "{kind: ConfigMap, metadata: {name: settings}, data: {mtu: '1500'}}")
	c.Source.Patch("admin", "LabCluster", "c0", "{spec: {configMapRef: {name: settings}}}")
	c.Pivot("move").Expect(0)
	c.Target.Patch("admin", "ConfigMap", "settings", "{data: {mtu: '9000'}}")
	c.Kubeconfig, c.ToKubeconfig = c.ToKubeconfig, c.Kubeconfig

	c.Pivot("move").Expect(3, mention(c, "ConfigMap/settings"), "data.mtu differs", "other settings")

	expectPaused(t, c.Target, "c0", false)
}
