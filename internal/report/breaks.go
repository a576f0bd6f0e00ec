package report

import (
	"cmp"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

// Break is an object that stays on the source and uses one that leaves.
type Break struct {
	Object object.Key `json:"object"`
	Uses   object.Key `json:"uses"`
	// Cluster is the one that the used object belongs to, if any.
	Cluster object.Key `json:"cluster,omitzero"`
	// Cause says how it uses it, and so what stops working.
	Cause  string `json:"cause"`
	Remedy string `json:"remedy"`
}

// Compare orders breaks by the object that stays.
func (b Break) Compare(other Break) int {
	return cmp.Or(b.Object.Compare(other.Object), b.Uses.Compare(other.Uses))
}

// NoteBreaks adds breaks, each once. It is safe for concurrent use.
func (r *Report) NoteBreaks(breaks ...Break) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.Breaks = append(r.Breaks, breaks...)
	slices.SortStableFunc(r.Breaks, Break.Compare)
	r.Breaks = slices.CompactFunc(r.Breaks, func(a, b Break) bool { return a.Compare(b) == 0 })
}

func (r *Report) breakList(names names) document.Section {
	section := document.Section{Title: "What breaks on the source"}
	for _, one := range r.Breaks {
		section.Nest(names.of(one.Object) + ": " + one.Cause + "; " + one.Remedy)
	}
	return section
}
