// Package awaitcluster waits until the Cluster that --to-cluster names is provisioned and its API server answers.
//
// It changes nothing on either side. It can leave the Cluster's kubeconfig in a file, for a step that installs providers.
package awaitcluster

import (
	"context"
	"os"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// Step is the command await-cluster.
var Step = flow.Step{
	Name: "await-cluster", Group: flow.Engines, Summary: "Wait until the new Cluster is provisioned and answers",
	Examples: []string{"pivot await-cluster -n fleet --to-cluster hub --kubeconfig-file hub.yaml"},
	Shows:    []config.Group{config.Selecting, config.Reporting},
	Flags:    []string{"kubeconfig", "kubeconfig-context", "to-cluster", "wait", "kubeconfig-file"},
	Main:     []string{"to-cluster"}, Follows: "preflight",
	Opens: flow.OpensRecord, DryRun: flow.NoDryRun,
	Wire: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	options := p.Request.Options
	if p.Attempt.Selection.ToCluster == "" {
		return fault.Usage("name the new Cluster with --to-cluster")
	}
	key := p.Workload.Cluster()
	moved, err := await(ctx, p, key)
	switch {
	case err != nil:
		return err
	case moved && options.KubeconfigFile != "":
		return fault.Refuse(fault.Problem{
			Rule: "moved", Object: key.String(), Cause: "it has been moved already, and its kubeconfig with it", Remedy: "there is nothing left to do here",
		})
	case moved:
		p.Out.Sayf("%s has been moved already.", key)
		return nil
	}
	p.Out.Sayf("%s is provisioned, and answers.", key)
	if options.KubeconfigFile == "" {
		return nil
	}
	kubeconfig, err := p.Workload.Kubeconfig(ctx)
	if err != nil {
		return err
	}
	if err := os.WriteFile(options.KubeconfigFile, kubeconfig, 0o600); err != nil {
		return fault.Usage("--kubeconfig-file: %w; name a place that can be written", err)
	}
	return nil
}

// await also ends, and reports so, if the Cluster has been moved already.
func await(ctx context.Context, p flow.Parts, key object.Key) (moved bool, err error) {
	err = kube.Await(ctx, p.Request.Options.Wait, "the new Cluster", func(wait *kube.Waiter) ([]fault.Problem, error) {
		cluster, err := p.Endpoints.Source.Get(ctx, key)
		lack := "the source does not have it yet"
		switch {
		case err != nil:
			return nil, err
		case cluster == nil && p.Attempt.IsIn(plan.Done):
			moved = true
			return nil, nil
		case p.Attempt.IsOpen():
			lack = ""
		case cluster != nil:
			lack = cluster.Unprovisioned()
		}
		if lack == "" {
			if err = p.Loader.ConnectTarget(ctx); fault.Code(err) != fault.CodeTemporary {
				return nil, err
			}
			lack = err.Error()
		}
		wait.On(p.Endpoints.Source, cluster)
		p.Out.Doing("waiting: "+lack, 0)
		return []fault.Problem{{Rule: "unready", Object: key.String(), Cause: lack, Remedy: "look at `clusterctl describe cluster`"}}, nil
	})
	return moved, err
}
