package capi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

var shorthand = strings.NewReplacer(
	"$infraV", "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2", "$infra", "apiGroup: infrastructure.cluster.x-k8s.io",
	// No etcd or static pod runs in the workload, so its control plane never counts as stable.
	"$unchecked", "annotations: {machineset.cluster.x-k8s.io/skip-preflight-checks: All}",
)

// checks waits long for a Node by default: on busy cores a new Machine takes a minute to get one, and would be replaced.
func checks(nodeStartupSeconds int) string {
	return fmt.Sprintf("checks: {nodeStartupTimeoutSeconds: %d}", cmp.Or(nodeStartupSeconds, 600))
}

// Class describes a ClusterClass. Its texts are YAML.
type Class struct {
	Name string
	// Variables and Patches are the elements of those lists.
	Variables, Patches string
	// Region is more of the infrastructure template's spec, and Size the workers' machine template's.
	Region, Size string
	// Workers is the name of its worker class, and InfrastructureKind the kind of its infrastructure template.
	Workers, InfrastructureKind string
	// NodeStartupSeconds is how long its health checks wait for a Node.
	NodeStartupSeconds int
}

// Apply creates the class and its templates, and waits until it is reconciled.
func (c Class) Apply(space lab.Space) {
	space.T.Helper()
	for _, manifest := range c.Manifests() {
		space.Apply("gitops", manifest)
	}
	AwaitClass(space, c.Name)
}

// Manifests returns the templates, and then the class.
func (c Class) Manifests() (all []string) {
	add := func(manifest string) {
		all = append(all, strings.NewReplacer("$name", c.Name, "$check", checks(c.NodeStartupSeconds)).Replace(shorthand.Replace(manifest)))
	}
	infrastructure := cmp.Or(c.InfrastructureKind, "LabClusterTemplate")
	add("{kind: " + infrastructure + ", metadata: {name: $name}, spec: {template: {spec: {region: north, " + c.Region + "}}}}")
	add("{kind: LabMachineTemplate, metadata: {name: $name-machines}, spec: {template: {spec: {size: " + cmp.Or(c.Size, "large") + "}}}}")
	add("{kind: KubeadmControlPlaneTemplate, metadata: {name: $name}, spec: {template: {spec: {kubeadmConfigSpec: {preKubeadmCommands: [swapoff]}}}}}")
	add("{kind: KubeadmConfigTemplate, metadata: {name: $name}, spec: {template: {spec: {preKubeadmCommands: [swapoff]}}}}")
	optional := ""
	for field, elements := range map[string]string{"variables": c.Variables, "patches": c.Patches} {
		if elements != "" {
			optional += ", " + field + ": [" + elements + "]"
		}
	}
	add(`{kind: ClusterClass, metadata: {name: $name}, spec: {
  infrastructure: {templateRef: {$infraV, kind: ` + infrastructure + `, name: $name}},
  controlPlane: {templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: $name},
    machineInfrastructure: {templateRef: {$infraV, kind: LabMachineTemplate, name: $name-machines}}, healthCheck: {$check}},
  workers: {machineDeployments: [{class: ` + cmp.Or(c.Workers, "default") + `, metadata: {$unchecked}, healthCheck: {$check},
    bootstrap: {templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: $name}},
    infrastructure: {templateRef: {$infraV, kind: LabMachineTemplate, name: $name-machines}}}]}` + optional + "}}")
	return all
}

// AwaitClass waits until a class is reconciled.
func AwaitClass(space lab.Space, name string) {
	space.T.Helper()
	lab.Eventually(space.T, func() error {
		if class := space.Get("ClusterClass", name); lab.Text(class, "status", "observedGeneration") != lab.Text(class, "metadata", "generation") {
			return fmt.Errorf("the class is not reconciled: %v", class.Object["status"])
		}
		return nil
	})
}

// Topology describes a class-based Cluster with one control-plane Machine and one worker. Its texts are YAML.
type Topology struct {
	Name, Class string
	// Variables and Overrides are the elements of the Cluster's and the workers' lists.
	Variables, Overrides string
	// Workers is the worker class, and WorkerFields and Spec more of the workers' and the Cluster's fields.
	Workers, WorkerFields, Spec string
}

// Manifest returns the Cluster.
func (t Topology) Manifest() string {
	variables, overrides := "", ""
	if t.Variables != "" {
		variables = ", variables: [" + t.Variables + "]"
	}
	if t.Overrides != "" {
		overrides = "variables: {overrides: [" + t.Overrides + "]}, "
	}
	return fmt.Sprintf(`{kind: Cluster, metadata: {name: %s, labels: {cni: wanted}}, spec: {topology: {classRef: {name: %s}, version: v1.34.0, controlPlane: {replicas: 1},
  workers: {machineDeployments: [{name: workers, class: %s, replicas: 1, %s%s}]}%s}, %s}}`,
		t.Name, t.Class, cmp.Or(t.Workers, "default"), overrides, t.WorkerFields, variables, t.Spec)
}

// Plain creates a Cluster without a class, with one control-plane Machine and one worker.
func Plain(space lab.Space, name string) {
	space.T.Helper()
	for _, manifest := range []string{
		"{kind: LabCluster, metadata: {name: $name}, spec: {region: north}}",
		"{kind: LabMachineTemplate, metadata: {name: $name}, spec: {template: {spec: {size: large}}}}",
		"{kind: KubeadmConfigTemplate, metadata: {name: $name}, spec: {template: {spec: {preKubeadmCommands: [swapoff]}}}}",
		`{kind: KubeadmControlPlane, metadata: {name: $name}, spec: {replicas: 1, version: v1.34.0, kubeadmConfigSpec: {preKubeadmCommands: [swapoff]},
  machineTemplate: {spec: {infrastructureRef: {$infra, kind: LabMachineTemplate, name: $name}}}}}`,
		`{kind: Cluster, metadata: {name: $name}, spec: {infrastructureRef: {$infra, kind: LabCluster, name: $name},
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: $name}}}`,
		`{kind: MachineDeployment, metadata: {name: $name, $unchecked}, spec: {clusterName: $name, replicas: 1, selector: {matchLabels: {pool: $name}},
  template: {metadata: {labels: {pool: $name}}, spec: {clusterName: $name, version: v1.34.0, infrastructureRef: {$infra, kind: LabMachineTemplate, name: $name},
    bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: $name}}}}}}`,
		"{kind: MachineHealthCheck, metadata: {name: $name}, spec: {clusterName: $name, selector: {matchLabels: {cluster.x-k8s.io/cluster-name: $name}}, " + checks(0) + "}}",
	} {
		space.Apply("gitops", strings.ReplaceAll(shorthand.Replace(manifest), "$name", name))
	}
}

// Kubeconfig gives a Cluster its kubeconfig before its control plane makes one. The lab's servers take tokens, not its certificates.
func Kubeconfig(space lab.Space, cluster string, kubeconfig []byte) {
	space.T.Helper()
	space.Apply("gitops", fmt.Sprintf("{kind: Secret, metadata: {name: %[1]s-kubeconfig, labels: {cluster.x-k8s.io/cluster-name: %[1]s}}, stringData: {value: %[2]q}}",
		cluster, kubeconfig))
}

// isObserved reports whether a controller has worked on an object's generation. A copy arrives without observedGeneration,
// and gets it only from a reconciliation that has no error and changes something. Until then only its conditions tell.
func isObserved(o *lab.Object) bool {
	generation := lab.Text(o, "metadata", "generation")
	if observed := lab.Text(o, "status", "observedGeneration"); observed != "" {
		return observed == generation
	}
	conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
	return len(conditions) > 1 && !slices.ContainsFunc(conditions, func(condition any) bool {
		fields, _ := condition.(map[string]any)
		return fmt.Sprint(fields["observedGeneration"]) != generation
	})
}

// AwaitRest waits until each Cluster of the namespace has its two Machines running, and no object is paused or half reconciled.
func AwaitRest(space lab.Space) {
	space.T.Helper()
	lab.Settles(space.T, func() error {
		clusters, machines := space.List("Cluster", ""), space.List("Machine", "")
		if len(machines) != 2*len(clusters) {
			return fmt.Errorf("%d Clusters have %d Machines: %v", len(clusters), len(machines), clusters)
		}
		for _, kind := range []string{"Cluster", "Machine", "MachineSet", "MachineDeployment", "KubeadmControlPlane", "MachineHealthCheck"} {
			for _, o := range space.List(kind, "") {
				conditions := cmp.Or(lab.Text(&o, "status", "v1beta2", "conditions"), lab.Text(&o, "status", "conditions"))
				settled := isObserved(&o) && strings.Contains(conditions, "status:False type:Paused")
				switch kind {
				case "Machine":
					settled = settled && lab.Text(&o, "status", "phase") == "Running"
				case "Cluster":
					settled = settled && strings.Contains(conditions, "status:True type:ControlPlaneInitialized") && !strings.Contains(conditions, "status:False type:TopologyReconciled")
				}
				if !settled {
					return fmt.Errorf("%s %s is not at rest on the %s: %v", kind, o.GetName(), space.Side.Name, o.Object["status"])
				}
			}
		}
		return nil
	})
}
