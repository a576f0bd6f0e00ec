// Package aws runs the real AWS provider, with Cluster API's controllers, on both sides of a lab. moto is the cloud.
//
// Each side reaches moto through a proxy of its own, which logs every call. Each Cluster has a cloud account to itself,
// so that its Ledger has no other test's calls. Every running instance of the account is a Ready Node of the Cluster.
package aws

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
)

// Programs is what a rig runs.
type Programs struct {
	managers []capi.Manager
	provider provider
	moto     string
}

// Build does all that needs the network.
func Build(ctx context.Context) (p Programs, err error) {
	_, serversErr := lab.Binaries(ctx)
	_, modulesErr := lab.Go(ctx, "", nil, "mod", "download")
	p.moto, err = lab.Pinned(ctx, "moto_server", "moto=5.1.22", "flask", "flask-cors")
	if err = errors.Join(serversErr, modulesErr, err); err != nil {
		return p, err
	}
	if p.managers, err = capi.Managers(ctx); err != nil {
		return p, err
	}
	for i, manager := range p.managers {
		if manager.Name == "capi-bootstrap-kubeadm" {
			// A pool's token is replaced at half its life, and that writes a new launch template, with or without a move.
			p.managers[i].Args = append(p.managers[i].Args, "--bootstrap-token-ttl=4h")
		}
		if manager.Name == "capi-controlplane-kubeadm" {
			// The lab's Clusters have no etcd. Each reconcile would wait 15 seconds for it, where a real one answers at once.
			p.managers[i].Args = append(p.managers[i].Args, "--etcd-call-timeout-duration=100ms")
		}
	}
	p.provider, err = buildProvider(ctx)
	return p, err
}

// Rig is a lab whose sides are management clusters for one cloud.
type Rig struct {
	*lab.Lab

	cloud    *cloud
	workload *lab.Side
}

// Start builds the programs, moves this program into a network of its own, and starts everything there.
func Start(ctx context.Context) (*Rig, error) {
	programs, err := Build(ctx)
	if err != nil {
		return nil, err
	}
	if err := lab.Isolate(); err != nil {
		return nil, err
	}
	r := &Rig{}
	if r.Lab, err = lab.Start(ctx, programs.provider.crds...); err != nil {
		return nil, err
	}
	if err := r.start(ctx, programs); err != nil {
		r.Stop()
		return nil, err
	}
	return r, nil
}

func (r *Rig) start(ctx context.Context, programs Programs) (err error) {
	if r.workload, err = r.BareSide(ctx, "workload"); err != nil {
		return err
	}
	if r.cloud, err = startCloud(ctx, r.workload, programs.moto); err != nil {
		return err
	}
	var starting errgroup.Group
	for _, side := range []*lab.Side{r.Source, r.Target} {
		starting.Go(func() error {
			for _, manager := range append(slices.Clone(programs.managers), programs.provider.manager(r.cloud.proxy(side))) {
				if err := manager.Start(ctx, side); err != nil {
					return err
				}
			}
			return install(ctx, side, "{kind: Namespace, metadata: {name: "+providerNamespace+"}}")
		})
	}
	return errors.Join(install(ctx, r.workload, workloadObjects), starting.Wait())
}

func install(ctx context.Context, side *lab.Side, manifests string) error {
	objects, err := lab.Parse(manifests)
	if err != nil {
		return err
	}
	return side.Install(ctx, objects...)
}
