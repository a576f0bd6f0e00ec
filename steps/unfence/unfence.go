// Package unfence lets a fenced source create a Cluster again that has been moved away.
package unfence

import (
	"context"
	"fmt"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/fence"
)

// Step is the command unfence.
var Step = flow.Step{
	Name: "unfence", Group: flow.Moves, Summary: "Let the source create a Cluster again that has been moved away",
	Examples: []string{"pivot unfence -n fleet --cluster edge-1", "pivot unfence -n fleet --dry-run"},
	Flags:    []string{"kubeconfig", "kubeconfig-context", "namespace", "all-namespaces", "cluster", "all", "name", "dry-run", "output", "record-namespace"},
	Main:     []string{"all", "name"},
	Opens:    flow.OpensSource, DryRun: flow.DryRunOwn,
	Command: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	options := p.Request.Options
	if options.Selector != "" {
		return fault.Usage("--selector: the source has no labels of a Cluster that has left; name it with --cluster")
	} else if options.RequireSelection && len(options.Cluster) == 0 && options.Name == "" && !options.All {
		return fault.Usage("nothing is selected; give cluster or name, or all=true to unfence the whole namespace")
	}
	found, err := p.Fences.Finder.On(ctx, p.Endpoints.Source)
	if err != nil {
		return err
	} else if found.Namespace == "" {
		p.Out.Sayf("The source is not fenced, so there is nothing to lift.")
		return nil
	}
	all, err := found.List(ctx, p.Endpoints.Source)
	if err != nil {
		return fault.RefuseDenial(err)
	}
	var clusters []object.Key
	lines := ""
	for _, moved := range all {
		if isSelected(p, moved) {
			clusters = append(clusters, moved.Cluster)
			lines += fmt.Sprintf("\n  %s, which move %s took to %s", moved.Cluster, moved.Move, moved.Server)
		}
	}
	switch count := report.Count(len(clusters), "Cluster"); {
	case len(clusters) == 0:
		p.Out.Sayf("No selected Cluster is fenced off. `--all-namespaces --dry-run` lists those that are.")
	case options.DryRun:
		p.Out.Report.DryRun = true
		p.Out.Sayf("%s would be unfenced. Nothing was changed.%s", count, lines)
	default:
		p.Out.Sayf("%s can be created on the source again:%s", count, lines)
		return fault.RefuseDenial(found.Remove(ctx, p.Endpoints.Source, clusters))
	}
	return nil
}

// isSelected lets a move's name alone stand for its Clusters, in any namespace. A wave's name stands for its batches too.
func isSelected(p flow.Parts, moved fence.Moved) bool {
	options, asked := p.Request.Options, p.Request.Asked()
	if options.Name != "" && moved.Move != options.Name && !request.IsBatchOf(options.Name, moved.Move) {
		return false
	}
	isInNamespace := asked.Namespace == "" || asked.Namespace == moved.Cluster.Namespace || (options.Name != "" && options.Namespace == "")
	return isInNamespace && (len(asked.Clusters) == 0 || slices.Contains(asked.Clusters, moved.Cluster.Name) || slices.Contains(asked.Clusters, moved.Cluster.Path()))
}
