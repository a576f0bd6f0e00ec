package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const (
	rackPause  = "metal.acme.example/paused"
	skipReason = "a copy has no status at first, so it would run again"

	// No general rule could tell that spec.place is a Rack.
	acmeProfile = `format: 1
name: acme
kinds:
  Rack.metal.acme.example:
    pause: {annotation: ` + rackPause + `}
    keepStatus: true
    exclusive: true
  Image.metal.acme.example:
    pause: {field: spec.suspend}
  BootImage.metal.acme.example:
    pause: {annotation: metal.acme.example/policy, value: skip}
  LabMachine.infrastructure.cluster.x-k8s.io:
    references:
      - {path: spec.place, kind: Rack.metal.acme.example}
  Install.metal.acme.example:
    skip: ` + skipReason + `
  HostedPlane.acme.example:
    refuse: its data is on a volume of the management cluster
`
)

// profiledFleet makes Clusters with each kind of pause in each state that a user may have left it in, and a spare Rack.
func profiledFleet(c *lab.Case, clusters ...string) lab.Snapshot {
	c.Source.Apply("admin", "{kind: Rack, metadata: {name: spare, finalizers: [acme.example/rack]}, status: {state: free}}")
	for _, name := range clusters {
		c.Source.Cluster(lab.ClusterSpec{Name: name, Small: true})
		machine := c.Source.Patch("provider", "LabMachine", name+"-0", "{spec: {place: "+name+"-rack}}")
		c.Source.Apply("admin", "{kind: Rack, metadata: {name: "+name+"-rack, finalizers: [acme.example/rack]}, spec: {slot: 1}, status: {state: installed}}")
		for _, manifest := range []string{
			"{kind: Image, metadata: {name: $c-unset, finalizers: [acme.example/image]}, spec: {size: 1}}",
			"{kind: Image, metadata: {name: $c-no-spec}}",
			"{kind: Image, metadata: {name: $c-false}, spec: {suspend: false}}",
			"{kind: Image, metadata: {name: $c-asleep}, spec: {suspend: true}}",
			"{kind: BootImage, metadata: {name: $c-unset}}",
			"{kind: BootImage, metadata: {name: $c-managed, annotations: {metal.acme.example/policy: manage}}}",
			"{kind: BootImage, metadata: {name: $c-asleep, annotations: {metal.acme.example/policy: skip}}}",
			"{kind: Install, metadata: {name: $c-install}, status: {state: done}}",
		} {
			c.Source.Apply("gitops", strings.ReplaceAll(manifest, "$c", name), machine)
		}
	}
	return acmeSnapshot(c.Source)
}

// isAwake reports whether the provider's controller would act on an object.
func isAwake(o *lab.Object) bool {
	_, rackPaused := o.GetAnnotations()[rackPause]
	return !rackPaused && lab.Text(o, "spec", "suspend") != "true" && o.GetAnnotations()["metal.acme.example/policy"] != "skip"
}

func expectAsleep(space lab.Space) {
	space.T.Helper()
	paused := acmeSnapshot(space).Only("Rack/aa", "Image/aa")
	if len(paused) != 8 {
		space.T.Errorf("the %s has only %v", space.Side.Name, paused.Names())
	}
	for name, o := range paused {
		if isAwake(o) {
			space.T.Errorf("%s is awake on the %s", name, space.Side.Name)
		}
	}
}

// watchOverAcme fails the test if an Install is copied, or a Rack wakes on the target beside a live original or without its status.
func watchOverAcme(c *lab.Case) {
	c.Proxy().Hook(func(call *lab.Call) {
		if call.Is("target", http.MethodPost, "installs") {
			c.T.Errorf("an Install was created on the target")
		}
		if !call.IsWrite() || call.Resource != "racks" {
			return
		}
		call.Forward()
		for _, rack := range c.Target.List("Rack", "") {
			if isAwake(&rack) && (lab.Text(&rack, "status", "state") != "installed" || c.Source.Get("Rack", rack.GetName()) != nil) {
				c.T.Errorf("a Rack is awake beside its original, or without its status: %v", rack)
			}
		}
	})
}

func expectProfiledCopies(c *lab.Case, originals lab.Snapshot) {
	c.T.Helper()
	copies := acmeSnapshot(c.Target)
	c.Same("the copies differ", lab.DiffMoved(originals.Without("Install/", "/spare"), copies))
	for name, rack := range copies.Only("Rack/") {
		if lab.Text(rack, "status", "state") != "installed" {
			c.T.Errorf("%s has lost its status", name)
		}
	}
}

func expectOnlyTheSpareStays(c *lab.Case, originals lab.Snapshot) {
	c.T.Helper()
	// An Install is the garbage collector's, which may not know its kind yet.
	c.Same("what stays differs", lab.DiffUntouched(originals.Only("/spare"), acmeSnapshot(c.Source).Without("Install/")))
}

func profiledStepByStep(t *testing.T) {
	c := parallelCase(t)
	originals, file := profiledFleet(c, "aa"), c.WriteFile([]byte("\ufeff"+strings.ReplaceAll(acmeProfile, "\n", "\r\n")))
	watchOverAcme(c)

	c.Pivot("pause", "--profile", file, "--strict").Expect(0)
	lab.Must(t, os.Remove(file))
	expectAsleep(c.Source)
	c.Steps("copy", "reown", "patch-fields", "verify", "release")
	expectAsleep(c.Target)
	c.Steps("unpause")

	expectProfiledCopies(c, originals)
	expectOnlyTheSpareStays(c, originals)
}

func profiledRollback(t *testing.T) {
	c := parallelCase(t)
	originals := profiledFleet(c, "aa")
	watchOverAcme(c)
	c.Pivot("pause", "--profile-yaml", acmeProfile).Expect(0)
	c.Steps("copy")
	expectAsleep(c.Target)

	c.Steps("rollback")

	c.Same("the source is not as it was found", lab.DiffKept(originals, acmeSnapshot(c.Source)))
	expectNames(t, "what the target has kept", acmeSnapshot(c.Target))
}

func profiledWave(t *testing.T) {
	c := parallelCase(t)
	originals := profiledFleet(c, "aa", "bb")
	watchOverAcme(c)

	result := c.Pivot("move", "--batch", "1", "--profile-yaml", acmeProfile).Expect(0, skipReason)

	expectProfiledCopies(c, originals)
	expectOnlyTheSpareStays(c, originals)
	expectNamed(c, "the wave's report", result.Stdout+result.Stderr, "Rack/spare", "Install/aa-install", "Install/bb-install")
}

func profiledBackup(t *testing.T) {
	c, file := parallelCase(t), filepath.Join(t.TempDir(), "backup")
	originals := profiledFleet(c, "aa")

	result := onSource(c).Pivot("backup", "--to-file", file, "--profile-yaml", acmeProfile).Expect(0, skipReason)
	c.Same("the source is not as it was found", lab.DiffKept(originals, acmeSnapshot(c.Source)))
	expectNamed(c, "the backup's report", result.Stdout+result.Stderr, "Rack/spare", "Install/aa-install")

	// Whoever restores may have nothing but the backup.
	onTarget(c).Pivot("restore", "--from-file", file).Expect(0)
	expectAsleep(c.Target)
	onTarget(c).Pivot("unpause", "--name", "restore."+c.Namespace, noNodes).Expect(0)

	expectProfiledCopies(c, originals)
}

func profiledRefusals(t *testing.T) {
	c := parallelCase(t)
	profiledFleet(c, "aa", "bb", "cc")
	c.Source.Apply("provider", "{kind: HostedPlane, metadata: {name: aa}}", c.Source.Get("Cluster", "aa"))
	c.Target.Create().Apply("admin", "{kind: Rack, metadata: {name: bb-rack, finalizers: [acme.example/rack]}, spec: {slot: 1}}")
	source, target := acmeSnapshot(c.Source), acmeSnapshot(c.Target)
	c.Env = []string{"PIVOT_PROFILE=" + c.WriteFile([]byte(acmeProfile))}

	c.Pivot("move", "--cluster", "aa,bb").Expect(3, mention(c, "HostedPlane/aa"), "its data is on a volume", mention(c, "Rack/bb-rack"))
	c.Pivot("move", "--cluster", "aa", "--abandon-kind", "HostedPlane").Expect(3, mention(c, "HostedPlane/aa"))
	c.Pivot("move", "--cluster", "aa", "--dry-run", "--profile-yaml", "{format: 1, name: mine, kinds: {HostedPlane.acme.example: {pause: none}}}").Expect(0)
	plan := c.Pivot("move", "--cluster", "cc", "--dry-run", "-o", "json").Expect(0, skipReason)

	byName := fates(reportOf(t, plan))
	expectEqual(t, "the fates", fmt.Sprintln(byName["Rack/cc-rack"], byName["Rack/spare"], byName["Install/cc-install"]), "moved left left\n")
	c.Same("a side was written", lab.DiffUntouched(source, acmeSnapshot(c.Source))+lab.DiffUntouched(target, acmeSnapshot(c.Target)))
}

func TestProfiles_AreListedAndPrintedWithoutAServer(t *testing.T) {
	c := parallelCase(t)
	c.Kubeconfig, c.ToKubeconfig = "", ""

	c.Pivot("profiles").Expect(0, "kubeadm", "aws", "azure", "vsphere", "openstack", "metal3", "tinkerbell", "talos", "rke2", "kamaji", "k0smotron",
		"helm-addon", "in-cluster-ipam", "external-secrets", "sealed-secrets")
	c.Pivot("profiles", "metal").Expect(4, "metal3")
	printed := c.Pivot("profiles", "metal3").Expect(0, "BareMetalHost.metal3.io").Stdout

	// What is printed is a profile to start from.
	mine := c.WriteFile([]byte(strings.Replace(printed, "name: metal3", "name: mine", 1)))
	c.Pivot("profiles", "--profile", mine).Expect(0, "mine", "metal3")
	c.Pivot("profiles", "mine", "--profile", mine).Expect(0, "BareMetalHost.metal3.io")
}

func TestProfiles_AMistakeEndsTheRunBeforeAnyRequest(t *testing.T) {
	c := parallelCase(t)
	c.Proxy().Hook(func(call *lab.Call) { t.Errorf("pivot sent %s %s", call.Method, call.URL) })
	wrong := strings.Replace(acmeProfile, "keepStatus", "keepstatus", 1)
	file := c.WriteFile([]byte(wrong))

	c.Pivot("move", "--profile", file).Expect(4, file+": line 6: ", "keepStatus")
	c.Pivot("move", "--profile-yaml", wrong).Expect(4, "--profile-yaml: line 6: ")
}
