package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const withNamespace = "--with-namespace"

// tenantCase has two Clusters in a namespace that a team uses, and returns that team's objects.
func tenantCase(t *testing.T) (*lab.Case, lab.Snapshot) {
	t.Helper()
	c, _ := worldCase(t, twoSmallClusters)
	c.Source.Tenant()
	return c, tenantsOf(c.Source)
}

// tenantsOf returns what a side has of a tenant's objects, and of those that must not travel.
func tenantsOf(side lab.Space) lab.Snapshot {
	return side.Snapshot(lab.TenantKinds...).Only(append([]string{"ServiceAccount/", "ConfigMap/", "-token"}, lab.TenantObjects...)...)
}

func expectTenantsArrived(c *lab.Case, originals lab.Snapshot) {
	c.T.Helper()
	c.Same("the tenant's objects differ", lab.DiffMoved(originals.Only(lab.TenantObjects...), tenantsOf(c.Target)))
	c.Same("the source's have changed", lab.DiffUntouched(originals, tenantsOf(c.Source)))
	if team := c.Target.Get("Namespace", c.Namespace).GetLabels()["team"]; team != "blue" {
		c.T.Errorf("the namespace's team is %q", team)
	}
	c.Source.AwaitRights("get patch")
	c.Target.AwaitRights("get patch")
}

func TestWithNamespace_ATenantCanDoWhatTheyCould(t *testing.T) {
	for name, arrive := range map[string]func(*lab.Case){
		"in a move":                    func(c *lab.Case) { c.Pivot("move", withNamespace).Expect(0) },
		"in a wave":                    func(c *lab.Case) { c.Pivot("move", withNamespace, "--batch=1").Expect(0) },
		"into a namespace that exists": func(c *lab.Case) { c.Target.Create(); c.Pivot("move", withNamespace).Expect(0) },
		"step by step": func(c *lab.Case) {
			c.Pivot("pause", withNamespace).Expect(0)
			c.Steps(eightSteps[2:]...)
		},
		"under a plan": func(c *lab.Case) {
			path := filepath.Join(t.TempDir(), "plan.json")
			c.Pivot("move", withNamespace, "--batch=1", "--dry-run", "--save-plan", path).Expect(0, "by --with-namespace")
			c.Pivot("move", "--plan", path).Expect(0)
		},
		"after a move without it": func(c *lab.Case) {
			c.Pivot("move").Expect(0, "Not carried without --with-namespace")
			c.Pivot("audit").Expect(0, "lacks what --with-namespace would carry: RoleBinding "+c.Namespace+"/operators")
			c.Pivot("move", withNamespace).Expect(0)
			c.Pivot("move", withNamespace).Expect(0, "nothing new to move")
		},
		"after a wave without it": func(c *lab.Case) {
			c.Pivot("move", "--batch=1").Expect(0)
			c.Pivot("move", "--batch=1", withNamespace).Expect(0)
		},
		"by a backup": func(c *lab.Case) {
			path := filepath.Join(t.TempDir(), "backup.tar.gz")
			onSource(c).Pivot("backup", "--to-file", path, withNamespace).Expect(0)
			onTarget(c).Pivot("restore", "--from-file", path).Expect(0, "RoleBinding "+c.Namespace+"/operators")
			c.Same("a restore that was not asked to has brought", strings.Join(tenantsOf(c.Target).Names(), " "))
			onTarget(c).Pivot("rollback", "--name", "restore."+c.Namespace).Expect(0)
			onTarget(c).Pivot("move", "--from-file", path, withNamespace, noNodes).Expect(0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			c, originals := tenantCase(t)
			arrive(c)
			expectTenantsArrived(c, originals)
		})
	}
}

func TestWithNamespace_ThePlanNamesWhatStaysWithoutIt(t *testing.T) {
	c, _ := tenantCase(t)
	for _, pace := range []string{"--strict", "--batch=1"} {
		printed := c.Pivot("move", "--dry-run", pace).Expect(0).Stdout
		for _, name := range lab.TenantObjects {
			if _, own, _ := strings.Cut(name, "/"); !strings.Contains(printed, c.Namespace+"/"+own) {
				t.Errorf("the plan does not name %s:\n%s", name, printed)
			}
		}
		expectEqual(t, "whether it names what a control plane makes", strings.Contains(printed, "ci-token") || strings.Contains(printed, "kube-root-ca"), false)
	}
	c.Steps("move")
	expectNames(t, "the tenant's objects on the target", tenantsOf(c.Target))
}

func TestWithNamespace_ARollbackTakesEveryRightBack(t *testing.T) {
	c, originals := tenantCase(t)
	c.Target.Apply("platform", "{kind: Namespace, metadata: {name: "+c.Namespace+", labels: {own: label}}}")
	before := c.Target.Get("Namespace", c.Namespace)
	c.Pivot("pause", withNamespace).Expect(0)
	c.Steps(untilVerified[2:]...)
	c.Target.AwaitRights("get patch")

	c.Steps("rollback")

	c.Target.AwaitRights("")
	expectNames(t, "the tenant's objects on the target", tenantsOf(c.Target))
	c.Same("a side is not as it was", lab.DiffUntouched(originals, tenantsOf(c.Source))+
		lab.DiffKept(lab.Snapshot{"it": before}, lab.Snapshot{"it": c.Target.Get("Namespace", c.Namespace)}))
}

func TestWithNamespace_AnotherNamespaceGetsTheRights(t *testing.T) {
	c, _ := tenantCase(t)
	c.Pivot("move", withNamespace, "--to-namespace", c.Namespace+"-new", otherNamespace).Expect(0)
	c.Target.In(c.Namespace + "-new").AwaitRights("get patch")
}

func TestWithNamespace_DoubtsStopTheMove(t *testing.T) {
	c, _ := tenantCase(t)
	c.Source.Temporary("{kind: ClusterRole, metadata: {name: " + c.Namespace + "}, rules: [{apiGroups: [''], resources: [secrets], verbs: [get]}]}")
	c.Source.Apply("platform", "{kind: RoleBinding, metadata: {name: admins}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "+c.Namespace+"}}")
	c.Target.Create().Apply("other", "{kind: Role, metadata: {name: operator}, rules: [{apiGroups: ['*'], resources: ['*'], verbs: ['*']}]}")

	c.Pivot("move", withNamespace).Expect(3, "ClusterRole "+c.Namespace+": the target lacks it", "Role "+c.Namespace+"/operator: the target has another")

	c.Target.Temporary("{kind: ClusterRole, metadata: {name: " + c.Namespace + "}, rules: [{apiGroups: [''], resources: [secrets], verbs: ['*']}]}")
	c.Pivot("move", withNamespace).Expect(3, "the target's has other rules")
	c.Pivot("move", withNamespace, "--exclude=Role/operator,RoleBinding/admins").Expect(3, "Role "+c.Namespace+"/operator: the target's has other rules")
}

func TestQuota_IsCountedBeforeAnyPause(t *testing.T) {
	c := parallelCase(t)
	twoSmallClusters(c)
	c.Target.Create().Secret("someone", "theirs")
	c.Target.Apply("platform", "{kind: ResourceQuota, metadata: {name: few}, spec: {hard: {secrets: 4}}}")

	expectRefusal(c, []string{"ResourceQuota " + c.Namespace + "/few: it allows 4 secrets", "1 are in use and the move adds 4", "at least 5"})
	source := c.Source.Snapshot()
	c.Pivot("move", "--batch=1").Expect(3, "the move adds 4")
	c.Same("a batch that fits has begun", lab.DiffUntouched(source, c.Source.Snapshot()))
	c.Pivot("move", "--batch=1", "--max-clusters=1").Expect(0, "1 Cluster moved")
}

func TestWorld_WhatGovernsAClusterIsNamed(t *testing.T) {
	c := rig.Case(t)
	installCRD(c.Source, lab.CRD{Group: "config.projectsveltos.io", Kind: "ClusterProfile", ClusterScoped: true})
	installCRD(c.Source, lab.CRD{Group: "management.cattle.io", Kind: "RancherCluster", ClusterScoped: true})
	c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true, Labels: "env: prod"})
	releases := c.Source.In(c.Namespace + "-helm").Create()
	c.Source.Patch("helm", "Cluster", "c0", "{metadata: {annotations: {meta.helm.sh/release-name: edge, meta.helm.sh/release-namespace: "+releases.Namespace+"}}}")
	for _, name := range []string{"edge", "unrelated"} {
		releases.Apply("helm", "{kind: Secret, metadata: {name: sh.helm.release.v1."+name+".v2, labels: {owner: helm, status: deployed, name: "+name+"}}}")
	}
	c.Source.Apply("user", "{kind: MachineDrainRule, metadata: {name: rule}, spec: {drain: {behavior: Skip}}}")
	c.Source.Apply("user", "{kind: ClusterProfile, metadata: {name: policies}, spec: {clusterSelector: {matchLabels: {env: prod}}}}")
	c.Source.Apply("user", "{kind: ClusterProfile, metadata: {name: unrelated}, spec: {clusterSelector: {matchLabels: {env: test}}}}")
	c.Source.Apply("rancher", "{kind: RancherCluster, metadata: {name: c-x7k2p, labels: {cluster-api.cattle.io/capi-cluster-owner: c0, "+
		"cluster-api.cattle.io/capi-cluster-owner-ns: "+c.Namespace+"}}}")

	var named []string
	for _, one := range reportOf(t, c.Pivot("move", "--dry-run", "-o", "json").Expect(0)).Breaks {
		named = append(named, one.Object.Name)
	}

	expectEqual(t, "what is named", strings.Join(named, " "), "policies c-x7k2p rule sh.helm.release.v1.edge.v2")
}
