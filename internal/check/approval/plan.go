// Package approval saves a move's plan for people to approve, and says how a move differs from the approved one.
//
// A plan binds the two sides, the selection, every object, the warnings and what breaks. It leaves free only what
// controllers replace in the normal course of things: Machines with all that they own, and the number of replicas.
package approval

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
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
	// Rebase says that it is the plan of a rebase, whose target is its source.
	Rebase bool `json:"rebase,omitempty"`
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
	// Sums has a checksum for each field that is bound.
	Sums map[string]string `json:"sums,omitempty"`
	// ComesAndGoes says that a controller may replace the object by another of its kind.
	ComesAndGoes bool `json:"-"`
	// createdAt is set for a Secret or a ConfigMap, unless that comes with a host, which a new Machine may take at any time.
	createdAt time.Time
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
		isCommon := item.Cluster.IsZero() || item.Fate == object.Shared || servesSeveral(item)
		one.ComesAndGoes = !isCommon && comesAndGoes(selected, item, sets.New[object.Key]())
		if isCommon || (!one.ComesAndGoes && shapesMachines(key)) {
			one.Sums = sums(item)
		}
		if via := selected.Items[item.Via]; key.IsData() && via != nil && (via.Is(object.Cluster) || !via.Traits.Exclusive) {
			one.createdAt = item.Meta.CreationTimestamp.Time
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

// InPlace lists the objects that a rebase reads or writes, none of which leaves.
func InPlace(bound map[object.Key]*object.Object) (objects []Object) {
	for _, key := range object.SortedKeys(bound) {
		objects = append(objects, Object{Key: key, Fate: object.Shared, Sums: sums(&selection.Item{Object: bound[key]})})
	}
	return objects
}

// comesAndGoes reports whether a member is a Machine, a MachineSet, an address or a host, or has come along for one.
func comesAndGoes(selected *selection.Plan, item *selection.Item, seen sets.Set[object.Key]) bool {
	if item == nil || item.Is(object.Cluster) || seen.Has(item.Key()) {
		return false
	}
	seen.Insert(item.Key())
	isOfOwner := slices.ContainsFunc(item.Meta.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return comesAndGoes(selected, selected.Items[object.KeyOf(object.OwnerKind(owner), item.Meta.Namespace, owner.Name)], seen)
	})
	return isOfOwner || item.Is(object.Machine) || item.Is(object.MachineSet) || item.Kind.Group == object.IPAMGroup || item.Traits.Exclusive ||
		comesAndGoes(selected, selected.Items[item.Via], seen)
}

// shapesMachines reports whether a member's spec says what its Cluster is made of. Any other is bound only by its name,
// since controllers renew kubeconfigs, tokens and the records of add-ons.
func shapesMachines(key object.Key) bool {
	return key.Group == object.Cluster.Group || strings.HasPrefix(key.Group, "infrastructure.") || strings.HasPrefix(key.Group, "controlplane.") ||
		strings.HasSuffix(key.Kind, "Template")
}

// servesSeveral reports whether an object that moves with one Cluster would be shared in a batch of that Cluster alone.
func servesSeveral(item *selection.Item) bool {
	owners := 0
	for _, owner := range item.Meta.OwnerReferences {
		if object.OwnerKind(owner) == object.Cluster {
			owners++
		}
	}
	return owners > 1 || len(item.NeededBy) > 1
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
	for _, name := range []string{"spec", "status", "spec.paused", "spec.replicas", "spec.providerIDList", "spec." + pauseField} {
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

// isOfGuards reports whether a value of --allow is one that no plan may supply: it could not have shown what that gives up.
func isOfGuards(value string) bool { return plan.IsOfGuards(plan.Allowance(value).Risk()) }
