// Package rules holds the reasons to refuse a move, one in each file, and the table that says when each runs.
//
// A rule is given an Input and returns its problems and warnings. One that has to ask a server is a method of Servers.
// All rules of a stage run, so that one report has all their findings.
package rules

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/check/providers"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/fence"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// Stage says what a rule needs, and so when it runs.
type Stage int

// The stages.
const (
	// OfSource rules need no target. They run in preflight, and again on every later snapshot before the commit.
	OfSource Stage = iota
	// OfBothSides rules need a paired snapshot and next to no request. They run as often.
	OfBothSides
	// OfServers rules ask a server about itself. They run in preflight.
	OfServers
	// OfEachObject rules ask the target about each object. They run in preflight, and again once the pause has fixed the objects.
	OfEachObject
)

// The names of the rules that a command also runs by themselves.
const (
	Selected   = "selected"
	Held       = "held"
	Unheld     = "unheld-field"
	Kind       = "kind"
	Permission = "permission"
	Provider   = providers.Rule
	Quota      = "quota"
)

// Rule is one reason to refuse.
type Rule struct {
	Name  string
	Stage Stage
	Check func(context.Context, Input) (Result, error)
}

// Servers are what the rules that ask something have to ask.
type Servers struct {
	Originals source.Source
	// Endpoints has no Source in a restore.
	Endpoints       *endpoint.Endpoints
	RecordNamespace string
	// Held returns the problem of a Cluster that another move holds, and Uncleared that of a target with an earlier attempt's copies.
	Held      func(ctx context.Context, cluster object.Key, holder string) fault.Problem
	Uncleared func() []fault.Problem
	// Strays returns, by Cluster, the members that its copy has and the move did not bring.
	Strays        func(ctx context.Context, copies map[object.Key]*object.Object) (map[object.Key][]object.Key, error)
	TargetDryRuns *TargetDryRuns
	SourceDryRuns *SourceDryRuns
	Fences        *fence.Finder
	Kubectl       func(onSource bool, words ...string) string
	Out           *report.Observer
}

// Table returns every rule, in the order in which their problems are reported.
func Table(s Servers) Rules {
	return Rules{
		{Selected, OfSource, pure(selected)},
		{"include-kind", OfSource, pure(idleKinds)},
		{Held, OfSource, s.heldByOtherMove},
		{"gitops", OfSource, s.gitOps},
		{"outside-owners", OfSource, pure(outsideOwners)},
		{"to-namespace", OfSource, pure(relocation)},
		{config.AllowOtherNamespace, OfSource, pure(otherNamespace)},
		{config.AllowUnready, OfSource, pure(takenUnready)},
		{"foreign-finalizer", OfSource, pure(foreignFinalizers)},
		{"field-manager-limit", OfSource, pure(fieldManagerLimit)},
		{"clusterctl-owner", OfSource, pure(clusterctlOwner)},
		{Unheld, OfSource, pure(unheldFields)},
		{Kind, OfBothSides, pure(servedKinds)},
		{LostField, OfBothSides, pure(lostFields)},
		{"name-taken", OfBothSides, pure(nameTaken)},
		{"incomplete", OfBothSides, s.incomplete},
		{"pruned", OfBothSides, s.pruned},
		{"locked-out", OfBothSides, s.lockedOut},
		{plan.Stray, OfBothSides, s.strays},
		{"fenced", OfServers, s.fenced},
		{"short-credential", OfServers, s.shortCredential},
		{"namespace", OfServers, s.namespaces},
		{"uncleared", OfServers, pure(func(Input) Result { return Result{Problems: s.Uncleared()} })},
		{Permission, OfServers, s.permissions},
		{Provider, OfServers, s.providers},
		{Quota, OfServers, s.quotas},
		{"role", OfServers, s.roles},
		{"extension-hook", OfServers, s.hooks},
		{"denied-delete", OfServers, s.SourceDryRuns.check},
		{"class", OfEachObject, s.classes},
		{"extension", OfEachObject, s.extensions},
		{"rejected", OfEachObject, s.TargetDryRuns.check},
	}
}

// Input is the move that a rule judges.
type Input struct {
	// Snapshot is paired for all but the rules OfSource. It is nil only for the rule on permissions, after a denied read.
	*snapshot.Snapshot
	Selection record.Selection
	Mover     object.Mover
	// Open says that the move has a record, and ListedKinds are then the kinds in it. InWave says that it is a batch.
	Open, InWave bool
	// Staged says that an open move has paused nothing yet.
	Staged bool
	// Finished says that an earlier move has taken the selected Clusters, and this one only brings what --include or --with-namespace ask for.
	Finished                 bool
	ListedKinds              sets.Set[schema.GroupKind]
	SourceKinds, TargetKinds object.Kinds
}

func (in Input) relocation() selection.Relocation { return attempt.RelocationOf(in.Selection) }

// Result is what rules have found.
type Result struct {
	Problems []fault.Problem
	Warnings []string
	// Accepted has the units for which --allow has turned a problem into a warning, by risk.
	Accepted plan.Risks
}

func (r *Result) refuse(problems ...fault.Problem) { r.Problems = append(r.Problems, problems...) }

func (r *Result) warnf(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// refuseUnless notes a problem, or if it is accepted, a warning.
func (r *Result) refuseUnless(accepted bool, problem fault.Problem) {
	if accepted {
		r.warnf("%s: %s", problem.Object, problem.Cause)
	} else {
		r.refuse(problem)
	}
}

// unitOf returns the Cluster that an object belongs to, or else the object.
func (in Input) unitOf(key object.Key) object.Key {
	if key.Is(object.Cluster) || in.Plan.Items[key] == nil {
		return key
	}
	return cmp.Or(in.Plan.Items[key].Cluster, key)
}

// allow words the option that accepts a risk for an object's unit.
func (in Input) allow(risk string, key object.Key) string {
	return "--allow " + string(plan.Allow(risk, in.unitOf(key)))
}

// accepts reports whether --allow covers a risk for an object, and notes that.
func (r *Result) accepts(in Input, risk string, key object.Key) bool {
	isAccepted := in.Selection.Allows(risk, key, in.unitOf(key))
	if isAccepted {
		r.Add(Result{Accepted: plan.Risks{risk: sets.New(in.unitOf(key))}})
	}
	return isAccepted
}

// risk notes a problem of an object whose rule is a risk. Its remedy has to end where the option that accepts it can follow.
func (r *Result) risk(in Input, key object.Key, problem fault.Problem) {
	problem.Object, problem.Remedy = key.String(), problem.Remedy+" "+in.allow(problem.Rule, key)
	r.refuseUnless(r.accepts(in, problem.Rule, key), problem)
}

// doubt notes a sign that a Cluster may be worse off after the move: as a warning with --strict=false.
func (r *Result) doubt(in Input, problem fault.Problem) {
	r.refuseUnless(!in.Selection.Strict, problem)
}

// Add takes in another result.
func (r *Result) Add(other Result) {
	r.Problems, r.Warnings = append(r.Problems, other.Problems...), append(r.Warnings, other.Warnings...)
	for risk, units := range other.Accepted {
		if r.Accepted == nil {
			r.Accepted = plan.Risks{}
		}
		for unit := range units {
			r.Accepted.Add(risk, unit)
		}
	}
}

// pure makes a rule of a function that asks no server.
func pure(check func(Input) Result) func(context.Context, Input) (Result, error) {
	return func(_ context.Context, in Input) (Result, error) { return check(in), nil }
}

// Rules are some rows of the Table.
type Rules []Rule

// In returns the rules of these stages.
func (rules Rules) In(stages ...Stage) Rules {
	return slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool { return !slices.Contains(stages, rule.Stage) })
}

// Named returns the rules of these names.
func (rules Rules) Named(names ...string) Rules {
	return slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool { return !slices.Contains(names, rule.Name) })
}

// grace is how long the other rules go on once a provider is known to be missing or down. A dry run would wait minutes for its webhook.
const grace = 5 * time.Second

// Run runs the rules side by side, since several wait for a server. With an error it returns only the warnings.
func (rules Rules) Run(ctx context.Context, in Input) (Result, error) {
	results, errs := make([]Result, len(rules)), make([]error, len(rules))
	asking, stop := context.WithCancel(ctx)
	defer stop()
	var running sync.WaitGroup
	var lacksProvider atomic.Bool
	for i, rule := range rules {
		running.Go(func() {
			if results[i], errs[i] = rule.Check(asking, in); rule.Name == Provider && len(results[i].Problems) > 0 {
				lacksProvider.Store(true)
				time.AfterFunc(grace, stop)
			}
		})
	}
	running.Wait()
	var all Result
	for _, result := range results {
		all.Add(result)
	}
	if err := cmp.Or(errs...); err != nil && (!lacksProvider.Load() || ctx.Err() != nil) {
		return Result{Warnings: all.Warnings}, err
	}
	return all, nil
}
