package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestUnneeded_OnlyWhatTheSelectionNeedsCanRefuseIt(t *testing.T) {
	c := rig.Case(t)
	smallCluster(c)
	vault := c.Source.In(c.Namespace + "-vault").Create()
	identity := func(side lab.Space, name, account string) *lab.Object {
		return side.Temporary("{kind: LabGlobalIdentity, metadata: {name: " + name + "}, spec: {account: " + account + "}}")
	}
	identity(c.Source, "differs", "old")
	theirs := identity(c.Target, "differs", "new")
	vault.Secret("admin", "travels", identity(c.Source, "travels", "a"))
	vault.Secret("admin", "unreadable", identity(c.Source, "locked", "b"))
	t.Cleanup(func() {
		c.Target.Remove("LabGlobalIdentity", "travels")
		c.Target.Remove("LabGlobalIdentity", "locked")
	})
	originals := c.Source.Snapshot()
	plan := reportOf(t, c.Pivot("move", "--dry-run", "-o", "json").Expect(0))
	c.Proxy().Hook(func(call *lab.Call) {
		if call.Resource == "secrets" && call.Name == "unreadable" {
			call.Answer(http.StatusForbidden, status(http.StatusForbidden, "Forbidden"))
		}
	})

	c.Pivot("move").Expect(0, "LabGlobalIdentity locked is left out")

	c.ExpectMoved(originals)
	c.Same("the target's identity was written", lab.DiffUntouched(lab.Snapshot{"it": theirs}, lab.Snapshot{"it": c.Target.Get("LabGlobalIdentity", "differs")}))
	expectNames(t, "the credentials on the source", vault.Snapshot(), "Secret/travels", "Secret/unreadable")
	expectNames(t, "the credentials on the target", c.Target.In(vault.Namespace).Snapshot())
	if warnings := strings.Join(plan.Warnings, "\n"); !strings.Contains(warnings, "travels is a credential") || !strings.Contains(warnings, "differs is left out") {
		t.Errorf("the plan does not warn of the credential that travels without being needed:\n%s", warnings)
	}
}

func unreadableBlocksOnlyItsUsers(t *testing.T) {
	c := parallelCase(t)
	for _, cluster := range []string{"aa", "bb"} {
		c.Source.Cluster(lab.ClusterSpec{Name: cluster, Small: true})
	}
	c.Source.Apply("admin", "{kind: AcmeClusterIdentity, metadata: {name: "+c.Namespace+"}}")
	c.Source.Patch("admin", "LabCluster", "bb", "{spec: {identityRef: {kind: AcmeClusterIdentity, name: "+c.Namespace+"}}}")
	originals := c.Source.Snapshot()
	c.Proxy().Hook(func(call *lab.Call) {
		if call.Side == "source" && (call.Resource == "acmeclusteridentities" || call.Resource == "labglobalidentities") {
			call.Answer(http.StatusForbidden, status(http.StatusForbidden, "Forbidden"))
		}
	})

	c.Pivot("move", "--cluster", "aa").Expect(0)
	refused := c.Pivot("move", "--cluster", "bb").Expect(3)

	expectEqual(t, "whether the refusal names the kind", strings.Contains(strings.ToLower(refused.Stderr), "acmeclusteridentit"), true)
	c.Same("the copies differ", lab.DiffMoved(ofAA(originals), c.Target.Snapshot()))
	c.Same("the refused Cluster was written", lab.DiffUntouched(ofBB(originals), c.Source.Snapshot()))
}

func TestInclude_BringsOneMoreObjectAsShared(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Secret("admin", "extra-login")
	c.Source.Secret("admin", "extra-note")
	c.Source.Secret("admin", "unrelated")
	c.Source.Apply("admin", "{kind: Gadget, metadata: {name: extra}, spec: {secretName: extra-login}}")
	originals := c.Source.Snapshot()

	c.Pivot("move", "--include", "Gadget/misspelt").Expect(3, "misspelt", "the source has no such object")
	c.Pivot("pause", "--name", c.Namespace, "--include", "gadgets/extra", "--include", "Secret/extra-note").Expect(0)
	c.Pivot("move", "--name", c.Namespace).Expect(0)

	c.Same("the copies differ", lab.DiffMoved(originals.Without("unrelated"), c.Target.Snapshot()))
	c.Same("what stays has changed", lab.DiffKept(originals.Only("extra", "unrelated"), c.Source.Snapshot()))
}
