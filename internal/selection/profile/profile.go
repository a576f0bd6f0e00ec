// Package profile holds all that sets a provider apart, as data. The built-in profiles are embedded files in the format that users write.
//
// A Profile gives the Traits of some kinds. A Set is the built-in profiles with a user's own on top, and is what other packages ask.
package profile

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Format is the version of the file format.
const Format = 1

// AnyKind stands for every kind of a group.
const AnyKind = "*"

// Profile is one provider's rules. Its JSON form, which a record keeps, is itself a profile.
type Profile struct {
	Format      int              `json:"format"`
	Name        string           `json:"name"`
	Description string           `json:"description,omitempty"`
	Kinds       map[Kind]*Traits `json:"kinds,omitempty"`
	// References may stand in an object of any kind.
	References []Reference `json:"references,omitempty"`
	// MachinesWithoutNode are the labels of Machines that never have a Node.
	MachinesWithoutNode []string `json:"machinesWithoutNode,omitempty" yaml:"machinesWithoutNode"`
}

// Kind is a kind that is written as Kind.group.
type Kind schema.GroupKind

func (k Kind) String() string { return schema.GroupKind(k).String() }

// MarshalText writes Kind.group.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads Kind.group.
func (k *Kind) UnmarshalText(text []byte) error {
	*k = Kind(schema.ParseGroupKind(string(text)))
	return nil
}

// Traits are what sets a kind apart from the general rules. docs/providers.md explains each.
type Traits struct {
	// Pause is zero for a kind that its Cluster's pause stops, or that nothing does.
	Pause             object.Pause `json:"pause,omitzero"`
	PauseLast         bool         `json:"pauseLast,omitempty" yaml:"pauseLast"`
	NeverAcknowledges bool         `json:"neverAcknowledges,omitempty" yaml:"neverAcknowledges"`

	KeepStatus bool `json:"keepStatus,omitempty" yaml:"keepStatus"`
	Exclusive  bool `json:"exclusive,omitempty"`
	Shared     bool `json:"shared,omitempty"`
	Pool       bool `json:"pool,omitempty"`

	References       []Reference `json:"references,omitempty"`
	IgnoreReferences []Path      `json:"ignoreReferences,omitempty" yaml:"ignoreReferences"`
	// Secrets and RequiredSecrets are the endings of Secrets that are named after the Cluster.
	Secrets         []string `json:"secrets,omitempty"`
	RequiredSecrets []string `json:"requiredSecrets,omitempty" yaml:"requiredSecrets"`

	Unlock            []string `json:"unlock,omitempty"`
	StopsWhenPaused   bool     `json:"stopsWhenPaused,omitempty" yaml:"stopsWhenPaused"`
	HarmlessFinalizer bool     `json:"harmlessFinalizer,omitempty" yaml:"harmlessFinalizer"`

	DropStatus Verdict `json:"dropStatus,omitzero" yaml:"dropStatus"`
	// Relocatable says that nothing outside the cluster depends on the object's namespace.
	Relocatable Verdict `json:"relocatable,omitzero"`

	Skip   Verdict `json:"skip,omitzero"`
	Refuse Verdict `json:"refuse,omitzero"`
	Warn   Verdict `json:"warn,omitzero"`
}

// Reference says that a field, a label selector or an annotation leads to objects of a kind.
type Reference struct {
	Path       Path   `json:"path,omitempty"`
	Selector   Path   `json:"selector,omitempty"`
	Annotation string `json:"annotation,omitempty"`
	Kind       Kind   `json:"kind"`
	// Default is the name that holds without the annotation, if there is such an object.
	Default string `json:"default,omitempty"`
	// Prefix is what the field has before the name. A value without it is not this reference.
	Prefix string `json:"prefix,omitempty"`
	// When are the values that the fields beside the name must have.
	When map[string]string `json:"when,omitempty"`
	// Optional says that the name may also mean something outside Kubernetes.
	Optional bool `json:"optional,omitempty"`
}

// Verdict is a reason that holds for every object of a kind, or only for those with or without a field.
type Verdict struct {
	Reason string    `json:"reason"`
	If     Condition `json:"if,omitempty"`
	Unless Condition `json:"unless,omitempty"`
}

// On returns the reason if it holds for the object, and otherwise "".
func (v Verdict) On(o *object.Object) string {
	if (v.If != "" && !v.If.Holds(o)) || v.Unless.Holds(o) {
		return ""
	}
	return v.Reason
}

// IsClusterAPIs reports whether a group is one of Cluster API's, in which providers follow its contract.
func IsClusterAPIs(group string) bool {
	return group == object.Cluster.Group || strings.HasSuffix(group, "."+object.Cluster.Group)
}

// DeletionMarks returns what an object of the kind needs before it is deleted: its pause, and the annotations that unlock it.
func (t Traits) DeletionMarks() []object.Pause {
	marks := []object.Pause{t.Pause}
	for _, annotation := range t.Unlock {
		marks = append(marks, object.Pause{Annotation: annotation})
	}
	return marks
}
