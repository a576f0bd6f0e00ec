// Package audit judges what a move has left behind: whether the target is whole, whether anything is live on both sides,
// and whether the source can be switched off. It needs no record, and uses those that there are.
package audit

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/check/approval"
	"github.com/capi-pivot/capi-pivot/internal/check/breakage"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
	"github.com/capi-pivot/capi-pivot/internal/side/survey"
)

// The codes of findings.
const (
	RuleEssential  = "essential"
	RuleDangling   = "dangling"
	RuleOwner      = "missing-owner"
	RuleTrace      = "trace"
	RuleOpen       = "open-move"
	RuleUnrest     = "unrest"
	RuleMissing    = "missing-cluster"
	RuleBothSides  = "both-sides"
	RuleLeftover   = "leftover"
	RuleNamesake   = "namesake"
	RuleStillUsed  = "still-used"
	RuleNotAudited = "not-audited"
)

// Side is what was read of one cluster.
type Side struct {
	*selection.Inspection
	Scope      selection.Scope
	Records    []store.Listed
	ID, Server string
	Providers  []archive.Provider
	// Gaps say what could not be read.
	Gaps []string

	// hasWebhooks says that it shows no provider, and has one's webhook for Clusters.
	hasWebhooks bool
	// unread are the objects that a comparison has asked for, and survey reads them.
	unread  sets.Set[object.Key]
	survey  *survey.Survey
	cluster *kube.Cluster
	// ways are the changes of namespace that lead to it.
	ways     []selection.Relocation
	departed map[object.Key]record.Departure
	// homes are those that the Clusters of each namespace have taken.
	homes map[string][]selection.Relocation
}

// whole returns an object with its body, or nil if there is none. One that has still to be read is nil for this round.
func (s *Side) whole(key object.Key) *object.Object {
	o, kind := s.find(key), s.References.Kinds[key.GroupKind()]
	isListed := kind.Custom || (kind.Namespaced && cmp.Or(s.References.Namespace, key.Namespace) == key.Namespace)
	switch {
	case o != nil && o.Body != nil:
		return o
	case o != nil || (!isListed && !s.References.Absent.Has(key)):
		s.unread.Insert(key)
	}
	return nil
}

// hasControllers reports whether it has a provider, or has shown that one runs.
func (s *Side) hasControllers() bool {
	wasControlled := func(listed store.Listed) bool {
		return listed.Err == nil && slices.ContainsFunc(object.SortedKeys(listed.Entries), func(key object.Key) bool {
			return key.Is(object.Cluster) && listed.Entries[key].Controlled
		})
	}
	return s != nil && (len(s.Providers) > 0 || slices.ContainsFunc(s.Clusters, pausing.Controlled) || slices.ContainsFunc(s.Records, wasControlled))
}

// withExcluded returns the picked Clusters and those that --exclude names. To keep one out of a move is not to give it up.
func (s *Side) withExcluded() []*object.Object {
	clusters := slices.Clone(s.Clusters)
	for key, o := range s.References.Objects {
		if key.Is(object.Cluster) && s.Scope.Excludes(key) && !slices.Contains(clusters, o) {
			clusters = append(clusters, o)
		}
	}
	return clusters
}

func (s *Side) find(key object.Key) *object.Object {
	if s == nil {
		return nil
	}
	return s.References.Objects[key]
}

// Input is all that an audit looks at. It may lack the source, or have no target.
type Input struct {
	Source     *Side
	Targets    []*Side
	Relocation selection.Relocation
	// Users are set for an audit that gives a verdict on the source.
	Users *breakage.Candidates
	// Plan is the approved plan, or nil.
	Plan       *approval.Plan
	MayBeEmpty bool
	// EndsRun says that it checks the move of one run, which is not to blame for what the Clusters had before.
	EndsRun bool
}

func (in Input) sides() []*Side {
	return slices.DeleteFunc(append([]*Side{in.Source}, in.Targets...), func(side *Side) bool { return side == nil })
}

type auditor struct {
	Input
	// Target is the one that is being checked.
	Target *Side
	// expectsControllers says that it or the source shows one.
	expectsControllers bool
	// missing are the Clusters that have been named as that.
	missing  sets.Set[object.Key]
	result   report.Audit
	warnings []string
}

// Run judges what was read. It reads the bodies that a comparison asks for, and judges again.
func Run(ctx context.Context, in Input) (report.Audit, []string, error) {
	if in.Users != nil {
		if err := kube.Each(ctx, len(in.sides()), in.sides(), func(ctx context.Context, side *Side) error { return side.readClusterRoleBindings(ctx) }); err != nil {
			return report.Audit{}, nil, err
		}
	}
	for {
		result, warnings := judge(in)
		unread := slices.DeleteFunc(in.sides(), func(side *Side) bool { return len(side.unread) == 0 })
		if len(unread) == 0 {
			return result, warnings, nil
		}
		if err := kube.Each(ctx, len(unread), unread, func(ctx context.Context, side *Side) error {
			defer clear(side.unread)
			return side.survey.Read(ctx, side.unread.UnsortedList())
		}); err != nil {
			return result, nil, fault.RefuseDenial(err)
		}
	}
}

func judge(in Input) (report.Audit, []string) {
	a := &auditor{Input: in, missing: sets.New[object.Key](), result: report.Audit{Clusters: []string{}, Findings: []fault.Problem{}}}
	for _, target := range in.Targets {
		a.Target, a.expectsControllers = target, target.hasControllers() || in.Source.hasControllers()
		a.checkTarget()
		a.checkProviders()
		a.checkArrivals()
		a.checkRecords(target, kube.Target)
		if in.Source != nil {
			a.checkBothSides()
		}
	}
	a.Target = nil
	if len(in.Targets) > 0 {
		a.checkDepartures()
		a.checkSelected()
	}
	if in.Source != nil {
		a.checkRecords(in.Source, kube.Source)
	}
	if in.Users != nil {
		a.checkSource()
		a.result.Verdict = report.VerdictYes
		if len(a.result.Findings) > 0 {
			a.result.Verdict = report.VerdictNotYet
		}
	} else if in.Source != nil && !in.EndsRun {
		a.warnOfSource()
	}
	slices.SortStableFunc(a.result.Findings, func(x, y fault.Problem) int {
		return cmp.Or(cmp.Compare(x.Rule, y.Rule), cmp.Compare(x.Object, y.Object))
	})
	a.result.Findings = slices.Compact(a.result.Findings)
	return a.result, a.warnings
}

// found notes a finding, unless --exclude has accepted the object as it is.
func (a *auditor) found(rule string, key object.Key, cause, remedy string) {
	if !a.excludes(key) {
		a.note(rule, key.String(), cause, remedy)
	}
}

// inherited is found, for a state that a move keeps as it is.
func (a *auditor) inherited(rule string, key object.Key, cause, remedy string) {
	if a.EndsRun {
		a.warnings = append(a.warnings, key.String()+": "+cause)
	} else {
		a.found(rule, key, cause, remedy)
	}
}

func (a *auditor) note(rule, subject, cause, remedy string) {
	a.result.Findings = append(a.result.Findings, fault.Problem{Rule: rule, Object: subject, Cause: cause, Remedy: remedy})
}

func (a *auditor) excludes(key object.Key) bool {
	return slices.ContainsFunc(a.sides(), func(side *Side) bool { return side.Scope.Excludes(key) })
}
