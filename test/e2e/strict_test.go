package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func strictRefusesEachWarning(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	s, machine := c.Source, c.Source.Get("LabMachine", "c0-0")
	s.Apply("provider", "{kind: Install, metadata: {name: finished}, status: {state: done}}", machine)
	s.Apply("admin", "{kind: Rack, metadata: {name: driven, finalizers: [acme.example/rack]}}")
	s.Apply("admin", "{kind: Image, metadata: {name: twin}}")
	s.Apply("admin", "{kind: BootImage, metadata: {name: twin}}")
	s.Apply("admin", "{kind: Gadget, metadata: {name: near, labels: {cluster.x-k8s.io/cluster-name: c0}}}")
	s.Patch("provider", "LabMachine", "c0-0", "{spec: {rackName: driven, imageRef: {name: twin}, sshSecretName: dangling}}")
	doubts := []string{"Rack", mention(c, "Image/twin"), mention(c, "BootImage/twin"), mention(c, "Gadget/near")}
	warnings := []string{"Install", mention(c, "Secret/dangling")}
	originals := acmeSnapshot(s)

	refused := reportOf(t, c.Pivot("move", "-o", "json").Expect(3, warnings...))

	for _, doubt := range doubts {
		if problems := fmt.Sprint(refused.Problems); !strings.Contains(problems, doubt) {
			t.Errorf("%s is not among the problems: %s", doubt, problems)
		}
	}
	expectEqual(t, "the number of problems", len(refused.Problems), 3)
	expectNames(t, "what a refusal has copied", acmeSnapshot(c.Target))

	// The warning shows the profile to write, which names each kind in full.
	c.Pivot("move", "--strict=false").Expect(0, append(doubts, "Install.metal.acme.example", "Rack.metal.acme.example")...)

	for name := range acmeSnapshot(c.Target) {
		delete(originals, name)
	}
	expectNames(t, "what has not arrived", originals, "BootImage/twin", "Gadget/near")
}

func TestStrict_ACleanClusterMoves(t *testing.T) {
	c := parallelCase(t)
	c.Source.Fleet(1, 2)
	c.Source.Addon("cni", "c0")
	originals := c.Source.Snapshot()

	report := reportOf(t, c.Pivot("move", "-o", "json").Expect(0))

	c.ExpectMoved(originals)
	expectEqual(t, "the warnings", fmt.Sprint(report.Warnings), "[]")
}
