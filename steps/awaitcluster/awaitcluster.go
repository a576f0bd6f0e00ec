// Package awaitcluster waits until the Cluster that --to-cluster names is provisioned and its API server answers.
//
// It changes nothing on either side. It can leave the Cluster's kubeconfig in a file, for a step that installs providers.
package awaitcluster

import (
	"context"
	"os"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
)

// Run waits for the Cluster.
func Run(ctx context.Context, m *move.Move) error {
	if m.Selection.ToCluster == "" {
		return fault.Usage("name the new Cluster with --to-cluster")
	}
	key := m.WorkloadCluster()
	gone := false
	err := kube.Await(ctx, m.Config.Wait, "the new Cluster", func() ([]fault.Problem, error) {
		cluster, err := m.Source.Get(ctx, key)
		lack := "the source does not have it yet"
		switch {
		case err != nil:
			return nil, err
		case cluster == nil && m.Record != nil && m.Record.Phase == protocol.Done:
			gone = true
			return nil, nil
		case m.Record.IsOpen():
			lack = ""
		case cluster != nil:
			lack = cluster.Unprovisioned()
		}
		if lack == "" {
			if err = m.ConnectTarget(ctx); fault.Code(err) != fault.CodeTemporary {
				return nil, err
			}
			lack = err.Error()
		}
		m.Doing("waiting: "+lack, 0)
		return []fault.Problem{{Rule: "unready", Object: key.String(), Cause: lack, Remedy: "look at `clusterctl describe cluster`"}}, nil
	})
	if m.Report.Message = key.String() + " is provisioned, and answers."; gone {
		m.Report.Message = key.String() + " has been moved already."
	}
	if err != nil || m.Config.KubeconfigFile == "" {
		return err
	}
	if gone {
		return fault.Refuse(fault.Problem{
			Rule: "moved", Object: key.String(), Cause: "it has been moved already, and its kubeconfig with it", Remedy: "there is nothing left to do here",
		})
	}
	kubeconfig, err := m.WorkloadKubeconfig(ctx)
	if err != nil {
		return err
	}
	if err := os.WriteFile(m.Config.KubeconfigFile, kubeconfig, 0o600); err != nil {
		return fault.Usage("--kubeconfig-file: %w; name a place that can be written", err)
	}
	return nil
}
