// Package sample stores what a released pivot has left on two servers, and recreates it on the lab's.
// It knows the stored forms only as JSON, so it shares no type with the code that has to read them.
//
// Take notes a case's objects. Replay creates them in another case, with that one's namespace, UIDs and clusters.
package sample

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// stateNamespace holds records, wave plans and the fence's lists.
const stateNamespace = "capi-pivot"

// Sample is both sides at one moment.
type Sample struct {
	Namespace string `json:"namespace"`
	// Originals are the source's objects before pivot first ran.
	Originals []*lab.Object `json:"originals"`
	Source    Side          `json:"source"`
	Target    Side          `json:"target"`
}

// Side is one cluster of a sample.
type Side struct {
	ID     string `json:"id"`
	Server string `json:"server"`
	// Objects are the namespace and what is in it. State is pivot's own ConfigMaps, byte for byte.
	Objects []*lab.Object `json:"objects"`
	State   []*lab.Object `json:"state"`
}

// Take notes both sides of a case. It leaves out Leases, as if they had run out, and Events.
func Take(c *lab.Case, originals lab.Snapshot) Sample {
	c.T.Helper()
	return Sample{Namespace: c.Namespace, Originals: inOrder(originals), Source: take(c.Source, c.Kubeconfig), Target: take(c.Target, c.ToKubeconfig)}
}

func take(space lab.Space, kubeconfig string) Side {
	side := identify(space, kubeconfig)
	if namespace := space.Get("Namespace", space.Namespace); namespace != nil {
		side.Objects = append([]*lab.Object{namespace}, inOrder(space.Snapshot())...)
	}
	for _, state := range space.In(stateNamespace).List("ConfigMap", "") {
		// A name is KIND-NAMESPACE, and for a batch goes on after a dot.
		if name, _, _ := strings.Cut(strings.Replace(state.GetName(), "restore.", "", 1), "."); strings.HasSuffix(name, "-"+space.Namespace) {
			side.State = append(side.State, &state)
		}
	}
	return side
}

// identify returns a side as pivot names it in a record.
func identify(space lab.Space, kubeconfig string) Side {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	lab.Must(space.T, err)
	return Side{ID: string(space.Get("Namespace", "kube-system").GetUID()), Server: config.Host}
}

func inOrder(snapshot lab.Snapshot) (objects []*lab.Object) {
	for _, name := range snapshot.Names() {
		objects = append(objects, snapshot[name])
	}
	return objects
}

// objectStart does not match an owner reference, which has its name right after its kind.
var objectStart = regexp.MustCompile(`\{"apiVersion":"[^"]*",("binaryData"|"data"|"kind":"\w+","metadata")`)

// Save writes the sample as JSON, with a line for each object.
func (s Sample) Save(t lab.T, path string) {
	t.Helper()
	encoded, err := json.Marshal(s)
	lab.Must(t, err)
	lab.Must(t, os.WriteFile(path, append(objectStart.ReplaceAll(encoded, []byte("\n$0")), '\n'), 0o644))
}

// Load reads what Save has written.
func Load(t lab.T, path string) (s Sample) {
	t.Helper()
	content, err := os.ReadFile(path)
	lab.Must(t, err)
	lab.Must(t, json.Unmarshal(content, &s))
	return s
}

// OriginalsByName returns the originals as a snapshot.
func (s Sample) OriginalsByName() lab.Snapshot {
	snapshot := lab.Snapshot{}
	for _, o := range s.Originals {
		snapshot[o.GetKind()+"/"+o.GetName()] = o
	}
	return snapshot
}
