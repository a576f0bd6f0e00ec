package capi

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// Manager is a provider's program, with its controllers and webhooks.
type Manager struct {
	Name, Program string
	// Source is the folder that has its config/webhook, and Conversions are the patches of the CRDs that it converts.
	Source      string
	Conversions []*lab.Object
	Env, Args   []string
}

// Managers builds Cluster API's own managers.
func Managers(ctx context.Context) (all []Manager, err error) {
	module, err := lab.ModuleDir(ctx, "", clusterAPI)
	if err != nil {
		return nil, err
	}
	for _, pkg := range managers {
		program, buildErr := Tool(ctx, pkg)
		manager, err := ownManager(pkg, filepath.Join(module, pkg), program)
		if err = errors.Join(buildErr, err); err != nil {
			return nil, err
		}
		all = append(all, manager)
	}
	return all, nil
}

func ownManager(pkg, source, program string) (Manager, error) {
	conversions, err := lab.ReadManifests(filepath.Join(source, "config/crd/patches/webhook_in_*.yaml"))
	return Manager{
		Name: "capi-" + strings.ReplaceAll(pkg, "/", "-"), Program: program, Source: source,
		Conversions: conversions, Args: []string{"--feature-gates=ClusterTopology=true"},
	}, err
}

// Start runs the manager on a side that has its CRDs, and puts its webhooks in force.
func (m Manager) Start(ctx context.Context, side *lab.Side) error {
	server, err := newWebhookServer(side, m.Name)
	if err != nil {
		return err
	}
	args := []string{
		"--kubeconfig=" + side.Kubeconfig, fmt.Sprint("--webhook-port=", server.port), "--webhook-cert-dir=" + server.certDir,
		"--health-addr=0", "--diagnostics-address=0",
	}
	if err := side.Run(m.Name, m.Env, m.Program, slices.Concat(args, m.Args)...); err != nil {
		return err
	}
	var conversions []*lab.Object // Each side writes its own address into them.
	for _, conversion := range m.Conversions {
		conversions = append(conversions, conversion.DeepCopy())
	}
	if err := server.install(ctx, m.Source, conversions); err != nil {
		return fmt.Errorf("%w\n%s", err, side.LogTail(m.Name))
	}
	return nil
}
