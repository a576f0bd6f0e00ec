package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

// NoteNamespaceObjects adds objects that stay for want of --with-namespace, each once. It is safe for concurrent use.
func (r *Report) NoteNamespaceObjects(keys ...object.Key) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.NamespaceObjects = slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(r.NamespaceObjects, keys)), object.Key.Compare))
}

// namespaceList has a line for each kind in each namespace. Without -v, a long line is cut.
func (r *Report) namespaceList() document.Section {
	const mostNames = 20
	section, names := document.Section{Title: "Not carried without --with-namespace"}, map[object.Key][]string{}
	for _, key := range r.NamespaceObjects {
		place := object.KeyOf(key.GroupKind(), key.Namespace, "")
		names[place] = append(names[place], key.Path())
	}
	for _, place := range object.SortedKeys(names) {
		shown := names[place]
		if len(shown) > mostNames && !r.Verbose {
			shown = append(shown[:mostNames:mostNames], fmt.Sprintf("and %d more (-v 1 lists all)", len(shown)-mostNames))
		}
		section.Nest(place.Kind + " " + strings.Join(shown, ", "))
	}
	return section
}
