package archive

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Velero writes an object to resources/RESOURCE/VERSION-preferredversion/, again to resources/RESOURCE/ itself, and
// with EnableAPIGroupVersions to a folder for each other version.
var preferredFolder = regexp.MustCompile(`-preferredversion/(namespaces|cluster)/`)

func isPreferred(file string) bool { return preferredFolder.MatchString(filepath.ToSlash(file)) }

// storedVersions returns what the archive's CRDs say.
func storedVersions(copies map[object.Key][]filed) map[schema.GroupKind]string {
	stored := map[schema.GroupKind]string{}
	for key, all := range copies {
		if !key.Is(object.CRD) {
			continue
		}
		kind := schema.GroupKind{Group: all[0].Text("spec", "group"), Kind: all[0].Text("spec", "names", "kind")}
		for _, version := range all[0].Elements("spec", "versions") {
			if version.True("storage") {
				stored[kind] = version.Text("name")
			}
		}
	}
	return stored
}

// pickCopy returns the copy of an object that has all its fields. stored is its kind's storage version, or "".
func pickCopy(copies []filed, stored string) (filed, error) {
	for at, one := range copies {
		for _, earlier := range copies[:at] {
			if one.Meta.UID != earlier.Meta.UID || (one.Kind == earlier.Kind && checksum(one.Object) != checksum(earlier.Object)) {
				return filed{}, twice(earlier, one)
			}
		}
	}
	if at := slices.IndexFunc(copies, func(one filed) bool { return one.Kind.Version == stored }); at >= 0 {
		return copies[at], nil
	}
	at := slices.IndexFunc(copies, func(one filed) bool { return isPreferred(one.file) })
	picked := copies[max(at, 0)]
	for _, other := range copies {
		if other.Kind != picked.Kind && (at < 0 || !object.IsOrderedVersion(picked.Kind.Version) || !object.IsOrderedVersion(other.Kind.Version)) {
			return filed{}, fault.Usage("%s is in the versions %s and %s, and the archive does not say which of them has all fields; add the kind's CRD, or keep only the folder of its newest version (%s)",
				picked.Key(), picked.Kind.Version, other.Kind.Version, other.file)
		}
	}
	return picked, nil
}

// setScaffoldingAside takes out of Velero's objects those that no restore creates as objects. The Namespaces go into the manifest.
func (b *Backup) setScaffoldingAside() {
	for _, key := range object.SortedKeys(b.Objects) {
		if meta := b.Objects[key].Meta; key.Is(object.Namespace) {
			b.Namespaces = append(b.Namespaces, metav1.ObjectMeta{Name: meta.Name, Labels: meta.Labels, Annotations: meta.Annotations})
		}
		if key.Is(object.Namespace) || key.Is(object.CRD) || key.Is(object.Event) {
			delete(b.Objects, key)
		}
	}
}

// warnOfOldVersions names the kinds whose fields Velero may have left out, which no restore can bring back.
func (b *Backup) warnOfOldVersions(stored map[schema.GroupKind]string) {
	for _, o := range b.Objects {
		if version := stored[o.Kind.GroupKind()]; version != "" && version != o.Kind.Version && !object.IsOrderedVersion(o.Kind.Version) {
			b.Warnings = append(b.Warnings, fmt.Sprintf("Velero has saved %s objects as %s, which may lack fields of the stored %s; compare them before you wake a Cluster, and back up with EnableAPIGroupVersions",
				o.Kind.Kind, o.Kind.Version, version))
		}
	}
	slices.Sort(b.Warnings)
	b.Warnings = slices.Compact(b.Warnings)
}
