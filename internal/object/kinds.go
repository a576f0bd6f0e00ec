package object

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is what a cluster's discovery says of one kind.
type Kind struct {
	schema.GroupKind
	Resource string
	// Aliases are the singular and the short names.
	Aliases []string
	// Versions are those served, the newest first. Complete is the one that holds all fields, which for a CRD is its storage version.
	// Version is the one that objects are read and created in: that, or on a target the source's.
	Versions          []string
	Complete, Version string
	// Lacks are the fields that even Complete lacks, where the storage version is not served.
	Lacks      []string
	Namespaced bool
	// Collectable says that the kind can be listed and deleted, so the garbage collector can take its objects.
	Collectable bool
	// StatusVersions are those that have the status subresource.
	StatusVersions []string
	// Custom says that a CRD defines the kind; Labels are that CRD's.
	Custom bool
	Labels map[string]string
}

// InUse returns the kind in the version that requests use.
func (k Kind) InUse() schema.GroupVersionKind { return k.WithVersion(k.Version) }

// Kinds are the kinds that one cluster serves.
type Kinds map[schema.GroupKind]Kind

// Find resolves a kind as kubectl does: by kind, plural or short name, in any case, with or without its group.
// A name that several groups share means the core group's kind, and is otherwise an error.
func (kinds Kinds) Find(text string) (schema.GroupKind, error) {
	name, group, _ := strings.Cut(strings.ToLower(text), ".")
	var matches []string
	var match schema.GroupKind
	for _, kind := range kinds {
		named := name == strings.ToLower(kind.Kind) || name == kind.Resource || slices.Contains(kind.Aliases, name)
		inGroup := slices.ContainsFunc(kind.Versions, func(version string) bool { return group == version+"."+kind.Group })
		switch {
		case named && (inGroup || group == kind.Group):
			return kind.GroupKind, nil
		case named && group == "":
			match = kind.GroupKind
			matches = append(matches, match.String())
		}
	}
	switch len(matches) {
	case 0:
		return match, fmt.Errorf("the source serves no kind %q; `kubectl api-resources` lists those it has", text)
	case 1:
		return match, nil
	}
	slices.Sort(matches)
	return schema.GroupKind{}, fmt.Errorf("%q could be %s; add the group", text, strings.Join(matches, " or "))
}

// Surveyed returns the kinds that a survey lists. Events are many and own nothing, and no namespaced
// object can own a cluster-scoped one, so those matter only where they are custom.
func (kinds Kinds) Surveyed() []schema.GroupKind {
	var listed []schema.GroupKind
	for groupKind, kind := range kinds {
		if kind.Collectable && (kind.Custom || (kind.Namespaced && kind.Kind != Event.Kind)) {
			listed = append(listed, groupKind)
		}
	}
	return listed
}

// HasStatus reports whether a version has the status subresource.
func (k Kind) HasStatus(version string) bool { return slices.Contains(k.StatusVersions, version) }

var orderedVersion = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?$`)

// IsOrderedVersion reports whether a version has the only form by which an API server prefers the newest. Of others it prefers the first by name.
func IsOrderedVersion(version string) bool { return orderedVersion.MatchString(version) }
