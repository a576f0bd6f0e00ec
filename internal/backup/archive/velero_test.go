package archive

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// veleroFiles are the files of one object. As in Velero's archive, that of the preferred version is there twice.
func veleroFiles(resource, version, place, content string) fstest.MapFS {
	files := fstest.MapFS{"resources/" + resource + "/" + version + "/" + place + ".json": {Data: []byte(content)}}
	if strings.HasSuffix(version, "-preferredversion") {
		files["resources/"+resource+"/"+place+".json"] = &fstest.MapFile{Data: []byte(content)}
	}
	return files
}

func veleroPool(version, uid string) fstest.MapFS {
	return veleroFiles("pools.x.test", version, "namespaces/ns/p",
		fmt.Sprintf(`{"apiVersion": "x.test/%s", "kind": "Pool", "metadata": {"name": "p", "namespace": "ns", "uid": %q}}`, strings.TrimSuffix(version, "-preferredversion"), uid))
}

func veleroCRD(stored string) fstest.MapFS {
	return veleroFiles("customresourcedefinitions.apiextensions.k8s.io", "v1-preferredversion", "cluster/pools.x.test",
		`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "pools.x.test"},
"spec": {"group": "x.test", "names": {"kind": "Pool"}, "versions": [{"name": "v0"}, {"name": "`+stored+`", "storage": true}]}}`)
}

// readVelero reads an archive both unpacked and packed. It has a Secret and its Namespace besides the given files.
func readVelero(t *testing.T, check func(*Backup, error), more ...fstest.MapFS) {
	t.Helper()
	files, dir := veleroFiles("secrets", "v1-preferredversion", "namespaces/ns/a", secretDocument), t.TempDir()
	files["metadata/version"] = &fstest.MapFile{Data: []byte("1.1.0\n")}
	maps.Copy(files, veleroFiles("namespaces", "v1-preferredversion", "cluster/ns", `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "ns", "labels": {"team": "blue"}}}`))
	for _, others := range more {
		maps.Copy(files, others)
	}
	lab.Must(t, os.CopyFS(dir, files))
	check(ReadDirectory(dir))
	content, err := exec.CommandContext(t.Context(), "tar", "czf", "-", "-C", dir, "metadata", "resources").Output()
	lab.Must(t, err)
	check(Read(filepath.Base(dir)+".tar.gz", bytes.NewReader(content), ""))
}

func TestVelero_EachObjectIsReadOnce(t *testing.T) {
	for name, test := range map[string]struct {
		files []fstest.MapFS
		want  string
	}{
		"one version":      {[]fstest.MapFS{veleroPool("v1-preferredversion", "p")}, "v1"},
		"several versions": {[]fstest.MapFS{veleroPool("v1alpha1", "p"), veleroPool("v1beta2-preferredversion", "p"), veleroPool("v2alpha1", "p")}, "v1beta2"},
		"the stored version, which alone has every field": {
			[]fstest.MapFS{veleroPool("v1api2020-preferredversion", "p"), veleroPool("v1api2024", "p"), veleroPool("v1api2024storage", "p"), veleroCRD("v1api2024storage")}, "v1api2024storage",
		},
		"a stored version that is not served": {[]fstest.MapFS{veleroPool("v1beta1", "p"), veleroPool("v2-preferredversion", "p"), veleroCRD("v1")}, "v2"},
	} {
		t.Run(name, func(t *testing.T) {
			readVelero(t, func(got *Backup, err error) {
				lab.Must(t, err)
				pool := got.Objects[object.Key{Group: "x.test", Kind: "Pool", Namespace: "ns", Name: "p"}]
				if len(got.Objects) != 2 || pool.Kind.Version != test.want || len(got.Namespaces) != 1 || got.Namespaces[0].Labels["team"] != "blue" {
					t.Errorf("got %v in %s, and the namespaces %v", object.SortedKeys(got.Objects), pool.Kind.Version, got.Namespaces)
				}
			}, test.files...)
		})
	}
}

func TestVelero_AVersionThatMayLackFieldsIsNamed(t *testing.T) {
	readVelero(t, func(got *Backup, err error) {
		lab.Must(t, err)
		if len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "Pool objects as v1api2020, which may lack fields") {
			t.Errorf("the warnings are %q", got.Warnings)
		}
	}, veleroPool("v1api2020-preferredversion", "p"), veleroCRD("v1api2024storage"))
}

func TestVelero_AnObjectNamedKustomizationIsRead(t *testing.T) {
	readVelero(t, func(got *Backup, err error) {
		lab.Must(t, err)
		if got.Objects[object.KeyOf(object.ConfigMap, "ns", "kustomization")] == nil {
			t.Errorf("got %v", object.SortedKeys(got.Objects))
		}
	}, veleroFiles("configmaps", "v1-preferredversion", "namespaces/ns/kustomization", `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "kustomization", "namespace": "ns"}}`))
}

func TestVelero_CopiesThatLeaveADoubtAreRefused(t *testing.T) {
	edited := fstest.MapFS{"resources/secrets/namespaces/ns/a.json": {Data: []byte(strings.Replace(secretDocument, "hunter2", "hunter22", 1))}}
	for want, files := range map[string][]fstest.MapFS{
		"Secret ns/a is in":                         {edited},
		"Pool ns/p is in":                           {veleroPool("v1beta1", "old"), veleroPool("v1-preferredversion", "new")},
		"does not say which of them has all fields": {veleroPool("v1api2020-preferredversion", "p"), veleroPool("v1api2024", "p")},
	} {
		readVelero(t, func(_ *Backup, err error) { expectRefused(t, want, err, want) }, files...)
	}
}

func TestDirectory_OneObjectInTwoVersionsIsRefused(t *testing.T) {
	_, err := readText("{apiVersion: x.test/v1, kind: Pool, metadata: {name: p, uid: p}}\n---\n{apiVersion: x.test/v2, kind: Pool, metadata: {name: p, uid: p}}")
	expectRefused(t, "two versions", err, "remove one")
}
