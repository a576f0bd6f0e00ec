package approval

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

var (
	named = regexp.MustCompile(`\b(?:[A-Z]\w* )?[a-z0-9][a-z0-9-]*/[a-z0-9](?:[a-z0-9.:-]*[a-z0-9])?`)
	// listed and counted are the parts of a warning that depend on which Clusters share a batch.
	listed  = regexp.MustCompile(`•(?:(?:,| and|, and) (?:•|\d+ (?:more|others?)))*`)
	counted = regexp.MustCompile(`\b\d+ ([A-Za-z]+?)s?\b`)
)

// gist is a warning as what it says, and the objects that it says it of.
type gist struct {
	text     string
	subjects []string
}

// gists names a Cluster's own object by its kind and its Cluster, so that its replacement reads the same.
func gists(warnings []string, objects []Object) []gist {
	standIns := map[string]string{}
	for _, one := range objects {
		if one.Sums == nil && !one.Cluster.IsZero() {
			standIns[one.String()] = one.Kind + " of " + one.Cluster.Path()
		}
	}
	all := make([]gist, len(warnings))
	for i, warning := range warnings {
		text := named.ReplaceAllStringFunc(warning, func(subject string) string {
			if standIn, is := standIns[subject]; is {
				subject = standIn
			}
			all[i].subjects = append(all[i].subjects, subject)
			return "•"
		})
		all[i].text = counted.ReplaceAllString(listed.ReplaceAllString(text, "•"), "some $1")
	}
	return all
}

// NewWarnings names the warnings that the plan does not have. One that has gone is no difference.
func (p *Plan) NewWarnings(warnings []string, current []Object) (differences []fault.Problem) {
	approved := map[string]sets.Set[string]{}
	for _, one := range gists(p.Warnings, p.Objects) {
		approved[one.text] = approved[one.text].Union(sets.New(one.subjects...))
	}
	for i, one := range gists(warnings, slices.Concat(p.Objects, current)) {
		if subjects, known := approved[one.text]; !known || !subjects.HasAll(one.subjects...) {
			differences = append(differences, difference("", "this warning is not in the plan: "+warnings[i]))
		}
	}
	return differences
}
