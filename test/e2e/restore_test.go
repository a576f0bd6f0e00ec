package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestRestore_ADumpWithoutAnyUID(t *testing.T) {
	c, dir := parallelCase(t), t.TempDir()
	originals := mixedFleet(c)
	clean := t.TempDir()
	onSource(c).Pivot("backup", "--to-directory", clean).Expect(0)
	files, _ := filepath.Glob(clean + "/[A-Z]*")
	var dump strings.Builder
	for _, file := range files {
		saved, err := lab.ReadManifests(file)
		lab.Must(t, err)
		o := c.Source.Get(saved[0].GetKind(), saved[0].GetName())
		o.SetManagedFields(nil) // As kubectl shows it.
		text, err := yaml.Marshal(o.Object)
		lab.Must(t, err)
		dump.WriteString("---\n" + regexp.MustCompile(`(?m)^ *uid: .*\n`).ReplaceAllString(string(text), ""))
	}
	lab.Must(t, os.WriteFile(filepath.Join(dir, "dump.yaml"), []byte(dump.String()), 0o600))

	onTarget(c).Pivot("move", "--from-directory", dir, noNodes).Expect(0)

	copies := c.Target.Snapshot()
	expectEqual(t, "the restored objects", fmt.Sprint(copies.Names()), fmt.Sprint(originals.Names()))
	for _, file := range files {
		saved, _ := lab.ReadManifests(file)
		want := saved[0].GetOwnerReferences()
		for at, owner := range want {
			want[at].UID = c.Target.Get(owner.Kind, owner.Name).GetUID()
		}
		expectEqual(t, "the owners of "+file, cmp.Diff(want, c.Target.Get(saved[0].GetKind(), saved[0].GetName()).GetOwnerReferences()), "")
	}
}

func TestRestore_AClusterWhoseNodesHaveChangedIsHeldBack(t *testing.T) {
	c, file := parallelCase(t), filepath.Join(t.TempDir(), "fleet.tar.gz")
	node := func(cluster, name string) {
		c.Source.Temporary(fmt.Sprintf(`{kind: Node, metadata: {name: %s, annotations: {cluster.x-k8s.io/cluster-name: %s, cluster.x-k8s.io/machine: %[1]s}},
  spec: {providerID: %[3]q}}`, name, cluster, c.Source.ProviderID(name)))
	}
	kubeconfig, err := os.ReadFile(c.Kubeconfig)
	lab.Must(t, err)
	for _, name := range []string{"fresh", "stale"} {
		c.Source.Cluster(lab.ClusterSpec{Name: name, Small: true})
		c.Source.Apply("manager", fmt.Sprintf("{kind: Secret, metadata: {name: %s-kubeconfig}, stringData: {value: %q}}", name, kubeconfig))
	}
	onSource(c).Pivot("backup", "--to-file", file).Expect(0)
	node("fresh", "fresh-0")
	node("stale", "stale-1")
	target, name := onTarget(c), "restore."+c.Namespace
	target.Pivot("move", "--from-file", file, "--cluster", "stale").Expect(5, "stale-0", "Node stale-1", "pivot rollback")
	target.Pivot("rollback", "--name", name+".stale").Expect(0)
	target.Pivot("restore", "--from-file", file).Expect(0)

	target.Pivot("unpause", "--name", name).Expect(5, "the backup may be out of date", "Machine "+c.Namespace+"/stale-0", "Node stale-1")

	expectEqual(t, "the pauses", fmt.Sprint(isPaused(c.Target.Get("Cluster", "fresh")), isPaused(c.Target.Get("Cluster", "stale"))), "false true")
	target.Pivot("unpause", "--name", name, "--allow", "outdated-backup").Expect(0, "Node stale-1")
	expectEqual(t, "the pause", isPaused(c.Target.Get("Cluster", "stale")), false)
}
