package profile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Unserved words each kind in the profiles that a cluster does not serve, so that what they say of it has no effect.
// One that is a served kind but for its case or its plural is a mistake. The others may just not be installed.
func (s Set) Unserved(kinds object.Kinds) (mistakes, absent []string) {
	for _, one := range s {
		named, references := map[Kind]bool{}, one.References
		for kind, traits := range one.Kinds {
			named[kind], references = true, slices.Concat(references, traits.References)
		}
		for _, reference := range references {
			named[reference.Kind] = true
		}
		for _, kind := range slices.SortedFunc(maps.Keys(named), func(a, b Kind) int { return strings.Compare(a.String(), b.String()) }) {
			if isServed(kind, kinds) {
				continue
			}
			text := fmt.Sprintf("the profile %s names %s, which the source does not serve", one.Name, kind)
			if meant, err := kinds.Find(kind.String()); err == nil {
				mistakes = append(mistakes, text+"; write "+meant.String())
			} else {
				absent = append(absent, text+", so that entry has no effect")
			}
		}
	}
	return mistakes, absent
}

func isServed(kind Kind, kinds object.Kinds) bool {
	for served := range kinds {
		if served == schema.GroupKind(kind) || (kind.Kind == AnyKind && served.Group == kind.Group) {
			return true
		}
	}
	return false
}
