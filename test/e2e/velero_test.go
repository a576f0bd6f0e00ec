package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestRestore_VelerosArchive(t *testing.T) {
	c, dir, listed := parallelCase(t), t.TempDir(), t.TempDir()
	c.Source.Patch("admin", "Namespace", c.Namespace, "{metadata: {labels: {team: blue}}}")
	originals := mixedFleet(c)
	onSource(c).Pivot("backup", "--to-directory", listed).Expect(0)
	c.Source.Apply("admin", "{kind: ConfigMap, metadata: {name: unrelated}}")
	c.Source.Apply("admin", "{kind: ServiceAccount, metadata: {name: robot}}")
	c.Source.Apply("admin", "{kind: Pod, metadata: {name: web}, spec: {serviceAccountName: robot, containers: [{name: web, image: web}]}}")
	objects := []*lab.Object{
		c.Source.Get("Namespace", c.Namespace), c.Source.Get("CustomResourceDefinition", "clusters.cluster.x-k8s.io"),
		c.Source.Get("ConfigMap", "unrelated"), c.Source.Get("ServiceAccount", "robot"), c.Source.Get("Pod", "web"),
	}
	saved, _ := filepath.Glob(listed + "/[A-Z]*")
	for _, file := range saved {
		one, err := lab.ReadManifests(file)
		lab.Must(t, err)
		objects = append(objects, c.Source.Get(one[0].GetKind(), one[0].GetName()))
	}
	files := fstest.MapFS{"metadata/version": {Data: []byte("1.1.0\n")}}
	for _, o := range objects {
		content, err := json.Marshal(o.Object)
		lab.Must(t, err)
		kind, scope := o.GroupVersionKind(), "namespaces/"+o.GetNamespace()
		if o.GetNamespace() == "" {
			scope = "cluster"
		}
		resource := strings.TrimSuffix(strings.ToLower(kind.Kind)+"s."+kind.Group, ".")
		for _, version := range []string{"", kind.Version + "-preferredversion"} {
			files[filepath.Join("resources", resource, version, scope, o.GetName()+".json")] = &fstest.MapFile{Data: content}
		}
	}
	packed := filepath.Join(t.TempDir(), "fleet-data.tar.gz")
	lab.Must(t, os.CopyFS(dir, files))
	lab.Must(t, exec.CommandContext(t.Context(), "tar", "czf", packed, "-C", dir, "metadata", "resources").Run())

	onTarget(c).Pivot("move", "--from-directory", dir, "--dry-run").Expect(0)
	onTarget(c).Pivot("move", "--from-file", packed, noNodes).Expect(0, fmt.Sprintf("(%d objects)", len(saved)))

	c.Same("the restored objects differ", lab.DiffMoved(originals, c.Target.Snapshot()))
	expectEqual(t, "whether the Pod was restored", c.Target.Get("Pod", "web") != nil, false)
	expectEqual(t, "the namespace's label", c.Target.Get("Namespace", c.Namespace).GetLabels()["team"], "blue")
}
