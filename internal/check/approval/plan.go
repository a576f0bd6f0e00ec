// Package approval saves a move's plan for people to approve, and says how a move differs from the approved one.
//
// A plan binds the two sides, the selection, each Cluster, each shared object, the warnings and what breaks.
// It does not bind a Cluster's own Machines, which are replaced in the normal course of things.
package approval

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"strings"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// Format is the version of the file. Raise it with any change that an older pivot would misread.
const Format = 1

// Rule is the code of a difference from the plan.
const Rule = "plan"

// Plan is a move as it was shown for approval.
type Plan struct {
	Format  int         `json:"format"`
	SavedAt time.Time   `json:"savedAt"`
	Version string      `json:"version,omitempty"`
	Source  report.Side `json:"source"`
	Target  report.Side `json:"target"`
	// Selection binds. Options are flags that a run takes over unless it gives its own: the move's name, and the pace of a wave.
	Selection record.Selection  `json:"selection"`
	Options   map[string]string `json:"options,omitempty"`
	Warnings  []string          `json:"warnings"`
	Breaks    []report.Break    `json:"breaks"`
	Objects   []Object          `json:"objects"`

	// Digest identifies the plan's content, however its file was saved.
	Digest string `json:"-"`
}

// Object is one object's fate.
type Object struct {
	object.Key
	Fate    object.Fate `json:"fate"`
	Cluster object.Key  `json:"cluster,omitzero"`
	// Leaves says that it is deleted from the source.
	Leaves bool `json:"leaves,omitempty"`
	// Sums has a checksum for each field of a Cluster or a shared object. Other objects come and go with their Machines, and have none.
	Sums map[string]string `json:"sums,omitempty"`
}

// Binding is what one command, with all its batches, has to do with a plan. Either may be nil.
type Binding struct {
	// Approved is the plan of --plan, and Draft the one that --save-plan is filling in.
	Approved, Draft *Plan
}

// Digest is that of the approved plan, or "".
func (b Binding) Digest() string {
	if b.Approved == nil {
		return ""
	}
	return b.Approved.Digest
}

// ObjectsOf lists a selection. isAdopted reports whether the target has an object already.
func ObjectsOf(selected *selection.Plan, isAdopted func(object.Key) bool) []Object {
	objects := make([]Object, 0, len(selected.Items)+len(selected.Left))
	for _, key := range object.SortedKeys(selected.Items) {
		item := selected.Items[key]
		one := Object{Key: key, Fate: item.Fate, Cluster: item.Cluster, Leaves: item.Leaves()}
		if key.Is(object.Cluster) || item.Cluster.IsZero() || item.Fate == object.Shared || servesSeveral(item) {
			one.Sums = sums(item)
		}
		if isAdopted(key) {
			one.Fate = report.Adopted
		}
		objects = append(objects, one)
	}
	for _, left := range selected.Left {
		objects = append(objects, Object{Key: left.Key(), Fate: object.Left})
	}
	return objects
}

// servesSeveral reports whether an object that moves with one Cluster would be shared in a batch of that Cluster alone.
func servesSeveral(item *selection.Item) bool {
	owners := 0
	for _, owner := range item.Meta.OwnerReferences {
		if object.OwnerKind(owner) == object.Cluster {
			owners++
		}
	}
	return owners > 1 || len(item.EssentialTo) > 1
}

const uidField = "metadata.uid"

// sums are keyed by the object's UID, which the plan does not have. So nobody can try passwords against them.
func sums(item *selection.Item) map[string]string {
	fields := maps.Clone(item.Body)
	if fields == nil {
		fields = map[string]any{}
	}
	spec, _ := fields["spec"].(map[string]any)
	for name, value := range spec {
		fields["spec."+name] = value
	}
	pauseField, _, _ := strings.Cut(strings.TrimPrefix(item.Pause.Field, "spec."), ".")
	for _, name := range []string{"spec", "status", "spec.paused", "spec." + pauseField} {
		delete(fields, name)
	}
	if topology, has := fields["spec.topology"]; has && item.Is(object.Cluster) {
		fields["spec.topology"] = withoutReplicas(topology)
	}
	fields[uidField] = nil
	summed := map[string]string{}
	for name, value := range fields {
		encoded, _ := json.Marshal(value) // It was read as JSON.
		summed[name] = digest(append([]byte(item.Meta.UID), encoded...))
	}
	return summed
}

// withoutReplicas leaves out what scaling changes.
func withoutReplicas(value any) any {
	switch value := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for name, field := range value {
			if name == "variables" {
				kept[name] = field
			} else if name != "replicas" {
				kept[name] = withoutReplicas(field)
			}
		}
		return kept
	case []any:
		kept := make([]any, len(value))
		for i, element := range value {
			kept[i] = withoutReplicas(element)
		}
		return kept
	}
	return value
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:8])
}
