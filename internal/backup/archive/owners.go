package archive

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// linkOwners resolves by kind and name what was saved without a UID, and refuses a UID that two objects have.
func (c *collector) linkOwners() error {
	keys, unidentified := object.SortedKeys(c.objects), map[object.Key]bool{}
	for _, key := range keys {
		unidentified[key] = c.objects[key].Meta.UID == ""
	}
	// An owner takes the UID that a reference still has, because managedFields name that too.
	for _, key := range keys {
		for _, reference := range c.objects[key].Meta.OwnerReferences {
			if owner := c.objects[c.ownerKey(key, reference)]; owner != nil && owner.Meta.UID == "" {
				owner.Meta.UID = reference.UID
			}
		}
	}
	byUID := map[types.UID]object.Key{}
	for _, key := range keys {
		o := c.objects[key]
		o.Meta.UID = cmp.Or(o.Meta.UID, standInUID(key))
		if other, twice := byUID[o.Meta.UID]; twice {
			return fault.Usage("%s (%s) and %s (%s) have the same uid; remove it from one", other, c.files[other], key, c.files[key])
		}
		byUID[o.Meta.UID] = key
	}
	for _, key := range keys {
		references := c.objects[key].Meta.OwnerReferences
		for at, reference := range references {
			ownerKey := c.ownerKey(key, reference)
			if owner := c.objects[ownerKey]; owner != nil && (reference.UID == "" || unidentified[ownerKey]) {
				references[at].UID = owner.Meta.UID
			} else if reference.UID == "" {
				references[at].UID = standInUID(ownerKey)
			}
		}
	}
	return nil
}

// ownerKey looks in the dependent's namespace, and then among the objects that have none.
func (c *collector) ownerKey(dependent object.Key, reference metav1.OwnerReference) object.Key {
	kind := object.OwnerKind(reference)
	near, global := object.KeyOf(kind, dependent.Namespace, reference.Name), object.KeyOf(kind, "", reference.Name)
	if c.objects[near] == nil && c.objects[global] != nil {
		return global
	}
	return near
}

func standInUID(key object.Key) types.UID { return types.UID(key.Group + "/" + key.String()) }
