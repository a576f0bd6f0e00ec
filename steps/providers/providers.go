// Package providers prints how to give a target the providers that a source or a backup has. It only reads.
package providers

import (
	"context"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/check/providers"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// Step is the command providers.
var Step = flow.Step{
	Name: "providers", Group: flow.Moves, Summary: "Print the providers that a target needs, as a clusterctl command or for the Operator",
	Examples: []string{"pivot providers --to-kubeconfig target.yaml", "pivot providers -o yaml", "pivot providers --from-file fleet.tar.gz"},
	Shows:    []config.Group{config.Sides, config.ReadingBackups}, Flags: []string{"output", "namespace", "all-namespaces"},
	Main:  []string{"from-file", "identity"},
	Opens: flow.OpensSource, DryRun: flow.DryRunOwn, OnlyLooks: true, OnRestore: true, Output: config.OutputYAML,
	Command: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	options := p.Request.Options
	ours, err := read(ctx, p.Source, p.Endpoints.Source, nil)
	if err != nil {
		return err
	} else if len(ours.Providers) == 0 {
		return fault.Refuse(fault.Problem{
			Rule: providers.Rule, Object: p.Source.Side().Server,
			Cause:  "it shows no provider: none in clusterctl's inventory or the Operator's objects, and no Deployment with the label " + clusterv1.ProviderNameLabel,
			Remedy: "check --kubeconfig or the backup, or install the providers as you did there",
		})
	}
	var target *providers.Side
	var theirs providers.Side
	if options.HasTarget() {
		if err := p.ConnectTarget(ctx); err != nil {
			return err
		}
		if theirs, err = read(ctx, source.Live{Cluster: p.Endpoints.Target}, p.Endpoints.Target, ours.Providers); err != nil {
			return err
		}
		target = &theirs
	}
	p.Out.Report.Installation = &report.Installation{
		Providers: providers.Describe(ours, target), Manifests: providers.Manifests(ours.Providers),
		Script: providers.Script(ours.Providers, theirs.Providers, p.Adviser.TargetKubeconfig()),
	}
	p.Out.Sayf("The source has %s.", report.Count(len(ours.Providers), "provider"))
	return nil
}

// read also looks for the Secrets of the other side's providers, which this side's may have and not use. cluster is nil for a backup.
func read(ctx context.Context, from source.Source, cluster *kube.Cluster, others []archive.Provider) (side providers.Side, err error) {
	if side.Providers, err = from.Providers(ctx); err == nil && cluster != nil {
		side.Secrets, err = cluster.GetAll(ctx, providers.SecretsOf(slices.Concat(side.Providers, others)...))
	}
	return side, fault.RefuseDenial(err)
}
