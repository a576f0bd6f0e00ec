// Package unfence lets a fenced source create a Cluster again that has been moved away.
package unfence

import (
	"context"
	"fmt"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/fence"
)

// Step is the command unfence.
var Step = flow.Step{
	Name: "unfence", Group: flow.Moves, Summary: "Let the source create a Cluster again that has been moved away",
	Examples: []string{"pivot unfence -n fleet --cluster edge-1", "pivot unfence -n fleet --dry-run"},
	Flags:    []string{"kubeconfig", "kubeconfig-context", "namespace", "all-namespaces", "cluster", "all", "name", "dry-run", "output"},
	Opens:    flow.OpensSource, DryRun: flow.DryRunOwn,
	Command: func(p flow.Parts) flow.Work { return step{p.Request, p.Endpoints.Source, p.Fences.Finder, p.Out}.run },
}

type step struct {
	request *request.Request
	source  *kube.Cluster
	finder  *fence.Finder
	out     *report.Observer
}

func (s step) run(ctx context.Context) error {
	options := s.request.Options
	if options.Selector != "" {
		return fault.Usage("--selector: the source has no labels of a Cluster that has left; name it with --cluster")
	} else if options.RequireSelection && len(options.Cluster) == 0 && options.Name == "" && !options.All {
		return fault.Usage("nothing is selected; give cluster or name, or all=true to unfence the whole namespace")
	}
	found, err := s.finder.On(ctx, s.source)
	if err != nil {
		return err
	} else if found.Namespace == "" {
		s.out.Sayf("The source is not fenced, so there is nothing to lift.")
		return nil
	}
	all, err := found.List(ctx, s.source)
	if err != nil {
		return fault.RefuseDenial(err)
	}
	var clusters []object.Key
	lines := ""
	for _, moved := range all {
		if s.isSelected(moved) {
			clusters = append(clusters, moved.Cluster)
			lines += fmt.Sprintf("\n  %s, which move %s took to %s", moved.Cluster, moved.Move, moved.Server)
		}
	}
	switch count := report.Count(len(clusters), "Cluster"); {
	case len(clusters) == 0:
		s.out.Sayf("No selected Cluster is fenced off. `--all-namespaces --dry-run` lists those that are.")
	case options.DryRun:
		s.out.Report.DryRun = true
		s.out.Sayf("%s would be unfenced. Nothing was changed.%s", count, lines)
	default:
		s.out.Sayf("%s can be created on the source again:%s", count, lines)
		return fault.RefuseDenial(found.Remove(ctx, s.source, clusters))
	}
	return nil
}

// isSelected lets a move's name alone stand for its Clusters, in any namespace. A wave's name stands for its batches too.
func (s step) isSelected(moved fence.Moved) bool {
	options, asked := s.request.Options, s.request.Asked()
	if options.Name != "" && moved.Move != options.Name && !request.IsBatchOf(options.Name, moved.Move) {
		return false
	}
	isInNamespace := asked.Namespace == "" || asked.Namespace == moved.Cluster.Namespace || (options.Name != "" && options.Namespace == "")
	return isInNamespace && (len(asked.Clusters) == 0 || slices.Contains(asked.Clusters, moved.Cluster.Name) || slices.Contains(asked.Clusters, moved.Cluster.Path()))
}
