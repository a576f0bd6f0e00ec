package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// onSource and onTarget are the case as a command that has only that cluster sees it.
func onSource(c *lab.Case) *lab.Case {
	alone := *c
	alone.ToKubeconfig = ""
	return &alone
}

func onTarget(c *lab.Case) *lab.Case {
	alone := *c
	alone.Kubeconfig = ""
	return &alone
}

func expectPrivate(t *testing.T, pattern string) {
	t.Helper()
	files, _ := filepath.Glob(pattern)
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not 0600: %v", file, err)
		}
	}
	if len(files) == 0 {
		t.Errorf("no file matches %s", pattern)
	}
}

func TestBackup_DirectoryRoundTrip(t *testing.T) {
	c, dir := parallelCase(t), filepath.Join(t.TempDir(), "new")
	originals := mixedFleet(c)
	onSource(c).Pivot("move", "--to-directory", dir, "--dry-run").Expect(0, "Nothing was paused or written")
	if _, err := os.Stat(dir); err == nil {
		t.Error("a dry run wrote")
	}

	onSource(c).Pivot("move", "--to-directory", dir).Expect(0, "Wrote 2 Clusters")

	c.ExpectAsFound(originals, nil)
	expectPrivate(t, dir+"/*")
	onTarget(c).Pivot("move", "--from-directory", dir, "--dry-run").Expect(0, "Nothing was changed")
	c.ExpectAsFound(originals, nil)
	for range 2 {
		onTarget(c).Pivot("move", "--from-directory", dir, noNodes).Expect(0)
		c.Same("the restored objects differ", lab.DiffMoved(originals, c.Target.Snapshot()))
	}
}

func TestBackup_EncryptedFileRestoresPaused(t *testing.T) {
	c, file := parallelCase(t), filepath.Join(t.TempDir(), "fleet.age")
	c.Source.Patch("admin", "Namespace", c.Namespace, "{metadata: {labels: {team: blue}}}")
	originals := mixedFleet(c)
	key, err := age.GenerateX25519Identity()
	lab.Must(t, err)
	onSource(c).Pivot("backup", "--to-file", file, "--recipient", key.Recipient().String()).Expect(0)
	expectPrivate(t, file)
	target := onTarget(c)
	target.Env = []string{"PIVOT_FROM_FILE=" + file, "PIVOT_IDENTITY=" + c.WriteFile([]byte(key.String())), "PIVOT_CLUSTER=c0"}
	target.Pivot("check-backup").Expect(0, fmt.Sprintf("%[1]d objects, and %[1]d of them match", len(originals)))

	killAt(target, target.Proxy(), write("target", http.MethodPost, "machines"), true, "restore", "--kubeconfig=")
	target.Kubeconfig = ""
	target.Pivot("rollback").Expect(0)
	c.ExpectAsFound(originals, nil)
	killAt(target, target.Proxy(), write("target", http.MethodPatch, "machines"), true, "restore", "--kubeconfig=")
	target.Kubeconfig = ""
	name := "restore." + c.Namespace + ".c0"
	target.Pivot("restore").Expect(0, " old. Its Clusters are paused", "pivot unpause --name "+name)

	expectEqual(t, "the restored Cluster's pause", isPaused(c.Target.Get("Cluster", "c0")), true)
	onTarget(c).Pivot("unpause", "--name", name, noNodes).Expect(0)
	c.Same("the restored objects differ", lab.DiffMoved(originals.Without("c1"), c.Target.Snapshot()))
	expectEqual(t, "the namespace's label", c.Target.Get("Namespace", c.Namespace).GetLabels()["team"], "blue")
}

func TestBackup_KilledLeavesNoPauseAndNothingThatLooksWhole(t *testing.T) {
	c, dir := parallelCase(t), t.TempDir()
	originals := mixedFleet(c)
	proxy := c.Proxy()
	source := onSource(c)
	killAt(source, proxy, write("source", http.MethodPatch, "clusters"), true, "backup", "--to-directory", dir)
	c.Pivot("status").Expect(0, "run the backup again")
	// A folder in the way stops the next run between two files.
	obstacle := filepath.Join(dir, "Secret_"+c.Namespace+"_c0-ca.yaml")
	lab.Must(t, os.MkdirAll(filepath.Join(obstacle, "full"), 0o700))
	source.Pivot("backup", "--to-directory", dir).Expect(4, "the backup was not written")
	c.ExpectAsFound(originals, nil)
	c.Pivot("check-backup", "--from-directory", dir).Expect(4, "the backup was not finished")
	lab.Must(t, os.RemoveAll(obstacle))
	c.Source.Delete("Secret", "c0-sa")

	source.Pivot("backup", "--to-directory", dir).Expect(0)

	// This bypasses the proxy, whose observer would object that the source's Cluster is not paused.
	onTarget(c).Pivot("move", "--from-directory", dir, "--to-kubeconfig", rig.Target.Kubeconfig, noNodes).Expect(0)
	c.Same("the restored objects differ", lab.DiffMoved(originals.Without("c0-sa"), c.Target.Snapshot()))
}

func TestBackup_WithoutPauseReadsUntilTwoReadingsAgree(t *testing.T) {
	c, file := parallelCase(t), filepath.Join(t.TempDir(), "fleet.tar.gz")
	cluster := smallCluster(c)
	c.Source.Patch("manager", "Machine", "c0-0", "{status: {nodeRef: null}}", "status")
	second := nth(2, func(call *lab.Call) bool { return call.Resource == "machines" })
	c.Proxy().Hook(func(call *lab.Call) {
		if call.IsWrite() {
			t.Errorf("pivot sent %s %s", call.Method, call.URL.Path)
		} else if second(call) {
			c.Source.Machine(lab.ClusterSpec{Name: "c0", Small: true}, "c0-late", cluster)
		}
	})

	onSource(c).Pivot("backup", "--to-file", file, "--no-pause").Expect(0, "(9 objects)")
}

func TestMove_WritesABackupBeforeItCommits(t *testing.T) {
	c, file := parallelCase(t), filepath.Join(t.TempDir(), "fleet.tar.gz")
	originals := mixedFleet(c)
	c.Pivot("move", "--backup", filepath.Join(file, "nowhere")).Expect(4, "the backup was not written", "is rolled back")
	c.Pivot("move", "--backup", file).Expect(0)

	back := onTarget(c)
	back.ToKubeconfig = c.Kubeconfig
	stop := back.Pivot("move", "--from-file", file, noNodes).Expect(5, "since the backup, a move has taken it from here to the cluster at")
	expectPaused(t, c.Source, "c0", true)
	follow(c, stop, "pivot rollback").Expect(0)
	c.Source.In("capi-pivot").Delete("ConfigMap", "move-"+c.Namespace) // As on a source that was rebuilt.
	back.Pivot("move", "--from-file", file, noNodes).Expect(0)

	c.Same("the restored objects differ", lab.DiffMoved(originals, c.Source.Snapshot()))
}

func TestRestore_AFolderAsPeopleKeepIt(t *testing.T) {
	c, clean, kept := parallelCase(t), t.TempDir(), t.TempDir()
	originals := mixedFleet(c)
	onSource(c).Pivot("backup", "--to-directory", clean).Expect(0)
	files := map[string]string{"README.md": "# Backups\n{", ".git/config.json": "[core]", "kustomization.yaml": "resources: []", "empty.yaml": ""}
	var items []string
	entries, err := os.ReadDir(clean)
	lab.Must(t, err)
	for i, entry := range entries {
		content, err := os.ReadFile(filepath.Join(clean, entry.Name()))
		lab.Must(t, err)
		asYAML, err := yaml.JSONToYAML(content)
		lab.Must(t, err)
		switch {
		case strings.HasPrefix(entry.Name(), "capi-pivot_"):
			files[entry.Name()] = "\ufeff" + strings.ReplaceAll(string(content), "\n", "\r\n")
		case i%4 == 0:
			files["all.yml"] += "---\n# one more\n" + string(asYAML) + "---\n"
		case i%4 == 1:
			files["windows/"+entry.Name()] = "\ufeff" + strings.ReplaceAll(string(asYAML), "\n", "\r\n")
		case i%4 == 2:
			files[fmt.Sprint(i, ".JSON")] = string(content)
		default:
			items = append(items, string(content))
		}
	}
	files["list.json"] = `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(items, ",") + "]}"
	for name, content := range files {
		lab.Must(t, lab.WriteFile(filepath.Join(kept, name), strings.NewReader(content), 0o600))
	}

	onTarget(c).Pivot("move", "--from-directory", kept, noNodes).Expect(0)

	c.Same("the restored objects differ", lab.DiffMoved(originals, c.Target.Snapshot()))
}

func TestRestore_ABadBackupIsRefusedBeforeAnyRequest(t *testing.T) {
	c, dir := parallelCase(t), t.TempDir()
	smallCluster(c)
	onSource(c).Pivot("backup", "--to-directory", dir).Expect(0)
	lab.Must(t, os.Remove(filepath.Join(dir, "Secret_"+c.Namespace+"_c0-ca.yaml")))
	c.Proxy().Hook(func(call *lab.Call) { t.Errorf("pivot sent %s %s", call.Method, call.URL.Path) })

	onTarget(c).Pivot("restore", "--from-directory", dir).Expect(4, "lacks Secret "+c.Namespace+"/c0-ca")
}

func TestBackup_MistakesThatWouldDoHarm(t *testing.T) {
	c, dir := parallelCase(t), t.TempDir()
	c.Source.Cluster(lab.ClusterSpec{Name: "backup", Small: true})
	source, target := onSource(c), onTarget(c)
	c.Pivot("pause", "--cluster", "backup").Expect(0)
	source.Pivot("backup", "--to-directory", dir).Expect(3, "holds it")
	c.Pivot("rollback", "--cluster", "backup").Expect(0)

	source.Pivot("backup", "--to-directory", dir, "--allow=empty", "-n", "mistyped").Expect(4, "no namespace")
	source.Pivot("backup", "--to-directory", dir, "--allow=empty", "--cluster", "mistyped").Expect(3, "no Cluster of that name")
	source.Pivot("move", "--to-directory", dir, "--backup", "file").Expect(4, "exclude each other")
	c.Pivot("move", "--class-map", "mistyped=new").Expect(3, "no selected Cluster has this class")
	source.Pivot("rollback", "--name", "restore.x").Expect(4, "a restore has no source")
	target.Pivot("rollback", "--name", "restore.x", "--target-lost").Expect(4, "only its target")

	originals := c.Source.Snapshot()
	proxy := c.Proxy()
	killAt(onSource(c), proxy, write("source", http.MethodPatch, "clusters"), true, "backup", "--to-directory", dir)
	c.Steps("rollback")
	c.ExpectAsFound(originals, nil)
}

func TestRestore_TwoBackupsOfOneFolderWithAHost(t *testing.T) {
	c, dir := parallelCase(t), t.TempDir()
	c.Source.Class("gitops", "common", "")
	for i, cluster := range []string{"aa", "bb"} {
		c.Source.Cluster(lab.ClusterSpec{Name: cluster, Small: true, Class: "common"})
		c.Source.Apply("admin", "{kind: BareMetalHost, metadata: {name: "+cluster+"}, spec: {consumerRef: {kind: LabMachine, name: "+cluster+"-0}}, status: {state: provisioned}}")
		c.Source.Patch("manager", "LabClusterTemplate", "common", fmt.Sprintf("{status: {seen: %d}}", i), "status")
		onSource(c).Pivot("backup", "--to-directory", dir, "--cluster", cluster, "--no-pause").Expect(0)
	}

	onTarget(c).Pivot("move", "--from-directory", dir, "-n", "ignored", noNodes).Expect(0)

	c.Same("the restored objects differ", lab.DiffMoved(c.Source.Snapshot(), c.Target.Snapshot()))
	expectEqual(t, "the host's state", lab.Text(c.Target.Get("BareMetalHost", "aa"), "status", "state"), "provisioned")
}
