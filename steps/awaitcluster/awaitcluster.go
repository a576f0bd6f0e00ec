// Package awaitcluster waits until the Cluster that --to-cluster names is provisioned and its API server answers.
//
// It changes nothing on either side. It can leave the Cluster's kubeconfig in a file, for a step that installs providers.
package awaitcluster

import (
	"context"
	"os"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
)

// Step is the command await-cluster.
var Step = flow.Step{
	Name: "await-cluster", Group: flow.Engines, Summary: "Wait until the new Cluster is provisioned and answers",
	Examples: []string{"pivot await-cluster -n fleet --to-cluster hub --kubeconfig-file hub.yaml"},
	Shows:    []config.Group{config.Selecting, config.Reporting},
	Flags:    []string{"kubeconfig", "kubeconfig-context", "to-cluster", "wait", "kubeconfig-file"},
	Opens:    flow.OpensRecord, DryRun: flow.NoDryRun,
	Wire: func(p flow.Parts) flow.Work {
		return step{p.Request.Options, p.Attempt, p.Endpoints.Source, p.Workload, p.Loader, p.Out}.run
	},
}

type step struct {
	options  *config.Config
	attempt  *attempt.Attempt
	source   *kube.Cluster
	workload *endpoint.Workload
	loader   *journal.Loader
	out      *report.Observer
}

func (s step) run(ctx context.Context) error {
	if s.attempt.Selection.ToCluster == "" {
		return fault.Usage("name the new Cluster with --to-cluster")
	}
	key := s.workload.Cluster()
	moved, err := s.await(ctx, key)
	switch {
	case err != nil:
		return err
	case moved && s.options.KubeconfigFile != "":
		return fault.Refuse(fault.Problem{
			Rule: "moved", Object: key.String(), Cause: "it has been moved already, and its kubeconfig with it", Remedy: "there is nothing left to do here",
		})
	case moved:
		s.out.Sayf("%s has been moved already.", key)
		return nil
	}
	s.out.Sayf("%s is provisioned, and answers.", key)
	if s.options.KubeconfigFile == "" {
		return nil
	}
	kubeconfig, err := s.workload.Kubeconfig(ctx)
	if err != nil {
		return err
	}
	if err := os.WriteFile(s.options.KubeconfigFile, kubeconfig, 0o600); err != nil {
		return fault.Usage("--kubeconfig-file: %w; name a place that can be written", err)
	}
	return nil
}

// await also ends, and reports so, if the Cluster has been moved already.
func (s step) await(ctx context.Context, key object.Key) (moved bool, err error) {
	err = kube.Await(ctx, s.options.Wait, "the new Cluster", func(wait *kube.Waiter) ([]fault.Problem, error) {
		cluster, err := s.source.Get(ctx, key)
		lack := "the source does not have it yet"
		switch {
		case err != nil:
			return nil, err
		case cluster == nil && s.attempt.IsIn(plan.Done):
			moved = true
			return nil, nil
		case s.attempt.IsOpen():
			lack = ""
		case cluster != nil:
			lack = cluster.Unprovisioned()
		}
		if lack == "" {
			if err = s.loader.ConnectTarget(ctx); fault.Code(err) != fault.CodeTemporary {
				return nil, err
			}
			lack = err.Error()
		}
		wait.On(s.source, cluster)
		s.out.Doing("waiting: "+lack, 0)
		return []fault.Problem{{Rule: "unready", Object: key.String(), Cause: lack, Remedy: "look at `clusterctl describe cluster`"}}, nil
	})
	return moved, err
}
