package object

import (
	"bytes"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// OwnerKind returns the kind that an owner reference names.
func OwnerKind(owner metav1.OwnerReference) schema.GroupKind {
	return schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
}

// OwnedBy reports whether the object names this owner.
func (o *Object) OwnedBy(uid types.UID) bool {
	return slices.ContainsFunc(o.Meta.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == uid })
}

// Reowned returns the object with each owner's UID replaced, in its references and in the managedFields that name
// them. An owner for which resolve returns "" is left out of both.
func (o *Object) Reowned(resolve func(types.UID) types.UID) *Object {
	reowned := o.Clone()
	reowned.Meta.OwnerReferences = nil
	for _, owner := range o.Meta.OwnerReferences {
		owner.UID = resolve(owner.UID)
		if owner.UID != "" {
			reowned.Meta.OwnerReferences = append(reowned.Meta.OwnerReferences, owner)
		}
	}
	allGone := len(o.Meta.OwnerReferences) > 0 && len(reowned.Meta.OwnerReferences) == 0
	reowned.editFields(NamesOwners, rewriting(func(path fieldpath.Path) fieldpath.Path {
		switch owner := OwnerIn(path); {
		case allGone && IsWithin(path, OwnersPath), owner != "" && resolve(owner) == "":
			return nil
		case owner != "":
			return slices.Concat(OwnerPath(resolve(owner)), path[len(OwnersPath)+1:])
		}
		return path
	}))
	return reowned
}

// OwnerPath is the path of the reference to one owner.
func OwnerPath(uid types.UID) fieldpath.Path {
	return append(OwnersPath.Copy(), fieldpath.PathElement{Key: fieldpath.KeyByFields("uid", string(uid))})
}

// OwnerIn returns the owner whose reference a path leads to or into, or "".
func OwnerIn(path fieldpath.Path) types.UID {
	depth := len(OwnersPath)
	if len(path) <= depth || !IsWithin(path, OwnersPath) || path[depth].Key == nil || len(*path[depth].Key) != 1 {
		return ""
	}
	return types.UID((*path[depth].Key)[0].Value.AsString())
}

// NamesOwners reports, without parsing it, whether an entry may own an owner reference.
func NamesOwners(entry metav1.ManagedFieldsEntry) bool {
	return entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:ownerReferences"`))
}

// IsGarbageCollectorFinalizer reports whether a finalizer is one that a DELETE adds for the garbage collector.
func IsGarbageCollectorFinalizer(finalizer string) bool {
	return finalizer == metav1.FinalizerOrphanDependents || finalizer == metav1.FinalizerDeleteDependents
}

// IsOwnFinalizer reports whether a finalizer is named as those of the object's own controller are: after its group.
// Every provider's group ends in Cluster API's, so on an object of that group it has to name the kind too.
func (o *Object) IsOwnFinalizer(finalizer string) bool {
	domain, _, _ := strings.Cut(finalizer, "/")
	if o.Kind.Group == Cluster.Group {
		kind := strings.ToLower(o.Kind.Kind)
		return slices.Contains([]string{kind + "." + Cluster.Group, kind + ".topology." + Cluster.Group, Cluster.Group + "/" + kind}, finalizer)
	}
	return domain == o.Kind.Group || strings.HasSuffix(domain, "."+o.Kind.Group)
}
