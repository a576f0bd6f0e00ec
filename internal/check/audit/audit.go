// Package audit judges what a move has left behind: whether the target is whole, whether anything is live on both sides,
// and whether the source can be switched off. It needs no record, and uses those that there are.
package audit

import (
	"cmp"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/check/approval"
	"github.com/capi-pivot/capi-pivot/internal/check/breakage"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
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
	RuleStillUsed  = "still-used"
	RuleNotAudited = "not-audited"
)

// Side is what was read of one cluster.
type Side struct {
	*selection.Inspection
	Scope   selection.Scope
	Records []store.Listed
	ID      string
	// HasControllers says that it runs a provider, or has shown that it does.
	HasControllers bool
	// Gaps say what could not be read.
	Gaps []string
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

// Input is all that an audit looks at. Source or Target may be nil.
type Input struct {
	Source, Target *Side
	Relocation     selection.Relocation
	// Users are set for an audit that gives a verdict on the source.
	Users *breakage.Candidates
	// Plan is the approved plan, or nil.
	Plan       *approval.Plan
	MayBeEmpty bool
	// EndsRun says that it checks the move of one run, which is not to blame for what the Clusters had before.
	EndsRun bool
}

type auditor struct {
	Input
	result   report.Audit
	warnings []string
}

// Run judges what was read. It sends no request.
func Run(in Input) (report.Audit, []string) {
	a := &auditor{Input: in, result: report.Audit{Clusters: []string{}, Findings: []fault.Problem{}}}
	if in.Target != nil {
		a.checkTarget()
		a.checkArrivals()
		a.checkRecords(in.Target, kube.Target)
	}
	if in.Source != nil {
		a.checkRecords(in.Source, kube.Source)
	}
	if in.Source != nil && in.Target != nil {
		a.checkBothSides()
	}
	if in.Users != nil {
		a.checkSource()
		a.result.Verdict = report.VerdictYes
		if len(a.result.Findings) > 0 {
			a.result.Verdict = report.VerdictNotYet
		}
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
	return (a.Source != nil && a.Source.Scope.Excludes(key)) || (a.Target != nil && a.Target.Scope.Excludes(key))
}
