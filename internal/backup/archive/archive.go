// Package archive reads and writes backups: folders in clusterctl's format, and single files that may be encrypted.
//
// Both hold the objects and a Manifest. A reader returns a whole, checked Backup or an error that names the
// file, and takes bounded time and memory whatever it is given.
package archive

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// Format is the version of the Manifest, and of the single file's layout.
const Format = 1

// Manifest is what a backup says of itself.
type Manifest struct {
	Format     int                 `json:"format"`
	CreatedAt  time.Time           `json:"createdAt"`
	Providers  []Provider          `json:"providers,omitempty"`
	Namespaces []metav1.ObjectMeta `json:"namespaces,omitempty"`
	// Profiles are the user's own, by which the objects were selected, and have to be restored.
	Profiles profile.Set `json:"profiles,omitempty"`
	// Lacks says why the backup is incomplete, if it is.
	Lacks   []string `json:"lacks,omitempty"`
	Entries []Entry  `json:"objects"`
}

// Provider is a provider as its management cluster shows it: in clusterctl's inventory, the Operator's objects or a Deployment.
type Provider struct {
	// Label is its value of cluster.x-k8s.io/provider. Type and Version are "" where nothing shows them.
	Label     string `json:"label"`
	Name      string `json:"name"`
	Type      string `json:"type"`
	Version   string `json:"version"`
	Namespace string `json:"namespace,omitempty"`
	// Deployed says that it has a Deployment. FeatureGates and the names of its Secrets come from that.
	Deployed     bool            `json:"deployed,omitempty"`
	FeatureGates map[string]bool `json:"featureGates,omitempty"`
	Secrets      []string        `json:"secrets,omitempty"`
	// ConfigSecret has its variables, if the Operator has installed it.
	ConfigSecret object.Key `json:"configSecret,omitzero"`
	// Unavailable are those of its Deployments that do not run.
	Unavailable []object.Key `json:"-"`
}

// Entry is one object of a backup.
type Entry struct {
	object.Key
	File string `json:"file"`
	// Checksum is of the parsed object, so it survives reformatting.
	Checksum string `json:"checksum"`
	// OfNamespace says that only --with-namespace has brought it, so that a restore has to ask for it too.
	OfNamespace bool `json:"ofNamespace,omitempty"`
	// Displaced is what a Cluster's spec.paused was. In a backup it is always true.
	Displaced *object.Displaced `json:"displaced,omitempty"`
}

// Backup is a set of objects. One that clusterctl wrote has no entries, and the time of its newest file.
type Backup struct {
	Manifest
	Objects map[object.Key]*object.Object
	// Unselected says that it has whole namespaces, as Velero's archive does, and not only what some Clusters need.
	Unselected bool
	// Encrypted says that it took a key to read it.
	Encrypted bool
	// Warnings are what a reader has to say of it.
	Warnings []string
}

// New lists the objects in a manifest, each under the file name that clusterctl would give it.
func New(manifest Manifest, objects map[object.Key]*object.Object, displaced map[object.Key]*object.Displaced) *Backup {
	manifest.Format, manifest.CreatedAt = Format, time.Now().UTC().Truncate(time.Second)
	taken := map[string]bool{}
	for _, key := range object.SortedKeys(objects) {
		const longestStem = 200
		stem := fmt.Sprintf("%s_%s_%s", key.Kind, key.Namespace, key.Name)
		// clusterctl's name lacks the group, so kinds of one name would overwrite each other.
		if taken[stem] || len(stem) > longestStem {
			stem = fmt.Sprintf("%.*s_%.6x", longestStem, stem, sha256.Sum256([]byte(key.Group+"/"+stem)))
		}
		taken[stem] = true
		manifest.Entries = append(manifest.Entries, Entry{Key: key, File: stem + ".yaml", Checksum: checksum(objects[key]), Displaced: displaced[key]})
	}
	return &Backup{Manifest: manifest, Objects: objects}
}

// checksum covers what a restore uses. It goes through plain maps, whose keys JSON sorts.
func checksum(o *object.Object) string {
	stable := o.Clone()
	stable.Meta.ResourceVersion = ""
	var plain any
	_ = stable.Into(&plain) // It was decoded from JSON, and so encodes.
	encoded, _ := json.Marshal(plain)
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

// ID tells backups of different objects apart. It is made of identities alone, so it may go into a record.
func (b *Backup) ID() types.UID {
	hash := sha256.New()
	for _, key := range object.SortedKeys(b.Objects) {
		hash.Write([]byte(key.String() + string(b.Objects[key].Meta.UID)))
	}
	return types.UID(fmt.Sprintf("backup-%.12x", hash.Sum(nil)))
}

// Revision tells apart backups of the same objects. A Secret's content is left out, so it may go into a record too.
func (b *Backup) Revision() string {
	hash := sha256.New()
	if b.Format > 0 { // The time of any other is that of its files, which copying changes.
		hash.Write([]byte(b.CreatedAt.UTC().Format(time.RFC3339)))
	}
	for _, key := range object.SortedKeys(b.Objects) {
		o := b.Objects[key]
		hash.Write([]byte(o.Meta.ResourceVersion + "\n"))
		if o.Meta.ResourceVersion == "" && !key.Is(object.Secret) {
			hash.Write([]byte(checksum(o)))
		}
	}
	return fmt.Sprintf("%.12x", hash.Sum(nil))
}

func parseManifest(where string, content []byte) (Manifest, error) {
	var manifest Manifest
	err := json.Unmarshal(content, &manifest)
	switch {
	case manifest.Format > Format:
		return manifest, fault.Usage("%s has the newer format %d, and this pivot reads up to %d; use the release that wrote it", where, manifest.Format, Format)
	case err != nil || manifest.Format < 1:
		return manifest, fault.Usage("%s is damaged; use another copy of the backup", where)
	}
	return manifest, nil
}

// check compares the objects with the manifest's entries.
func (b *Backup) check(where, remedy string) error {
	// Two backups in one folder may both have written a shared object.
	vouched := map[object.Key]bool{}
	for _, entry := range b.Entries {
		if o := b.Objects[entry.Key]; o != nil && checksum(o) == entry.Checksum {
			vouched[entry.Key] = true
		}
	}
	for _, entry := range b.Entries {
		switch o := b.Objects[entry.Key]; {
		case o == nil:
			return fault.Usage("%s lacks %s (%s); %s", where, entry.Key, entry.File, remedy)
		case !vouched[entry.Key]:
			return fault.Usage("%s: %s (%s) has been altered; %s", where, entry.Key, entry.File, remedy)
		}
	}
	if len(b.Objects) == 0 {
		return fault.Usage("%s holds no object; check the path", where)
	}
	return nil
}
