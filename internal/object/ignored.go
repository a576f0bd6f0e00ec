package object

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// Ignored are the fields of one kind that are copied and not compared, written as a Difference names them.
type Ignored []string

var (
	listIndex = regexp.MustCompile(`\[(\d+|\*)\]`)
	// bracketedKey is the other common way to write a key with dots in it, as in annotations['example.com/a'].
	bracketedKey = regexp.MustCompile(`\[['"]?([^\]'"\d*][^\]'"]*)['"]?\]`)
	// keyedMaps have keys with dots in them, so no path goes on below a key.
	keyedMaps = []string{"metadata.annotations.", "metadata.labels.", "data.", "binaryData."}
)

func isKeyed(path string) bool {
	return slices.ContainsFunc(keyedMaps, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

// ParseIgnored splits Kind.group:path, and returns the path as a Difference names it.
func ParseIgnored(text string) (kind, path string, err error) {
	kind, path, _ = strings.Cut(text, ":")
	path = strings.TrimPrefix(strings.ReplaceAll(bracketedKey.ReplaceAllString(path, ".$1"), `\.`, "."), ".")
	top, below, _ := strings.Cut(path, ".")
	switch {
	case kind == "" || below == "" || strings.HasSuffix(path, "."):
		return "", "", fmt.Errorf("%q is not Kind.group:path; write one field, as in Machine.cluster.x-k8s.io:metadata.annotations.example.com/seen", text)
	case path == "spec.paused" || (top == "metadata" && !isKeyed(path)):
		return "", "", fmt.Errorf("a move relies on %s; name a label, an annotation, or another field of the content", path)
	}
	return kind, path, nil
}

// covers reports whether path is field, or lies below it. Without an index, a field means every element of a list.
func covers(field, path string) bool {
	if isKeyed(field) {
		return field == path
	}
	if !listIndex.MatchString(field) || strings.Contains(field, "[*]") {
		field, path = listIndex.ReplaceAllString(field, ""), listIndex.ReplaceAllString(path, "")
	}
	return path == field || strings.HasPrefix(path, field+".") || strings.HasPrefix(path, field+"[")
}

// Content is DiffContent without the ignored fields.
func (ignored Ignored) Content(want, got *Object) []Difference {
	return ignored.Of(DiffContent(want, got))
}

// Of takes the ignored fields out of differences.
func (ignored Ignored) Of(differences []Difference) []Difference {
	return slices.DeleteFunc(differences, func(d Difference) bool {
		return slices.ContainsFunc(ignored, func(field string) bool { return covers(field, d.Path) })
	})
}

// FieldOwners is DiffFieldOwners without the managers of the ignored fields, whose entries change with every write.
func (ignored Ignored) FieldOwners(want, got []metav1.ManagedFieldsEntry) []Difference {
	for _, field := range ignored {
		for _, writer := range Writers(slices.Concat(want, got), field) {
			isWriter := func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == writer.Manager }
			want, got = slices.DeleteFunc(slices.Clone(want), isWriter), slices.DeleteFunc(slices.Clone(got), isWriter)
		}
	}
	return DiffFieldOwners(want, got)
}

// Writers returns the entries, other than a move's, that own the field at a Difference's path or something below it.
func Writers(entries []metav1.ManagedFieldsEntry, path string) []metav1.ManagedFieldsEntry {
	path = listIndex.ReplaceAllString(path, "")
	return slices.DeleteFunc(slices.Clone(entries), func(entry metav1.ManagedFieldsEntry) bool {
		owns := false
		FieldsOf(entry).Leaves().Iterate(func(owned fieldpath.Path) {
			name := dotted(owned)
			// A list or a map may be owned only as a whole.
			owns = owns || covers(path, name) || (!isKeyed(path) && strings.Contains(name, ".") && covers(name, path))
		})
		return !owns || IsMovers(entry)
	})
}

// WrittenBy describes who wrote a field, for Difference.Writer. It is "" if no entry tells.
func WrittenBy(side string, writers []metav1.ManagedFieldsEntry) string {
	var managers []string
	for _, entry := range writers {
		managers = append(managers, entry.Manager)
	}
	if len(managers) == 0 {
		return ""
	}
	slices.Sort(managers)
	return "written on the " + side + " by " + strings.Join(slices.Compact(managers), " or ")
}

func dotted(path fieldpath.Path) string {
	var names []string
	for _, element := range path {
		if element.FieldName != nil {
			names = append(names, *element.FieldName)
		}
	}
	return strings.Join(names, ".")
}

// Field returns the path without its indexes.
func (d Difference) Field() string { return listIndex.ReplaceAllString(d.Path, "") }
