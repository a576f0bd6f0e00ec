package capi

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const (
	clusterAPI       = "sigs.k8s.io/cluster-api"
	controlPlaneRole = "node-role.kubernetes.io/control-plane"
)

// Old is the last line of Cluster API that stores v1beta1, in the version that tools/capi-v1beta1 pins.
type Old struct {
	managers []Manager
}

// oldFolder is where a manager was in the module before the core got a folder of its own.
func oldFolder(manager string) string { return strings.TrimPrefix(manager, "core") }

// BuildOld does all that the old release needs the network for.
func BuildOld(ctx context.Context) (*Old, error) {
	tools, err := toolsDir(ctx)
	if err != nil {
		return nil, err
	}
	tools, old := filepath.Join(tools, "capi-v1beta1"), &Old{}
	module, err := lab.ModuleDir(ctx, tools, clusterAPI)
	if err != nil {
		return nil, err
	}
	for _, pkg := range managers {
		name := "capi-v1beta1-" + strings.ReplaceAll(pkg, "/", "-")
		program, buildErr := lab.Tool(ctx, tools, name, lab.Builder(ctx, tools, path.Join(clusterAPI, oldFolder(pkg))))
		manager, err := ownManager(pkg, filepath.Join(module, oldFolder(pkg)), program)
		if err = errors.Join(buildErr, err); err != nil {
			return nil, err
		}
		old.managers = append(old.managers, manager)
	}
	return old, nil
}

func (o *Old) crds() (all []*lab.Object, err error) {
	for _, manager := range o.managers {
		found, readErr := lab.ReadCRDs(filepath.Join(manager.Source, "config/crd/bases/*.yaml"))
		all, err = append(all, found...), errors.Join(err, readErr)
	}
	for _, crd := range all { // Without the label of the newer contract.
		crd.SetLabels(map[string]string{"clusterctl.cluster.x-k8s.io": ""})
	}
	return all, err
}

// StartSkewed is Start with the old release on the source. It has only the lab's own provider, and so no Cloud.
func StartSkewed(ctx context.Context) (*Rig, error) {
	_, buildErr := Build(ctx)
	current, currentErr := Managers(ctx)
	old, err := BuildOld(ctx)
	if err = errors.Join(buildErr, currentErr, err); err != nil {
		return nil, err
	}
	crds, err := old.crds()
	if err = errors.Join(err, lab.Isolate()); err != nil {
		return nil, err
	}
	r := &Rig{Ledger: &Ledger{}}
	if r.Lab, err = lab.StartWithSource(ctx, crds); err != nil {
		return nil, err
	}
	providing, stop := context.WithCancel(ctx)
	r.stopProviders = stop
	var starting errgroup.Group
	for _, side := range []*lab.Side{r.Source, r.Target} {
		starting.Go(func() error {
			err := declareOldContract(ctx, side)
			for _, manager := range map[*lab.Side][]Manager{r.Source: old.managers, r.Target: current}[side] {
				err = errors.Join(err, manager.Start(ctx, side))
			}
			go provider{side: side, ledger: r.Ledger, old: side == r.Source}.run(providing)
			return err
		})
	}
	r.Workload, err = r.BareSide(ctx, "workload")
	if err = errors.Join(err, starting.Wait()); err != nil {
		r.Stop()
		return nil, err
	}
	return r, nil
}

// declareOldContract labels the providers' CRDs with their version for the v1beta1 contract, as both releases of kubeadm's do.
func declareOldContract(ctx context.Context, side *lab.Side) error {
	client, err := side.Client("CustomResourceDefinition", "")
	if err != nil {
		return err
	}
	crds, err := client.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, crd := range crds.Items {
		for kinds, version := range map[string]string{"kubeadm": "v1beta1", "lab": "v1beta2"} {
			if strings.HasPrefix(crd.GetName(), kinds) {
				patch := fmt.Appendf(nil, `{"metadata": {"labels": {"cluster.x-k8s.io/v1beta1": %q}}}`, version)
				_, patchErr := client.Patch(ctx, crd.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
				err = errors.Join(err, patchErr)
			}
		}
	}
	return err
}

// AwaitOldRest is AwaitRest for the old release, whose control planes are ready only once they have seen a Node with the role.
// It then takes the role away, so that it stops looking for an etcd on that Node.
func AwaitOldRest(space lab.Space, workload *lab.Side) {
	space.T.Helper()
	// The Clusters share a workload. One that looked initialized too early would have its first Machine join, and find it outdated.
	lab.Settles(space.T, func() error {
		bootstrapped := 0
		for _, machine := range space.List("Machine", clusterv1.MachineControlPlaneLabel) {
			if lab.Text(&machine, "spec", "bootstrap", "dataSecretName") != "" {
				bootstrapped++
			}
		}
		if clusters := len(space.List("Cluster", "")); bootstrapped < clusters {
			return fmt.Errorf("%d of %d control planes are bootstrapped", bootstrapped, clusters)
		}
		return nil
	})
	client, err := kubernetes.NewForConfig(workload.Config)
	lab.Must(space.T, err)
	lab.Must(space.T, initialize(space.T.Context(), client))
	lab.Settles(space.T, func() error {
		for _, cluster := range space.List("Cluster", "") {
			machines := space.List("Machine", clusterv1.MachineControlPlaneLabel+","+clusterv1.ClusterNameLabel+"="+cluster.GetName())
			if len(machines) == 0 || lab.Text(&machines[0], "status", "nodeRef") == "" || lab.Text(&cluster, "status", "controlPlaneReady") != "true" {
				return fmt.Errorf("the control plane of %s is not ready: %v", cluster.GetName(), cluster.Object["status"])
			}
		}
		return nil
	})
	nodes := lab.Space{T: space.T, Side: workload}
	for _, machine := range space.List("LabMachine", clusterv1.MachineControlPlaneLabel) {
		nodes.Patch("lab", "Node", string(machine.GetUID()), "{metadata: {labels: {"+controlPlaneRole+": null}}}")
	}
	// The controller notes this after asking the Node's API server. The lab has none, so every reconciliation would end in an error.
	for _, config := range space.List("KubeadmConfig", clusterv1.MachineControlPlaneLabel) {
		space.Patch("lab", "KubeadmConfig", config.GetName(), "{metadata: {annotations: {"+clusterv1.MachineCertificatesExpiryDateAnnotation+`: "2099-01-01T00:00:00Z"}}}`)
	}
	AwaitRest(space)
}
