package capi

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const cloudName = "capi-cloud"

// CloudKinds are the kinds of the in-memory provider.
var CloudKinds = []string{"DevCluster", "DevClusterTemplate", "DevMachine", "DevMachineTemplate"}

// Cloud is Cluster API's in-memory provider. One program, tools/cloud, has its managers for both sides and the machines that they share.
type Cloud struct {
	source, ledger string
}

func cloudSource(ctx context.Context) (string, error) {
	tools, err := toolsDir(ctx)
	if err != nil {
		return "", err
	}
	module, err := lab.ModuleDir(ctx, tools, "sigs.k8s.io/cluster-api/test")
	return filepath.Join(module, "infrastructure", "docker"), err
}

func buildCloud(ctx context.Context) (string, error) {
	tools, err := toolsDir(ctx)
	if err != nil {
		return "", err
	}
	return lab.Tool(ctx, tools, cloudName, lab.Builder(ctx, tools, "./cloud"), "cloud/main.go", "cloud/ledger.go")
}

// manifests reads one file of the provider's source for each of its kinds.
func (c *Cloud) manifests(read func(pattern string) ([]*lab.Object, error), prefix string) (all []*lab.Object, err error) {
	for _, kind := range CloudKinds {
		found, readErr := read(filepath.Join(c.source, prefix+strings.ToLower(kind)+"s.yaml"))
		all, err = append(all, found...), errors.Join(err, readErr)
	}
	return all, err
}

func (c *Cloud) start(ctx context.Context, program string, sides ...*lab.Side) error {
	host := sides[0] // The program ends with this side.
	c.ledger = filepath.Join(host.Dir, "ledger")
	args := []string{c.ledger}
	var servers []webhookServer
	for _, side := range sides {
		server, err := newWebhookServer(side, cloudName)
		if err != nil {
			return err
		}
		servers, args = append(servers, server), append(args, fmt.Sprintf("%s,%d,%s", side.Kubeconfig, server.port, server.certDir))
	}
	if err := host.Run(cloudName, nil, program, args...); err != nil {
		return err
	}
	for _, server := range servers {
		conversions, err := c.manifests(lab.ReadManifests, "config/crd/patches/webhook_in_")
		if err = errors.Join(err, server.install(ctx, c.source, conversions)); err != nil {
			return fmt.Errorf("%w\n%s", err, host.LogTail(cloudName))
		}
	}
	return nil
}

// Ledger returns what has happened to a Cluster's machines and etcd members, in order, by either side.
// An entry is "machine NAME" or "member etcd-NAME", and then "created" or "destroyed".
func (c *Cloud) Ledger(space lab.Space, cluster string) (entries []string) {
	space.T.Helper()
	content, err := os.ReadFile(c.ledger)
	lab.Must(space.T, err)
	for line := range strings.Lines(string(content)) {
		if entry, ours := strings.CutPrefix(line, space.Namespace+"/"+cluster+" "); ours {
			entries = append(entries, strings.TrimSpace(entry))
		}
	}
	return entries
}

// ApplyClass creates the provider's own ClusterClass, with machines that take no time to start.
func (c *Cloud) ApplyClass(space lab.Space) {
	space.T.Helper()
	objects, err := lab.ReadManifests(filepath.Join(c.source, "templates/clusterclass-in-memory.yaml"))
	lab.Must(space.T, err)
	for _, o := range objects {
		o.SetNamespace(space.Namespace)
		if o.GetKind() == "DevMachineTemplate" {
			lab.Must(space.T, unstructured.SetNestedMap(o.Object, map[string]any{}, "spec", "template", "spec", "backend", "inMemory"))
		}
		_, err := space.Side.Apply(space.T.Context(), o, metav1.ApplyOptions{FieldManager: "gitops"})
		lab.Must(space.T, err)
	}
	AwaitClass(space, "in-memory")
}

// CloudCluster describes a Cluster of that class, with three control-plane Machines. It must be alone in its namespace.
type CloudCluster struct {
	Name, Version string
	Workers       int
}

// Manifest returns the Cluster.
func (c CloudCluster) Manifest() string {
	return fmt.Sprintf(`{kind: Cluster, metadata: {name: %s}, spec: {topology: {classRef: {name: in-memory}, version: %s, controlPlane: {replicas: 3},
  workers: {machineDeployments: [{name: workers, class: default-worker, replicas: %d}]}}}}`, c.Name, c.Version, c.Workers)
}

// Await waits until the Cluster is as described, and the side's controllers are awake and have found it healthy, etcd included.
func (c CloudCluster) Await(space lab.Space) {
	space.T.Helper()
	wanted := map[string][]string{
		"Cluster":             {"Paused=False", "Available=True", "TopologyReconciled=True"},
		"KubeadmControlPlane": {"Paused=False", "EtcdClusterHealthy=True", "ControlPlaneComponentsHealthy=True", "MachinesUpToDate=True"},
		"MachineDeployment":   {"Paused=False", "MachinesUpToDate=True"},
		"MachineHealthCheck":  {"Paused=False"},
		"Machine":             {"Paused=False", "Ready=True"},
		"DevCluster":          {"Paused=False"},
		"DevMachine":          {"Paused=False", "Ready=True"},
	}
	lab.Settles(space.T, func() error {
		var versions []string
		for _, machine := range space.List("Machine", "") {
			versions = append(versions, lab.Text(&machine, "status", "nodeInfo", "kubeletVersion"))
		}
		if !slices.Equal(versions, slices.Repeat([]string{c.Version}, 3+c.Workers)) {
			return fmt.Errorf("the Nodes of the Machines on the %s run %q: %v", space.Side.Name, versions, lab.Text(space.Get("Cluster", c.Name), "status"))
		}
		for kind, conditions := range wanted {
			for _, o := range space.List(kind, "") {
				if err := hasConditions(&o, conditions); err != nil {
					return fmt.Errorf("%s %s on the %s %w", kind, o.GetName(), space.Side.Name, err)
				}
			}
		}
		return nil
	})
}

// hasConditions looks for each TYPE=STATUS among the conditions that are about the object's current generation.
func hasConditions(o *lab.Object, wanted []string) error {
	var current []string
	conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
	for _, condition := range conditions {
		if fields, _ := condition.(map[string]any); fields["observedGeneration"] == o.GetGeneration() {
			current = append(current, fmt.Sprint(fields["type"], "=", fields["status"]))
		}
	}
	for _, condition := range wanted {
		if !slices.Contains(current, condition) {
			return fmt.Errorf("lacks %s at generation %d: %v", condition, o.GetGeneration(), conditions)
		}
	}
	return nil
}
