// Package audit checks the target after a move, that nothing is live on both sides, and with -A what the source still holds.
//
// It only gets and lists, needs no record, and exits 5 if it has a finding.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/selection"

	"github.com/capi-pivot/capi-pivot/internal/check/audit"
	"github.com/capi-pivot/capi-pivot/internal/check/breakage"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// Step is the command audit.
var Step = flow.Step{
	Name: "audit", Group: flow.Moves, Summary: "Check that the target is whole, and whether the source can be switched off",
	Examples: []string{"pivot audit -n fleet --to-kubeconfig target.yaml", "pivot audit -A --to-kubeconfig east.yaml --to-kubeconfig west.yaml -o markdown"},
	Shows:    []config.Group{config.Sides, config.Reporting},
	Flags: []string{
		"namespace", "all-namespaces", "cluster", "selector", "to-namespace", "exclude", "abandon-kind", "profile", "allow", "plan", "record-namespace", "source-lost",
		"all", "include", "include-kind",
	},
	Main: []string{"to-namespace", "exclude", "source-lost"}, Follows: "preflight",
	Opens: flow.OpensSource, DryRun: flow.DryRunOwn, OnlyLooks: true, SeveralTargets: true,
	Command: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	options, asked := p.Request.Options, p.Attempt.Selection
	givesVerdict := p.Request.AsksForVerdict() && p.Endpoints.Source != nil
	if !options.HasTarget() && !givesVerdict {
		return fault.Usage("an audit checks the target; name it with --to-kubeconfig, or give -A alone to see what is left on the source")
	}
	targets, err := reachTargets(ctx, p)
	if err != nil {
		return err
	}
	in := audit.Input{Relocation: p.Attempt.Relocation(), Plan: p.Checker.Plan.Approved, MayBeEmpty: asked.Allows(config.AllowEmpty)}
	in.EndsRun = options.Plan == config.RunPlan
	if !givesVerdict && p.Endpoints.Source != nil && !p.Endpoints.Source.Serves(object.Cluster) {
		p.Out.Warn("the source does not serve Cluster API's kinds; check that --kubeconfig names the right cluster")
	}
	users := func() breakage.Candidates { return breakage.Candidates{} }
	if givesVerdict {
		if err := (source.Live{Cluster: p.Endpoints.Source}).RequireNamespace(ctx, ""); err != nil {
			return err
		}
		scope, err := scopeOf(p, p.Endpoints.Source)
		if err != nil {
			return err
		}
		p.Checker.Scanner.Whole, p.Checker.Scanner.Abandoned = true, scope.Abandon
		users = p.Checker.Scanner.Begin(ctx, p.Endpoints.Source, "")
	}
	var readTargets []func() (*audit.Side, error)
	for _, target := range targets {
		readTargets = append(readTargets, kube.Ahead(func() (*audit.Side, error) { return read(ctx, p, target, cmp.Or(asked.ToNamespace, asked.Namespace)) }))
	}
	in.Source, err = read(ctx, p, p.Endpoints.Source, asked.Namespace)
	for _, readTarget := range readTargets {
		side, targetErr := readTarget()
		in.Targets, err = append(in.Targets, side), cmp.Or(err, targetErr)
	}
	if givesVerdict {
		in.Users = new(users())
	}
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	result, warnings, err := audit.Run(ctx, in)
	if err != nil {
		return err
	}
	p.Out.Report.Audit = &result
	p.Out.WarnAll(warnings)
	return conclude(p, result, len(targets))
}

func reachTargets(ctx context.Context, p flow.Parts) ([]*kube.Cluster, error) {
	if !p.Request.Options.HasTarget() {
		return nil, nil
	}
	if err := p.ConnectTarget(ctx); err != nil {
		return nil, err
	}
	targets := []*kube.Cluster{p.Endpoints.Target}
	for _, more := range p.Request.Options.MoreTargets {
		target, err := p.Endpoints.ConnectAnother(ctx, more)
		if err != nil {
			return nil, err
		} else if slices.ContainsFunc(targets, func(known *kube.Cluster) bool { return known.ID == target.ID }) {
			return nil, fault.Usage("the target at %s is given twice; check the kubeconfigs and their contexts", target.Config.Host)
		}
		targets = append(targets, target)
		p.Out.Report.MoreTargets = append(p.Out.Report.MoreTargets, endpoint.Describe(target))
	}
	return targets, p.Checker.RequireTarget()
}

func read(ctx context.Context, p flow.Parts, cluster *kube.Cluster, namespace string) (*audit.Side, error) {
	if cluster == nil {
		return nil, nil
	}
	scope, err := scopeOf(p, cluster)
	if err != nil {
		return nil, err
	}
	if cluster != p.Endpoints.Source {
		scope.Clusters = slices.Clone(scope.Clusters)
		for i, name := range scope.Clusters {
			if from, name, isPath := strings.Cut(name, "/"); isPath {
				scope.Clusters[i] = p.Attempt.Relocation().Key(object.KeyOf(object.Cluster, from, name)).Path()
			}
		}
	}
	return audit.Read(ctx, cluster, namespace, p.Request.Options.RecordNamespace, scope)
}

func scopeOf(p flow.Parts, cluster *kube.Cluster) (selection.Scope, error) {
	// A kind that an option names may be on either side alone.
	kinds := object.Kinds{}
	for _, side := range []*kube.Cluster{p.Endpoints.Source, p.Endpoints.Target, cluster} {
		if side != nil {
			maps.Copy(kinds, side.Kinds)
		}
	}
	return p.Attempt.Scope(kinds)
}

func conclude(p flow.Parts, result report.Audit, targets int) error {
	if len(result.Findings) == 0 {
		where := "the target"
		if targets > 1 {
			where = report.Count(targets, "target")
		}
		p.Out.Sayf("No fault was found in %s on %s.", report.Count(len(result.Clusters), "Cluster"), where)
		return nil
	}
	headline := fmt.Sprintf("the audit has %s", report.Count(len(result.Findings), "finding"))
	if result.Verdict != "" {
		headline += ", so do not switch the source off yet"
	}
	return fault.Fail("%s; the first is about %s", headline, result.Findings[0].Object)
}
