package e2e

import (
	"fmt"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// In these tests someone else's object takes a copy's place.

const removeNamesake = "remove it from the target without its dependents"

func createNamesake(c *lab.Case, name string) *lab.Object {
	return c.Target.Create().Apply("gitops", lab.ClusterSpec{Name: name, Small: true}.Manifest())
}

// replaceTheCluster leaves the members' copies in place.
func replaceTheCluster(c *lab.Case) *lab.Object {
	c.Target.RemoveAlone("Cluster", "c0")
	return createNamesake(c, "c0")
}

func TestWorld_ANamesakeTakesACopysPlaceAfterTheCommit(t *testing.T) {
	c, originals := worldCase(t, func(c *lab.Case) { c.Source.Fleet(2, 1) })
	killAfterTheCommit(c)
	c.Target.Wipe()
	createNamesake(c, "c1")
	namesake := c.Target.Snapshot()

	expectStop(t, c.Pivot("move"), "/c1: it appeared on the target during the move", removeNamesake)
	c.Pivot("move", "--allow", "last-copy", "--allow", "live-copy", "--allow", "stay-paused").Expect(5, removeNamesake)

	expectPaused(t, c.Target, "c0", false)
	c.Same("the namesake was written, or given members", lab.DiffUntouched(namesake, c.Target.Snapshot().Only("/c1")))
	expectEqual(t, "what the source holds", fmt.Sprint(c.Source.Snapshot().Names()), fmt.Sprint(originals.Only("/c1").Names()))
	c.Target.RemoveAlone("Cluster", "c1")
	c.Steps("move")
	c.ExpectMoved(originals)
}

// The garbage collector would take such dependents when the namesake is removed.
func TestWorld_ANamesakeIsGivenNoCopyAsADependent(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	proxy := c.Proxy()
	verified(c)
	killAt(c, proxy, reaches("committed"), true, "release")
	replaceTheCluster(c)
	found := c.Target.Snapshot()

	expectStop(t, c.Pivot("move"), removeNamesake)

	c.Same("the target was written", lab.DiffUntouched(found, c.Target.Snapshot()))
	lose(proxy, "source")
	c.Pivot("unpause", "--source-lost").Expect(5, "/c0: its copy on the target was replaced")
	expectEqual(t, "what the source holds", len(c.Source.Snapshot()), len(originals))
}

func TestWorld_ANamesakeHidesNoOtherClustersCause(t *testing.T) {
	c, _ := worldCase(t, func(c *lab.Case) { c.Source.Fleet(2, 1) })
	killAfterTheCommit(c)
	c.Target.Wipe()
	createNamesake(c, "c1")
	denyCreating(c, "machines")

	expectStop(t, c.Pivot("move"), "/c1: it appeared on the target", "/c0-0 could not be copied again", "protected")
}

func TestWorld_ANamesakeOfAClusterThatTheSourceHasLostIsGivenNoMembers(t *testing.T) {
	t.Parallel()
	for name, begin := range map[string]func(*lab.Case){
		"before the commit": func(c *lab.Case) { verified(c) },
		"after the commit":  killAfterTheCommit,
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := worldCase(t, plainCluster)
			begin(c)
			c.Source.RemoveAlone("Cluster", "c0")
			c.Target.Wipe()
			createNamesake(c, "c0")
			left, found := c.Source.Snapshot(), c.Target.Snapshot()

			c.Pivot("move", "--allow", "lost-original=c0", "--allow", "last-copy=c0").Expect(5, removeNamesake)

			c.Same("the source was written", lab.DiffUntouched(left, c.Source.Snapshot()))
			c.Same("the target was written", lab.DiffUntouched(found, c.Target.Snapshot()))
		})
	}
}

func TestWorld_ANamesakeIsNamedByItsNamespaceOnTheTarget(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	elsewhere := c.Target.In(c.Namespace + "-new")
	c.Env = append(c.Env, "PIVOT_TO_NAMESPACE="+elsewhere.Namespace, "PIVOT_ALLOW=other-namespace")
	killAfterTheCommit(c)
	elsewhere.Wipe()
	elsewhere.Create().Apply("gitops", lab.ClusterSpec{Name: "c0", Small: true}.Manifest())

	expectStop(t, c.Pivot("move"), elsewhere.Namespace+"/c0: it appeared on the target")
}

func TestWorld_RemovingANamesakeAsTheRunbookSaysKeepsTheLastCopies(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	killAfterTheMachines(c)
	namesake := replaceTheCluster(c)
	// Cluster API's controller gives a Machine without an owner to its Cluster.
	c.Target.Patch("manager", "Machine", "c0-0",
		fmt.Sprintf("{metadata: {ownerReferences: [{apiVersion: %s, kind: Cluster, name: c0, uid: %s}]}}", namesake.GetAPIVersion(), namesake.GetUID()))
	c.Target.Patch("manager", "Cluster", "c0", "{metadata: {finalizers: [cluster.cluster.x-k8s.io]}}")
	expectStop(t, c.Pivot("move"), removeNamesake)

	kubectl, err := lab.Program(t.Context(), "kubectl", "kubernetes-client")
	lab.Must(t, err)
	c.Shell(fmt.Sprintf("%s --kubeconfig %s -n %s delete cluster c0 --cascade=orphan --wait=false", kubectl, c.Lab.Target.Kubeconfig, c.Namespace)).Expect(0)
	c.Target.AwaitOrphaned("Cluster", "c0")
	c.Target.Patch("admin", "Cluster", "c0", "{metadata: {finalizers: null}}")
	c.Steps("move")

	expectEqual(t, "the copies", fmt.Sprint(c.Target.Snapshot().Names()), fmt.Sprint(originals.Names()))
}

func TestWorld_AStrangerIsNeverListedAsTheCopy(t *testing.T) {
	t.Parallel()
	const bareMachine = "{kind: LabMachine, metadata: {name: c0-0}, spec: {size: small}}"
	for what, test := range map[string]struct {
		kind, name, manifest string
		// denied is a resource that release fails to create before the stranger comes.
		denied string
	}{
		"a member":                {"LabMachine", "c0-0", bareMachine, ""},
		"a member after a denial": {"LabMachine", "c0-0", bareMachine, "labmachines"},
		"a host after a denial":   {"BareMetalHost", "host", consumedHost, "baremetalhosts"},
	} {
		t.Run(what, func(t *testing.T) {
			c, originals := worldCase(t, func(c *lab.Case) {
				smallCluster(c)
				c.Source.Apply("admin", consumedHost)
			})
			proxy := c.Proxy()
			verified(c)
			killAt(c, proxy, reaches("committed"), true, "release")
			c.Target.Remove(test.kind, test.name)
			if test.denied != "" {
				mend := denyCreating(c, test.denied)
				expectStop(t, c.Pivot("move"), "protected")
				mend()
			}
			c.Target.Apply("gitops", test.manifest)
			expectStop(t, c.Pivot("move"), "appeared on the target during the move")

			lose(proxy, "source")
			c.Pivot("unpause", "--source-lost").Expect(5, "/"+test.name+": its copy on the target was replaced")
			proxy.Hook(nil)
			c.Pivot("move").Expect(5)

			expectPaused(t, c.Target, "c0", true)
			expectEqual(t, "what the source holds", len(c.Source.Snapshot()), len(originals))
		})
	}
}
