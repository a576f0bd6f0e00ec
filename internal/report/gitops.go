package report

import (
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

// GitOps is what has to change in one tracker's Git, now that objects have left the source.
type GitOps struct {
	Tracker string `json:"tracker"`
	// Remove have left the source. Keep are on both sides, and the source still needs them.
	Remove []object.Key `json:"remove,omitempty"`
	Keep   []object.Key `json:"keep,omitempty"`
	// ToNamespace is the namespace that the target's Git must give them, if it is another.
	ToNamespace string `json:"toNamespace,omitempty"`
	// Resume are the commands that undo pivot's suspensions.
	Resume []string `json:"resume,omitempty"`
}

// Fence says which sides have the policies of rbac/fence. A side that was not reached is left out.
type Fence struct {
	Source *bool `json:"source,omitempty"`
	Target *bool `json:"target,omitempty"`
}

// NoteFence says which sides are fenced. It is safe for concurrent use.
func (r *Report) NoteFence(fence *Fence) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if fence != nil {
		r.Fence = fence
	}
}

// NoteGitOps adds changes. What one batch of a wave keeps, a later one may remove. It is safe for concurrent use.
func (r *Report) NoteGitOps(changes ...GitOps) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	union := func(a, b []object.Key) []object.Key {
		return slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(a, b)), object.Key.Compare))
	}
	for _, change := range changes {
		at, isKnown := slices.BinarySearchFunc(r.GitOps, change.Tracker, func(known GitOps, name string) int { return strings.Compare(known.Tracker, name) })
		if !isKnown {
			r.GitOps = slices.Insert(r.GitOps, at, GitOps{Tracker: change.Tracker, ToNamespace: change.ToNamespace})
		}
		known := &r.GitOps[at]
		known.Remove = union(known.Remove, change.Remove)
		known.Keep = slices.DeleteFunc(union(known.Keep, change.Keep), func(key object.Key) bool { return slices.Contains(known.Remove, key) })
		known.Resume = slices.Compact(slices.Sorted(slices.Values(slices.Concat(known.Resume, change.Resume))))
	}
}

// gitOpsSection has the commands last, because one parent may start several trackers.
func (r *Report) gitOpsSection(names names) document.Section {
	section := document.Section{Title: "Git", Bare: true}
	list := func(heading string, keys []object.Key) {
		if len(keys) > 0 {
			section.Addf("%s", heading)
		}
		for _, key := range keys {
			section.Nest(names.of(key))
		}
	}
	var commands []string
	for _, change := range r.GitOps {
		list("Before "+change.Tracker+" runs again on the source, take these out of its Git:", change.Remove)
		list("These must stay in the Git of "+change.Tracker+", and the target needs them too:", change.Keep)
		commands = append(commands, change.Resume...)
	}
	if len(r.GitOps) > 0 && r.GitOps[0].ToNamespace != "" {
		section.Addf("In the target's Git, put them into the namespace %s. Otherwise its tool creates a second Cluster.", r.GitOps[0].ToNamespace)
	}
	if len(commands) > 0 {
		section.Addf("When no move is open, and Git has nothing that this or an earlier move took, resume with:")
	}
	for _, command := range slices.Compact(slices.Sorted(slices.Values(commands))) {
		section.Nest("`" + command + "`")
	}
	return section
}

func (f *Fence) section() document.Section {
	if f == nil {
		return document.Section{}
	}
	var states []string
	for i, has := range []*bool{f.Source, f.Target} {
		side := []string{"the source", "the target"}[i]
		if has != nil && *has {
			states = append(states, side+" is fenced")
		} else if has != nil {
			states = append(states, side+" is not fenced")
		}
	}
	return document.Section{Title: "Fence", Bare: true, Lines: []document.Line{{Text: "Fence: " + strings.Join(states, ", and ") + "."}}}
}
