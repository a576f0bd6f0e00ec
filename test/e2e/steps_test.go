package e2e

import (
	"fmt"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestSteps_AsProcessesEqualAMove(t *testing.T) {
	for _, times := range []int{1, 2} {
		t.Run(fmt.Sprintf("each %d times", times), func(t *testing.T) {
			c := parallelCase(t)
			originals := mixedFleet(c)
			c.Proxy()
			for _, step := range eightSteps {
				for range times {
					c.Steps(step)
				}
			}
			c.ExpectMoved(originals)
		})
	}
}

func TestSteps_EarlierOnesChangeNothingWhenRunAgain(t *testing.T) {
	c := parallelCase(t)
	originals := mixedFleet(c)
	c.Steps(untilVerified...)
	source, target := c.Source.Snapshot(), c.Target.Snapshot()

	c.Steps(untilVerified[:5]...)

	c.Same("the source was written", lab.DiffUntouched(source, c.Source.Snapshot()))
	c.Same("the target was written", lab.DiffUntouched(target, c.Target.Snapshot()))
	expectPhase(t, c, "verified")
	c.Steps("release")
	c.Steps(untilVerified...)
	c.Steps("unpause")
	c.ExpectMoved(originals)
}

func TestSteps_OutOfOrderNameTheMissingOne(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	for i, missing := range eightSteps[1:7] {
		source, target := c.Source.Snapshot(), c.Target.Snapshot()
		for _, early := range eightSteps[i+2:] {
			c.Pivot(early).Expect(3, "the step "+missing+" has not finished")
		}
		c.Same("a refused step wrote", lab.DiffUntouched(source, c.Source.Snapshot())+lab.DiffUntouched(target, c.Target.Snapshot()))
		c.Steps(missing)
	}
}

func TestVerify_CatchesTampering(t *testing.T) {
	patch := func(kind, name, patch string) func(lab.Space) {
		return func(target lab.Space) { target.Patch("vandal", kind, name, patch) }
	}
	for name, test := range map[string]struct {
		tamper       func(lab.Space)
		object, path string
	}{
		"changed field": {patch("LabMachine", "c0-0", "{spec: {size: tiny}}"), "LabMachine %s/c0-0", "spec.size differs"},
		"added field":   {patch("LabCluster", "c0", "{spec: {extra: 1}}"), "LabCluster %s/c0", "spec.extra was added"},
		"secret data":   {patch("Secret", "c0-ca", "{data: {value: b3RoZXI=}}"), "Secret %s/c0-ca", "data.value differs"},
		"finalizer":     {patch("Machine", "c0-0", "{metadata: {finalizers: null}}"), "Machine %s/c0-0", "metadata.finalizers[machine.cluster.x-k8s.io] is missing"},
		"owner":         {patch("Secret", "c0-0", "{metadata: {ownerReferences: null}}"), "Secret %s/c0-0", "metadata.ownerReferences[Machine/c0-0] is missing"},
		"field manager": {patch("Machine", "c0-0", "{metadata: {managedFields: [{}]}}"), "Machine %s/c0-0", "metadata.managedFields[capi-machineset (Apply)] is missing"},
		"co-owner": {
			func(target lab.Space) {
				target.Apply("vandal", "{kind: LabMachine, metadata: {name: c0-0}, spec: {size: large}}")
			},
			"LabMachine %s/c0-0", "metadata.managedFields[vandal (Apply)] was added",
		},
		"deleted copy": {func(target lab.Space) { target.Delete("Secret", "c0-ca") }, "Secret %s/c0-ca", "the copy is missing"},
	} {
		t.Run(name, func(t *testing.T) {
			c := parallelCase(t)
			smallCluster(c)
			originals := c.Source.Snapshot()
			verified(c)
			paused := c.Source.Snapshot()
			test.tamper(c.Target)

			c.Pivot("release").Expect(5, fmt.Sprintf(test.object, c.Namespace), test.path)
			c.Pivot("verify").Expect(5, fmt.Sprintf(test.object, c.Namespace), test.path, "pivot rollback --name "+c.Namespace)
			c.Pivot("release").Expect(3, "the step verify has not finished")

			c.Same("the source was written", lab.DiffUntouched(paused, c.Source.Snapshot()))
			c.Pivot("move").Expect(0)
			c.ExpectMoved(originals)
		})
	}
}

func TestVerify_WithdrawsItsPass(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Steps(untilVerified...)
	c.Target.Patch("vandal", "Cluster", "c0", "{spec: {paused: false}}")

	c.Pivot("verify").Expect(5, "spec.paused differs")

	expectPhase(t, c, "patched")
}

func TestRollback_AfterEachStep(t *testing.T) {
	for i, last := range untilVerified {
		t.Run(last, func(t *testing.T) {
			c := parallelCase(t)
			source := mixedFleet(c)
			c.Target.Create().Secret("stranger", "theirs")
			target := c.Target.Snapshot()
			c.Proxy()
			c.Steps(eightSteps[:i+1]...)

			c.Steps("rollback", "rollback")

			c.ExpectAsFound(source, target)
			c.Pivot("copy").Expect(3, "the step pause has not finished")
			c.Pivot("move").Expect(0)
			c.Same("the next attempt's copies differ", lab.DiffMoved(source, c.Target.Snapshot().Without("theirs")))
		})
	}
}

func TestRollback_RefusesAfterTheCommit(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	originals := c.Source.Snapshot()
	c.Steps(eightSteps[:7]...)

	c.Pivot("rollback").Expect(3, "it is committed", "pivot move --name "+c.Namespace)

	c.Pivot("status").Expect(0, c.Namespace, "released", "the next step is unpause")
	c.Pivot("move", "--name", c.Namespace, "--namespace", "").Expect(0)
	c.ExpectMoved(originals)
}
