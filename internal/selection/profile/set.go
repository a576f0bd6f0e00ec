package profile

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

//go:embed builtin
var files embed.FS

// BuiltIn returns the built-in profiles, in the order of their names.
var BuiltIn = sync.OnceValue(func() (all []Profile) {
	names, _ := fs.Glob(files, "builtin/*.yaml") // The pattern is a valid one.
	for _, name := range names {
		content, _ := files.ReadFile(name) // It is embedded.
		parsed, err := Parse(name, string(content))
		if err != nil {
			panic(err)
		}
		all = append(all, parsed...)
	}
	return all
})

// BuiltInText returns a built-in profile as it is written, or "" if there is none of that name.
func BuiltInText(name string) string {
	content, _ := files.ReadFile("builtin/" + name + ".yaml")
	return string(content)
}

// merged is all built-in profiles as one.
var merged = sync.OnceValue(func() Profile {
	all := Profile{Kinds: map[Kind]*Traits{}}
	for _, one := range BuiltIn() {
		maps.Copy(all.Kinds, one.Kinds)
		all.References = append(all.References, one.References...)
		all.MachinesWithoutNode = append(all.MachinesWithoutNode, one.MachinesWithoutNode...)
	}
	return all
})

// Set is a user's own profiles. Each replaces what those before it, and the built-in ones, say of a kind. The zero value is the built-in ones alone.
type Set []Profile

// With returns the set with more profiles, which replace those of the same name.
func (s Set) With(more Set) Set {
	kept := slices.DeleteFunc(slices.Clone(s), func(old Profile) bool {
		return slices.ContainsFunc(more, func(given Profile) bool { return given.Name == old.Name })
	})
	return append(kept, more...)
}

// Has reports whether the set has each of these profiles, exactly.
func (s Set) Has(others Set) bool {
	stored := func(p Profile) string {
		encoded, _ := json.Marshal(p) // Plain structs always encode.
		return string(encoded)
	}
	return !slices.ContainsFunc(others, func(other Profile) bool {
		return !slices.ContainsFunc(s, func(own Profile) bool { return stored(own) == stored(other) })
	})
}

// find prefers any entry for the kind itself to one for its group, which must not undo a refusal or a host's pause by the way.
func (s Set) find(kind schema.GroupKind) *Traits {
	return cmp.Or(s.entry(Kind(kind)), s.entry(Kind{Group: kind.Group, Kind: AnyKind}))
}

func (s Set) entry(kind Kind) *Traits {
	for _, own := range slices.Backward(s) {
		if traits := own.Kinds[kind]; traits != nil {
			return traits
		}
	}
	return merged().Kinds[kind]
}

// Knows reports whether any profile describes a kind.
func (s Set) Knows(kind schema.GroupKind) bool { return s.find(kind) != nil }

// What Cluster API's contract says of a kind that no profile describes.
var (
	ordinary  = &Traits{}
	cluster   = &Traits{Pause: object.ClusterPause}
	annotated = &Traits{Pause: object.AnnotationPause}
	pool      = &Traits{Pause: object.AnnotationPause, Pool: true}
)

// Of returns a kind's traits, which must not be changed.
func (s Set) Of(kind schema.GroupKind) *Traits {
	found, usual := s.find(kind), byContract(kind)
	if found == nil || usual == ordinary || s.entry(Kind(kind)) != nil {
		return cmp.Or(found, usual)
	}
	ofGroup := *found // An entry for a whole group must not cost a pool its pause.
	ofGroup.Pause, ofGroup.Pool = cmp.Or(found.Pause, usual.Pause), found.Pool || (usual.Pool && !found.Exclusive)
	return &ofGroup
}

func byContract(kind schema.GroupKind) *Traits {
	switch {
	case kind == object.Cluster:
		return cluster
	case kind == object.ClusterClass, kind == object.HealthCheck, kind.Group == object.AddonsGroup:
		return annotated
	case kind.Group == object.IPAMGroup && strings.HasSuffix(kind.Kind, "Pool"):
		return pool
	}
	return ordinary
}

// IsExclusive reports whether an object must never be live on both sides.
func (s Set) IsExclusive(key object.Key) bool {
	return key.Is(object.Cluster) || s.Of(key.GroupKind()).Exclusive
}

// References returns those that may stand in an object of any kind, the user's first.
func (s Set) References() []Reference {
	var all []Reference
	for _, own := range slices.Backward(s) {
		all = append(all, own.References...)
	}
	return append(all, merged().References...)
}

// HasNoNode reports whether a Machine has a label that says it never gets a Node.
func (s Set) HasNoNode(machine *object.Object) bool {
	return slices.ContainsFunc(append(slices.Clip(s), merged()), func(p Profile) bool {
		return slices.ContainsFunc(p.MachinesWithoutNode, func(label string) bool { return Condition(Labels + label).Holds(machine) })
	})
}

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
