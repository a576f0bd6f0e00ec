package lab

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strings"

	"golang.org/x/sync/errgroup"
)

// SecretMarker is in the data of every Secret that the lab makes, so that a test can look for leaks.
const SecretMarker = "s3cr3t-marker-of-the-lab"

// Provisioned is the status of a Cluster that is ready to move.
const Provisioned = `status: {phase: Provisioned, initialization: {infrastructureProvisioned: true, controlPlaneInitialized: true},
  conditions: [{type: ControlPlaneInitialized, status: "True", reason: Initialized, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}]}`

// ClusterSpec says what kind of Cluster to make.
type ClusterSpec struct {
	Name     string
	Machines int
	// Manager applies the Cluster itself. Labels and Spec are more of its fields, as YAML: "a: b, c: d".
	Manager, Labels, Spec string
	// Class is the name of its ClusterClass, if it has one.
	Class string
	// Small leaves out all but six objects: the Cluster, its infrastructure, its CA, and a Machine with its own two.
	Small bool
}

// expand fills in a manifest. Labels tie an object to its Cluster, and the references have v1beta2's shape.
func (c ClusterSpec) expand(manifest string, more ...string) string {
	return strings.NewReplacer(append(more,
		"$labels", "labels: {cluster.x-k8s.io/cluster-name: "+c.Name+"}", "$c", c.Name,
		"$infra", "apiGroup: "+infrastructure, "$bootstrap", "apiGroup: bootstrap.cluster.x-k8s.io")...).Replace(manifest)
}

// Manifest returns the Cluster object as its user applies it.
func (c ClusterSpec) Manifest() string {
	spec := "infrastructureRef: {$infra, kind: LabCluster, name: $c}, clusterNetwork: {pods: {cidrBlocks: [127.64.0.0/16]}}"
	if !c.Small {
		spec += ", controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: $c}"
	}
	if c.Class != "" {
		spec += ", topology: {version: v1.34.0, classRef: {name: " + c.Class + "}}"
	}
	return c.expand("kind: Cluster\nmetadata: {name: $c, labels: {" + c.Labels + "}}\nspec: {" + spec + ", " + c.Spec + "}\n")
}

// Each calls build for 0 to n-1, several at a time.
func (s Space) Each(n int, build func(i int)) {
	var building errgroup.Group
	building.SetLimit(8)
	for i := range n {
		building.Go(func() error {
			build(i)
			return nil
		})
	}
	Must(s.T, building.Wait())
}

// Fleet makes so many Clusters, named c0, c1 and so on.
func (s Space) Fleet(clusters, machines int) {
	s.T.Helper()
	for i := range clusters {
		s.Cluster(ClusterSpec{Name: fmt.Sprintf("c%d", i), Machines: machines})
	}
}

// Cluster makes a provisioned Cluster as Cluster API's controllers leave one: 14 objects, and four for each Machine.
func (s Space) Cluster(c ClusterSpec) *Object {
	s.T.Helper()
	apply := func(manager, manifest string, owners ...*Object) *Object {
		return s.Apply(manager, c.expand(manifest), owners...)
	}
	s.Apply(cmp.Or(c.Manager, "kubectl"), c.Manifest()+Provisioned)
	cluster := s.Patch("manager", "Cluster", c.Name, "{metadata: {finalizers: [cluster.cluster.x-k8s.io]}}")
	apply("capi-topology", `{kind: LabCluster, metadata: {name: $c, $labels, finalizers: [lab.test/cluster]},
  spec: {region: north, controlPlaneEndpoint: {host: lab.invalid, port: 6443}}, status: {initialization: {provisioned: true}}}`, cluster)
	s.Secret("kubectl", c.Name+"-ca")
	if c.Small {
		s.Machine(c, c.Name+"-0", cluster)
		return cluster
	}
	controlPlane := apply("capi-topology", `{kind: KubeadmControlPlane, metadata: {name: $c, $labels, finalizers: [kubeadm.controlplane.cluster.x-k8s.io]},
  spec: {replicas: 1, version: v1.34.0, machineTemplate: {spec: {infrastructureRef: {$infra, kind: LabMachineTemplate, name: $c-control}}},
    kubeadmConfigSpec: {preKubeadmCommands: [swapoff -a]}}, status: {replicas: 1, initialization: {controlPlaneInitialized: true}}}`, cluster)
	for _, role := range []string{"control", "workers"} {
		apply("capi-topology", `{kind: LabMachineTemplate, metadata: {name: $c-`+role+`, $labels}, spec: {template: {spec: {size: large, diskBytes: 9007199254740993}}}}`, cluster)
	}
	apply("capi-topology", `{kind: KubeadmConfigTemplate, metadata: {name: $c-workers, $labels},
  spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: cloud-provider, value: external}]}}}}}}`, cluster)
	const workers = `clusterName: $c, replicas: 1, selector: {matchLabels: {cluster.x-k8s.io/cluster-name: $c}},
  template: {metadata: {$labels}, spec: {clusterName: $c, version: v1.34.0, infrastructureRef: {$infra, kind: LabMachineTemplate, name: $c-workers},
    bootstrap: {configRef: {$bootstrap, kind: KubeadmConfigTemplate, name: $c-workers}}}}`
	deployment := apply("capi-topology", `{kind: MachineDeployment, metadata: {name: $c-workers, $labels, finalizers: [cluster.x-k8s.io/machinedeployment]},
  spec: {`+workers+`}, status: {replicas: 1}}`, cluster)
	set := apply("capi-machinedeployment", `{kind: MachineSet, metadata: {name: $c-workers-x7k2p, generateName: $c-workers-, $labels,
  finalizers: [cluster.x-k8s.io/machineset], annotations: {machinedeployment.clusters.x-k8s.io/revision: "1"}}, spec: {`+workers+`}, status: {replicas: 1}}`, deployment)
	apply("capi-topology", `{kind: MachineHealthCheck, metadata: {name: $c, $labels}, spec: {clusterName: $c, selector: {matchLabels: {cluster.x-k8s.io/cluster-name: $c}}}}`, cluster)
	for _, purpose := range []string{"etcd", "sa", "proxy", "kubeconfig"} {
		s.Secret("manager", c.Name+"-"+purpose, controlPlane)
	}
	for i := range c.Machines {
		owner := set
		if i == 0 {
			owner = controlPlane
		}
		s.Machine(c, fmt.Sprintf("%s-%d", c.Name, i), owner)
	}
	return cluster
}

// ProviderID returns that of a Machine. No two tests share one, and it does not hold the namespace's name.
func (s Space) ProviderID(machine string) string {
	return fmt.Sprintf("lab://%x/%s", crc32.ChecksumIEEE([]byte(s.Namespace)), machine)
}

// Machine makes a running Machine with its infrastructure, its bootstrap config and that one's Secret.
func (s Space) Machine(c ClusterSpec, name string, owner *Object) *Object {
	s.T.Helper()
	apply := func(manifest string, owner *Object) *Object {
		return s.Apply("capi-machineset", c.expand(manifest, "$m", name, "$id", s.ProviderID(name)), owner)
	}
	machine := apply(`{kind: Machine, metadata: {name: $m, $labels, finalizers: [machine.cluster.x-k8s.io]},
  spec: {clusterName: $c, version: v1.34.0, providerID: "$id", infrastructureRef: {$infra, kind: LabMachine, name: $m}, bootstrap: {dataSecretName: $m}},
  status: {phase: Running, nodeRef: {name: $m}}}`, owner)
	apply(`{kind: LabMachine, metadata: {name: $m, $labels, finalizers: [lab.test/machine]}, spec: {size: large, providerID: "$id"},
  status: {initialization: {provisioned: true}}}`, machine)
	secretOwner := machine
	if !c.Small {
		secretOwner = apply(`{kind: KubeadmConfig, metadata: {name: $m, $labels}, spec: {format: cloud-config}, status: {dataSecretName: $m}}`, machine)
	}
	s.Secret("manager", name, secretOwner)
	return machine
}

// Secret makes a Secret whose data holds SecretMarker.
func (s Space) Secret(manager, name string, owners ...*Object) *Object {
	s.T.Helper()
	return s.Apply(manager, fmt.Sprintf("{kind: Secret, metadata: {name: %s}, type: cluster.x-k8s.io/secret, stringData: {value: %s-%s}}", name, SecretMarker, name), owners...)
}

// ClassManifest returns a ClusterClass as its user applies it, with more of its metadata given as YAML.
func ClassManifest(name, metadata string) string {
	return fmt.Sprintf(`{kind: ClusterClass, metadata: {name: %[1]s, %[2]s}, spec: {
  infrastructure: {templateRef: {apiVersion: %[3]s/v1beta2, kind: LabClusterTemplate, name: %[1]s}},
  controlPlane: {templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: %[1]s}}}}`, name, metadata, infrastructure)
}

// Class makes a ClusterClass with its two templates.
func (s Space) Class(manager, name, metadata string) *Object {
	s.T.Helper()
	class := s.Apply(manager, ClassManifest(name, metadata))
	s.Apply(manager, "{kind: LabClusterTemplate, metadata: {name: "+name+"}, spec: {template: {spec: {region: north}}}}", class)
	s.Apply(manager, "{kind: KubeadmControlPlaneTemplate, metadata: {name: "+name+"}, spec: {template: {spec: {kubeadmConfigSpec: {format: cloud-config}}}}}", class)
	return class
}

// Addon makes a HelmChartProxy that selects every Cluster, with a release for each of the given ones.
func (s Space) Addon(name string, clusters ...string) *Object {
	s.T.Helper()
	addon := s.Apply("helm", "{kind: HelmChartProxy, metadata: {name: "+name+", finalizers: [lab.test/chart]}, spec: {chartName: cni, clusterSelector: {}}}")
	for _, cluster := range clusters {
		s.Apply("manager", ClusterSpec{Name: cluster}.expand(`{kind: HelmReleaseProxy, metadata: {name: `+name+`-$c, $labels, finalizers: [lab.test/release]},
  spec: {chartName: cni, clusterRef: {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: $c, namespace: `+s.Namespace+`}}}`), addon)
	}
	return addon
}

// V1beta1Cluster makes a provisioned Cluster of the v1beta1 contract, with its infrastructure, its CA and a Machine.
// spec is more of its fields.
func (s Space) V1beta1Cluster(name, spec string) {
	s.T.Helper()
	apply := func(manager, manifest string, owners ...*Object) *Object {
		reference := "apiVersion: " + infrastructure + "/v1beta2, namespace: " + s.Namespace
		return s.Apply(manager, ClusterSpec{Name: name}.expand(manifest, "$ref", reference), owners...)
	}
	cluster := apply("gitops", `{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: $c, finalizers: [cluster.cluster.x-k8s.io]},
  spec: {infrastructureRef: {$ref, kind: LabCluster, name: $c}, controlPlaneEndpoint: {host: 127.0.0.1, port: 1}, `+spec+`},
  status: {infrastructureReady: true, conditions: [{type: ControlPlaneInitialized, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}]}}`)
	apply("provider", "{kind: LabCluster, metadata: {name: $c, $labels}, spec: {region: north}}", cluster)
	machine := apply("capi-machineset", `{apiVersion: cluster.x-k8s.io/v1beta1, kind: Machine, metadata: {name: $c-0, $labels, finalizers: [machine.cluster.x-k8s.io]},
  spec: {clusterName: $c, version: v1.31.0, nodeDeletionTimeout: 10s, nodeDrainTimeout: 5m0s, bootstrap: {dataSecretName: $c-0}, infrastructureRef: {$ref, kind: LabMachine, name: $c-0}},
  status: {nodeRef: {name: $c-0}}}`, cluster)
	apply("capi-machineset", `{kind: LabMachine, metadata: {name: $c-0, $labels}, spec: {providerID: "`+s.ProviderID(name+"-0")+`"}}`, machine)
	s.Secret("manager", name+"-0", machine)
	s.Secret("kubectl", name+"-ca")
}
