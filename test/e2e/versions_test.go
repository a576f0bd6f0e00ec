package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// Versions as Azure Service Operator names them. Kubernetes' own order puts the oldest first.
const (
	oldVersion    = "v1api20201101"
	newVersion    = "v1api20240301"
	storedVersion = "v1api20240301storage"
)

// version is one of a CRD's, with the fields of its spec and its status.
type version struct {
	name, fields string
	isHidden     bool
}

var (
	withoutZones = version{name: oldVersion, fields: "size"}
	withZones    = version{name: newVersion, fields: "size zones"}
	storage      = version{name: storedVersion, fields: "size zones"}
)

// installVersions installs a kind of the group versions.lab.test, and stores it in the last of the versions.
func installVersions(t *testing.T, side *lab.Side, kind string, versions ...version) {
	var entries []string
	for i, one := range versions {
		fields := strings.ReplaceAll(one.fields, " ", ": {type: string}, ") + ": {type: string}"
		entries = append(entries, fmt.Sprintf("{name: %s, served: %t, storage: %t, schema: {openAPIV3Schema: {type: object, properties: {spec: %[4]s, status: %[4]s}}}}",
			one.name, !one.isHidden, i == len(versions)-1, "{type: object, properties: {"+fields+"}}"))
	}
	plural := strings.ToLower(kind) + "s"
	crds, err := lab.Parse(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]s.versions.lab.test},
  spec: {group: versions.lab.test, scope: Namespaced, names: {kind: %[2]s, plural: %[1]s}, versions: [%[3]s]}}`, plural, kind, strings.Join(entries, ", ")))
	lab.Must(t, err)
	lab.Must(t, side.Install(t.Context(), crds...))
	t.Cleanup(func() { lab.Space{T: t, Side: side}.Remove("CustomResourceDefinition", crds[0].GetName()) })
}

// addDisk gives the Cluster c0 an object of the kind, which a profile has pivot write to.
func addDisk(c *lab.Case, kind, version, spec string) {
	c.Source.Apply("operator", fmt.Sprintf("{apiVersion: versions.lab.test/%s, kind: %s, metadata: {name: disk}, spec: {%s}}", version, kind, spec), smallCluster(c))
	c.Env = append(c.Env, "PIVOT_PROFILE_YAML={format: 1, name: disks, kinds: {"+kind+".versions.lab.test: {pause: {annotation: lab.test/skip}}}}")
}

func specIn(side lab.Space, kind, version string) string {
	resource := schema.GroupVersionResource{Group: "versions.lab.test", Version: version, Resource: strings.ToLower(kind) + "s"}
	found, err := side.Side.Dynamic.Resource(resource).Namespace(side.Namespace).Get(side.T.Context(), "disk", metav1.GetOptions{})
	lab.Must(side.T, err)
	return lab.Text(found, "spec")
}

func TestVersions(t *testing.T) {
	hidden := storage
	hidden.isHidden = true
	for _, side := range []*lab.Side{rig.Source, rig.Target} {
		installVersions(t, side, "Disk", withoutZones, withZones, storage)
		installVersions(t, side, "Volume", withoutZones, withZones, hidden)
	}
	installVersions(t, rig.Source, "Share", withoutZones, withZones)
	installVersions(t, rig.Target, "Share", withoutZones)
	installVersions(t, rig.Source, "Tape", withoutZones)
	installVersions(t, rig.Target, "Tape", withoutZones, withZones)
	installVersions(t, rig.Source, "Drum", version{name: oldVersion, fields: "size speed"}, withZones, version{storedVersion, "size speed zones", true})
	installVersions(t, rig.Source, "Reel", withZones)
	installVersions(t, rig.Target, "Reel", withZones, withoutZones)
	const whole = "map[size:1 zones:a]"

	t.Run("a status that the target accepts and does not store", func(t *testing.T) {
		c := parallelCase(t)
		addDisk(c, "Reel", newVersion, "size: '1'")
		c.Source.Patch("operator", "Reel", "disk", "{status: {size: '1', zones: a}}")
		originals := c.Source.Snapshot()

		c.Pivot("move").Expect(5, mention(c, "Reel/disk"), "status.zones is missing")

		c.ExpectAsFound(originals, nil)
	})

	for _, kind := range []string{"Disk", "Volume"} {
		t.Run("a backup, a restore, a rollback and a move keep every field of a "+kind, func(t *testing.T) {
			c, file := parallelCase(t), filepath.Join(t.TempDir(), "backup")
			addDisk(c, kind, newVersion, "size: '1', zones: a")

			onSource(c).Pivot("backup", "--to-file", file).Expect(0)
			expectEqual(t, "the original after a backup", specIn(c.Source, kind, newVersion), whole)
			onTarget(c).Pivot("restore", "--from-file", file).Expect(0)
			expectEqual(t, "the restored one", specIn(c.Target, kind, newVersion), whole)
			onTarget(c).Pivot("rollback", "--name", "restore."+c.Namespace).Expect(0)
			c.Steps("pause", "copy", "rollback")
			expectEqual(t, "the original after a rollback", specIn(c.Source, kind, newVersion), whole)
			c.Steps("move")
			expectEqual(t, "the copy", specIn(c.Target, kind, newVersion), whole)
		})
	}
	t.Run("an older target takes only what loses nothing", func(t *testing.T) {
		c := parallelCase(t)
		addDisk(c, "Share", newVersion, "size: '1', zones: a")

		expectRefusal(c, []string{mention(c, "Share/disk"), "spec.zones"})

		expectEqual(t, "the original", specIn(c.Source, "Share", newVersion), whole)
		c.Source.Apply("operator", "{apiVersion: versions.lab.test/"+newVersion+", kind: Share, metadata: {name: disk}, spec: {size: '1'}}", c.Source.Get("Cluster", "c0"))
		c.Steps("move")
		expectEqual(t, "the copy", specIn(c.Target, "Share", oldVersion), "map[size:1]")
	})
	t.Run("a newer target's own object keeps its newer field", func(t *testing.T) {
		c := parallelCase(t)
		addDisk(c, "Tape", oldVersion, "size: '1'")
		c.Target.Create().Apply("operator", "{apiVersion: versions.lab.test/"+newVersion+", kind: Tape, metadata: {name: disk}, spec: {size: '1', zones: a}}")

		c.Steps("move")

		expectEqual(t, "the adopted object", specIn(c.Target, "Tape", newVersion), whole)
		expectEqual(t, "its field managers", len(c.Target.Get("Tape", "disk").GetManagedFields()), 1)
	})
	t.Run("a kind without a complete version is not written", func(t *testing.T) {
		c := parallelCase(t)
		addDisk(c, "Drum", oldVersion, "size: '1', speed: low")

		onSource(c).Pivot("backup", "--to-file", filepath.Join(t.TempDir(), "backup")).Expect(3, mention(c, "Drum/disk"), "spec.speed")

		expectEqual(t, "the original", specIn(c.Source, "Drum", oldVersion), "map[size:1 speed:low]")
	})
}
