package sample

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// The keys of a record's ConfigMap.
const headKey, checksumKey, entriesKey = "record.json", "checksum", "objects.jsonl.gz"

// versionPair is an object's resourceVersion in the sample and on the server.
type versionPair struct{ stored, live string }

// replay is one sample on its way into a case.
type replay struct {
	t lab.T
	// renames are pairs of a text in the sample and the one that takes its place.
	renames []string
	// versions are by an object's new UID.
	versions  map[string]versionPair
	originals lab.Snapshot
}

// Replay recreates the sample in a case that is still empty. It returns the originals, with the case's namespace and UIDs.
func (s Sample) Replay(c *lab.Case) lab.Snapshot {
	c.T.Helper()
	return s.replay(c).originals
}

func (s Sample) replay(c *lab.Case) *replay {
	c.T.Helper()
	source, target := identify(c.Source, c.Kubeconfig), identify(c.Target, c.ToKubeconfig)
	r := &replay{t: c.T, versions: map[string]versionPair{}, renames: []string{
		s.Namespace, c.Namespace, s.Source.ID, source.ID, s.Target.ID, target.ID, s.Source.Server, source.Server, s.Target.Server, target.Server,
		mirrorPrefix(s.Source), mirrorPrefix(source),
	}}
	sides := map[*Side]lab.Space{&s.Source: c.Source, &s.Target: c.Target}
	// Objects name each other by UID, so all must exist before any gets its content.
	for side, space := range sides {
		for _, stored := range side.Objects {
			r.renames = append(r.renames, string(stored.GetUID()), string(r.create(space, r.rename(stored)).GetUID()))
		}
	}
	for side, space := range sides {
		for _, stored := range side.Objects {
			live := r.fill(space, r.rename(stored))
			r.versions[string(live.GetUID())] = versionPair{stored.GetResourceVersion(), live.GetResourceVersion()}
		}
	}
	for side, space := range sides {
		for _, stored := range side.State {
			r.create(space.In(stateNamespace).Create(), r.reseal(r.rename(stored)))
		}
	}
	r.originals = lab.Snapshot{}
	for name, stored := range s.OriginalsByName() {
		r.originals[name] = r.rename(stored)
	}
	return r
}

// mirrorPrefix is how the names of a source's mirrors begin.
func mirrorPrefix(source Side) string {
	return fmt.Sprintf("mirror-%.4x-", sha256.Sum256([]byte(source.ID)))
}

func (r *replay) renameText(text []byte) []byte {
	return []byte(strings.NewReplacer(r.renames...).Replace(string(text)))
}

func (r *replay) rename(stored *lab.Object) *lab.Object {
	encoded, err := stored.MarshalJSON()
	lab.Must(r.t, err)
	renamed := &lab.Object{}
	lab.Must(r.t, renamed.UnmarshalJSON(r.renameText(encoded)))
	return renamed
}

// create leaves out the owners, since the garbage collector deletes an object whose owner's UID it cannot find.
func (r *replay) create(space lab.Space, o *lab.Object) *lab.Object {
	if o.GetKind() == "Namespace" {
		return space.Create().Get("Namespace", space.Namespace)
	}
	for _, field := range []string{"uid", "resourceVersion", "ownerReferences", "deletionTimestamp", "deletionGracePeriodSeconds"} {
		unstructured.RemoveNestedField(o.Object, "metadata", field)
	}
	created, err := space.Client(o.GetKind()).Create(r.t.Context(), o, metav1.CreateOptions{})
	lab.Must(r.t, err)
	return created
}

// fill makes a created object equal to the stored one. The field managers come last, because the other writes change them.
func (r *replay) fill(space lab.Space, want *lab.Object) *lab.Object {
	kind, name := want.GetKind(), want.GetName()
	patch := func(fields map[string]any, subresources ...string) {
		encoded, err := json.Marshal(fields)
		lab.Must(r.t, err)
		space.Patch("lab", kind, name, string(encoded), subresources...)
	}
	patchMetadata := func(fields ...string) {
		metadata := map[string]any{}
		for _, field := range fields {
			metadata[field], _, _ = unstructured.NestedFieldNoCopy(want.Object, "metadata", field)
		}
		patch(map[string]any{"metadata": metadata})
	}
	patchMetadata("ownerReferences", "labels", "annotations")
	if status, has := want.Object["status"]; has {
		patch(map[string]any{"status": status}, "status")
	}
	patchMetadata("managedFields")
	if want.GetDeletionTimestamp() != nil {
		space.Delete(kind, name)
	}
	return space.Get(kind, name)
}

// reseal renames a record's compressed entries as well, and gives it the checksum of its new content.
func (r *replay) reseal(state *lab.Object) *lab.Object {
	head := lab.Text(state, "data", headKey)
	if head == "" {
		return state
	}
	stored, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(lab.Text(state, "binaryData", entriesKey))))
	lab.Must(r.t, err)
	entries, err := io.ReadAll(stored)
	lab.Must(r.t, err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	for line := range bytes.Lines(r.renameText(entries)) {
		var entry map[string]any
		lab.Must(r.t, json.Unmarshal(line, &entry))
		r.updateVersions(entry)
		lab.Must(r.t, json.NewEncoder(packer).Encode(entry))
	}
	lab.Must(r.t, packer.Close())
	checksum := sha256.Sum256(slices.Concat([]byte(head), packed.Bytes()))
	lab.Must(r.t, errors.Join(
		unstructured.SetNestedField(state.Object, base64.StdEncoding.EncodeToString(packed.Bytes()), "binaryData", entriesKey),
		unstructured.SetNestedField(state.Object, fmt.Sprintf("%x", checksum), "data", checksumKey)))
	return state
}

// updateVersions keeps what an entry says of its original: that it is unchanged since it was copied or verified, or that it is not.
func (r *replay) updateVersions(entry map[string]any) {
	const outdated = "1"
	version := r.versions[fmt.Sprint(entry["uid"])]
	for _, field := range []string{"copied", "verified"} {
		if noted, has := entry[field]; noted == version.stored {
			entry[field] = version.live
		} else if has {
			entry[field] = outdated
		}
	}
}
