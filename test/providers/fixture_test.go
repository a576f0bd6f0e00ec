//go:build providers

package providers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// A fixture has two Clusters. Where only one moves, it is the first.
const (
	first  = "aa"
	second = "bb"
)

// fixture is files of testdata, whose documents are objects without an apiVersion, and with their notes under the key lab.
// A later document of the same kind and name is a merge patch on the earlier. A Secret's data is filled in.
//
//	$c       the Cluster: a document that has it stands for one object of each
//	$m       likewise each Machine, $c-control and $c-worker
//	$labels  the label with the Cluster's name
//	$ns      the test's namespace; $ns-system stands for a provider's own
//	$site    a word of this test's alone, so that no two share a provider ID
//	$infra   the beginning of the infrastructure provider's kinds, and $plane of the control plane's and the bootstrap provider's
type fixture struct {
	infra, plane string
	files        []string
}

// notes say how an object is made, and what must become of it.
type notes struct {
	// Owners are Kind/name. The first is the controller.
	Owners []string
	Fate   fate
	// Named says that a report must name the object when it does not travel.
	Named bool
	// Pause is the annotation, or annotation=value, that the object must have when it is created or deleted.
	Pause string
}

// item is one object of a fixture.
type item struct {
	notes
	kind *kind
	// cluster is the Cluster that its document was repeated for, if any.
	cluster string
	written *lab.Object
	owners  []*item
	// original is the object as the source first had it.
	original *lab.Object
}

func (i *item) String() string { return i.kind.GroupKind().String() + "/" + i.written.GetName() }

// read returns the fixture's objects for a namespace.
func (f fixture) read(t lab.T, namespace string) []*item {
	t.Helper()
	var items []*item
	byName := map[string]*item{}
	for _, file := range f.files {
		content, err := os.ReadFile(filepath.Join("testdata", file+".yaml"))
		lab.Must(t, err)
		documents, err := lab.Parse(strings.NewReplacer(
			"$labels", "labels: {cluster.x-k8s.io/cluster-name: $c}", "$ns", namespace, "$infra", f.infra, "$plane", f.plane,
			"$site", fmt.Sprintf("%x", crc32.ChecksumIEEE([]byte(namespace))),
		).Replace(string(content)))
		lab.Must(t, err)
		for _, document := range documents {
			for _, one := range repeat(t, document) {
				if earlier := byName[one.String()]; earlier != nil {
					merged, err := jsonpatch.MergePatch(encode(t, earlier.written.Object), encode(t, one.written.Object))
					lab.Must(t, err)
					earlier.written = decode(t, string(merged))
				} else {
					items, byName[one.String()] = append(items, one), one
				}
			}
		}
	}
	for _, one := range items {
		one.complete(t, namespace)
		for _, owner := range one.Owners {
			kind, name, _ := strings.Cut(owner, "/")
			found := byName[served.find(t, kind).GroupKind().String()+"/"+name]
			if found == nil {
				t.Fatalf("the fixture lacks %s, which owns %s", owner, one)
			}
			one.owners = append(one.owners, found)
		}
	}
	return items
}

// repeat returns the objects that a document stands for.
func repeat(t lab.T, document *lab.Object) (items []*item) {
	t.Helper()
	text, clusters, roles := string(encode(t, document.Object)), []string{""}, []string{""}
	if strings.Contains(text, "$m") {
		roles = []string{"control", "worker"}
	}
	if strings.Contains(text, "$m") || strings.Contains(text, "$c") {
		clusters = []string{first, second}
	}
	for _, cluster := range clusters {
		for _, role := range roles {
			written := decode(t, strings.NewReplacer("$m", cluster+"-"+role, "$c", cluster).Replace(text))
			items = append(items, &item{kind: served.find(t, written.GetKind()), cluster: cluster, written: written})
		}
	}
	return items
}

// complete takes the notes out of the object, and fills in what a document leaves out.
func (i *item) complete(t lab.T, namespace string) {
	t.Helper()
	lab.Must(t, yaml.UnmarshalStrict(encode(t, i.written.Object["lab"]), &i.notes))
	delete(i.written.Object, "lab")
	i.Fate = cmp.Or(i.Fate, moved)
	if _, known := whereabouts[i.Fate]; !known {
		t.Fatalf("%s has the unknown fate %q", i, i.Fate)
	}
	i.written.SetGroupVersionKind(i.kind.GroupVersionKind)
	if !i.kind.clusterScoped {
		i.written.SetNamespace(cmp.Or(i.written.GetNamespace(), namespace))
	}
	if i.kind.Kind == "Secret" {
		i.written.Object["stringData"] = map[string]any{"value": lab.SecretMarker + "-" + i.written.GetName()}
	}
}

func encode(t lab.T, value any) []byte {
	t.Helper()
	encoded, err := json.Marshal(value)
	lab.Must(t, err)
	return encoded
}

func decode(t lab.T, text string) *lab.Object {
	t.Helper()
	o := &lab.Object{}
	lab.Must(t, o.UnmarshalJSON([]byte(text)))
	return o
}
