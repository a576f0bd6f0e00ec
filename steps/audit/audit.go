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

	"github.com/capi-pivot/capi-pivot/internal/check/audit"
	"github.com/capi-pivot/capi-pivot/internal/check/breakage"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// Step is the command audit.
var Step = flow.Step{
	Name: "audit", Group: flow.Moves, Summary: "Check that the target is whole, and whether the source can be switched off",
	Examples: []string{"pivot audit -n fleet --to-kubeconfig target.yaml", "pivot audit -A --to-kubeconfig target.yaml -o markdown"},
	Shows:    []config.Group{config.Sides, config.Reporting},
	Flags: []string{
		"namespace", "all-namespaces", "cluster", "selector", "to-namespace", "exclude", "abandon-kind", "profile", "allow", "plan", "record-namespace", "source-lost",
	},
	Opens: flow.OpensSource, DryRun: flow.DryRunOwn, OnlyLooks: true,
	Command: func(p flow.Parts) flow.Work {
		return step{p.Request, p.Attempt, p.Endpoints, p.Workload, p.Checker, p.Out}.run
	},
}

type step struct {
	request  *request.Request
	attempt  *attempt.Attempt
	sides    *endpoint.Endpoints
	workload *endpoint.Workload
	checker  *admit.Checker
	out      *report.Observer
}

func (s step) run(ctx context.Context) error {
	options, asked := s.request.Options, s.attempt.Selection
	givesVerdict := options.AllNamespaces && !options.Narrows() && s.sides.Source != nil && options.Plan != config.RunPlan
	if !options.HasTarget() && !givesVerdict {
		return fault.Usage("an audit checks the target; name it with --to-kubeconfig, or give -A alone to see what is left on the source")
	}
	if err := s.reachTarget(ctx); err != nil {
		return err
	}
	in := audit.Input{Relocation: s.attempt.Relocation(), Plan: s.checker.Plan.Approved, MayBeEmpty: asked.Allows(config.AllowEmpty)}
	in.EndsRun = options.Plan == config.RunPlan
	if !givesVerdict && s.sides.Source != nil && !s.sides.Source.Serves(object.Cluster) {
		s.out.Warn("the source does not serve Cluster API's kinds; check that --kubeconfig names the right cluster")
	}
	users := func() breakage.Candidates { return breakage.Candidates{} }
	if givesVerdict {
		if err := (source.Live{Cluster: s.sides.Source}).RequireNamespace(ctx, ""); err != nil {
			return err
		}
		users = s.checker.Scanner.Begin(ctx, s.sides.Source, "")
	}
	target := kube.Ahead(func() (*audit.Side, error) {
		return s.read(ctx, s.sides.Target, cmp.Or(asked.ToNamespace, asked.Namespace))
	})
	var sourceErr, targetErr error
	in.Source, sourceErr = s.read(ctx, s.sides.Source, asked.Namespace)
	in.Target, targetErr = target()
	if givesVerdict {
		in.Users = new(users())
	}
	if err := cmp.Or(sourceErr, targetErr, ctx.Err()); err != nil {
		return err
	}
	result, warnings := audit.Run(in)
	s.out.Report.Audit = &result
	s.out.WarnAll(warnings)
	return s.conclude(result)
}

func (s step) reachTarget(ctx context.Context) error {
	if !s.request.Options.HasTarget() {
		s.out.Warn("no target was given, so nothing shows that the Clusters have arrived whole")
		return nil
	}
	kubeconfig, err := s.workload.TargetConfig(ctx)
	if err == nil {
		err = s.sides.ConnectTarget(ctx, kubeconfig)
	}
	if err != nil {
		return err
	}
	return s.checker.RequireTarget()
}

func (s step) read(ctx context.Context, cluster *kube.Cluster, namespace string) (*audit.Side, error) {
	if cluster == nil {
		return nil, nil
	}
	// A kind that an option names may be on either side alone.
	kinds := object.Kinds{}
	for _, side := range []*kube.Cluster{s.sides.Source, s.sides.Target} {
		if side != nil {
			maps.Copy(kinds, side.Kinds)
		}
	}
	scope, err := s.attempt.Scope(kinds)
	if err != nil {
		return nil, err
	}
	if cluster == s.sides.Target {
		scope.Clusters = slices.Clone(scope.Clusters)
		for i, name := range scope.Clusters {
			if from, name, isPath := strings.Cut(name, "/"); isPath {
				scope.Clusters[i] = s.attempt.Relocation().Key(object.KeyOf(object.Cluster, from, name)).Path()
			}
		}
	}
	return audit.Read(ctx, cluster, namespace, s.request.Options.RecordNamespace, scope)
}

func (s step) conclude(result report.Audit) error {
	if len(result.Findings) == 0 {
		if s.sides.Target == nil {
			s.out.Sayf("Nothing on the source is in the way.")
		} else {
			s.out.Sayf("No fault was found in %s on the target.", report.Count(len(result.Clusters), "Cluster"))
		}
		return nil
	}
	headline := fmt.Sprintf("the audit has %s", report.Count(len(result.Findings), "finding"))
	if result.Verdict != "" {
		headline += ", so do not switch the source off yet"
	}
	return fault.Fail("%s; the first is about %s", headline, result.Findings[0].Object)
}
