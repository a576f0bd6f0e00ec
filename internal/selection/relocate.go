package selection

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Relocation puts the objects of one namespace into another. Its zero value changes nothing.
type Relocation struct{ From, To string }

func (r Relocation) changes() bool { return r.To != "" && r.To != r.From }

// Key returns where an object goes.
func (r Relocation) Key(key object.Key) object.Key {
	if r.changes() && key.Namespace == r.From {
		key.Namespace = r.To
	}
	return key
}

// Apply returns the object in its new place, with the namespace rewritten in its references and in no other text.
func (r Relocation) Apply(o *object.Object, references *References) *object.Object {
	if !r.changes() {
		return o
	}
	moved, from := o.Clone(), references.referrer(o)
	moved.Meta.Namespace = r.Key(o.Key()).Namespace
	if spec, has := moved.Body["spec"]; has {
		moved.Body["spec"] = runtime.DeepCopyJSONValue(spec)
	}
	eachMention(moved, func(m mention) {
		placed := m.withNamespace()
		name, isQualified := strings.CutPrefix(m.name, r.From+"/")
		if placed.namespace != r.From && !isQualified {
			return
		}
		from.pointers = pointers{}
		from.resolve(m)
		switch isReference := len(from.pointers.references) > 0; {
		case placed.namespace == r.From && (isReference || m.isPlainlyReference() || m.impliedKind() != ""):
			m.holder[placed.namespaceField] = r.To
		case isReference && m.holder[m.field] == m.name:
			m.holder[m.field] = r.To + "/" + name
		}
	})
	if moved.Is(object.RoleBinding) && moved.Has("subjects") {
		moved.Body["subjects"] = runtime.DeepCopyJSONValue(moved.Body["subjects"])
		for _, subject := range moved.Elements("subjects") {
			r.relocateSubject(subject.Body)
		}
	}
	for _, rule := range from.rules {
		if namespace, name := splitPath(moved.Meta.Annotations[rule.Annotation]); namespace == r.From {
			moved.Meta.Annotations[rule.Annotation] = r.To + "/" + name
		}
	}
	return moved
}

// relocateSubject keeps a binding from granting its rights to whoever has the old namespace on the target.
func (r Relocation) relocateSubject(subject map[string]any) {
	const user, group = "system:serviceaccount:", "system:serviceaccounts:"
	account, isUser := strings.CutPrefix(text(subject, "name"), user+r.From+":")
	switch {
	case subject["namespace"] == r.From:
		subject["namespace"] = r.To
	case subject["name"] == group+r.From:
		subject["name"] = group + r.To
	case isUser:
		subject["name"] = user + r.To + ":" + account
	}
}

// Breaks returns a provider ID of the object's that holds the old namespace, or "". A Node keeps its provider ID
// for life, so such a machine would no longer be matched to its Node.
func (r Relocation) Breaks(o *object.Object) string {
	ids, _ := object.Field[[]any](o, "spec", "providerIDList")
	for _, value := range slices.Concat(ids, []any{o.Text("spec", "providerID")}) {
		id, _ := value.(string)
		_, path, _ := strings.Cut(id, "://")
		if r.changes() && slices.Contains(strings.Split(path, "/"), r.From) {
			return id
		}
	}
	return ""
}

// Back returns the way from the target's keys to the source's.
func (r Relocation) Back() Relocation {
	if !r.changes() {
		return r
	}
	return Relocation{From: r.To, To: r.From}
}
