package record

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// Selection is the options that later steps must share with the first.
type Selection struct {
	// Namespace is "" for all namespaces.
	Namespace    string   `json:"namespace,omitempty"`
	Clusters     []string `json:"clusters,omitempty"`
	Selector     string   `json:"selector,omitempty"`
	ToNamespace  string   `json:"toNamespace,omitempty"`
	ToCluster    string   `json:"toCluster,omitempty"`
	KeepStatus   []string `json:"keepStatus,omitempty"`
	Include      []string `json:"includeKinds,omitempty"`
	Abandon      []string `json:"abandonKinds,omitempty"`
	Exclude      []string `json:"exclude,omitempty"`
	Allow        []string `json:"allow,omitempty"`
	DropManagers []string `json:"dropManagers,omitempty"`
	ClassMap     []string `json:"classMap,omitempty"`
	Conversion   string   `json:"conversion,omitempty"`
	IgnoreFields []string `json:"ignoreFields,omitempty"`
	// IncludeObjects are the values of --include, and Profiles the user's own.
	IncludeObjects []string    `json:"include,omitempty"`
	Profiles       profile.Set `json:"profiles,omitempty"`
	Strict         bool        `json:"strict,omitempty"`
	SuspendGitOps  bool        `json:"suspendGitOps,omitempty"`
	WithNamespace  bool        `json:"withNamespace,omitempty"`
	Spares

	// Covered has, for each risk that Allow has without an object, the units that it was found for when it was given.
	Covered map[string][]object.Key `json:"covered,omitempty"`
	// Backup is the one that an approved plan has promised, so that it is written whichever command commits.
	Backup Backup `json:"backup,omitzero"`
}

// Backup is the values of --backup, --recipient and --keep.
type Backup struct {
	Place      string   `json:"place"`
	Recipients []string `json:"recipients,omitempty"`
	Keep       int      `json:"keep,omitempty"`
}

// Spares says which of the cluster-scoped roots that no selected Cluster needs are left out, because they would refuse the move.
type Spares struct {
	LeftOut    []object.Key `json:"leftOut,omitempty"`
	OnlyNeeded bool         `json:"onlyNeeded,omitempty"`
}

// Allows reports whether the user has accepted a risk for any of these: an object, and its unit. A risk of the whole move needs none.
func (s Selection) Allows(risk string, subjects ...object.Key) bool {
	covered, isNarrowed := s.Covered[risk]
	return slices.ContainsFunc(s.Allow, func(value string) bool {
		switch allowance := plan.Allowance(value); {
		case allowance.Risk() != risk:
			return false
		case !allowance.IsBare():
			return slices.ContainsFunc(subjects, allowance.Names)
		}
		return !isNarrowed || slices.ContainsFunc(subjects, func(subject object.Key) bool { return slices.Contains(covered, subject) })
	})
}

// Narrow keeps a risk that was accepted without an object to these units from now on, unless it has been narrowed before.
func (s *Selection) Narrow(risk string, units []object.Key) {
	if _, isNarrowed := s.Covered[risk]; isNarrowed || !slices.Contains(s.Allow, risk) {
		return
	}
	covered := map[string][]object.Key{risk: object.SortedKeys(sets.New(units...))}
	maps.Copy(covered, s.Covered) // Batches share their wave's map.
	s.Covered = covered
}

// SameMove reports whether two selections take the same Clusters to the same place.
func (s Selection) SameMove(other Selection) bool {
	return s.Namespace == other.Namespace && s.Selector == other.Selector && s.ToNamespace == other.ToNamespace && slices.Equal(s.Clusters, other.Clusters)
}
