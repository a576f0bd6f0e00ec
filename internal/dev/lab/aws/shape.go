package aws

// Shape describes a Cluster. Each has a MachineDeployment of two instances.
type Shape struct {
	Name string
	// EKS gives it a managed control plane. Otherwise kubeadm's has one instance.
	EKS bool
	// Pool adds a MachinePool of two instances: a managed node group for EKS, and otherwise an Auto Scaling group.
	Pool bool
	// LoadBalancer is the name of kubeadm's network load balancer. Without one, the provider derives it from the namespace.
	LoadBalancer string
	// Classic makes that a classic load balancer.
	Classic bool
}

const machineTemplate = "{kind: AWSMachineTemplate, metadata: {name: $name}, spec: {template: {spec: {$instance}}}}"

// manifests are in the shorthand of Rig.Create.
func (s Shape) manifests() (controlPlane, workers []string) {
	if s.EKS {
		return s.eks()
	}
	return s.kubeadm()
}

func (s Shape) kubeadm() (controlPlane, workers []string) {
	balancer := "dnsResolutionCheck: None, loadBalancerType: " + map[bool]string{true: "classic", false: "nlb"}[s.Classic]
	if s.LoadBalancer != "" {
		balancer += ", name: " + s.LoadBalancer
	}
	controlPlane = []string{
		machineTemplate,
		"{kind: AWSCluster, metadata: {name: $name}, spec: {$account, network: {vpc: {availabilityZoneUsageLimit: 1}}, controlPlaneLoadBalancer: {" + balancer + "}}}",
		`{kind: KubeadmControlPlane, metadata: {name: $name}, spec: {replicas: 1, version: $version, kubeadmConfigSpec: {preKubeadmCommands: [swapoff]},
  machineTemplate: {spec: {infrastructureRef: {$infra, kind: AWSMachineTemplate, name: $name}}}}}`,
		cluster("AWSCluster", "KubeadmControlPlane"),
	}
	workers = []string{
		"{kind: KubeadmConfigTemplate, metadata: {name: $name}, spec: {template: {spec: {preKubeadmCommands: [swapoff]}}}}", deployment("KubeadmConfigTemplate"),
	}
	if s.Pool {
		workers = append(workers, "{kind: KubeadmConfig, metadata: {name: $name-pool}, spec: {preKubeadmCommands: [swapoff]}}",
			"{kind: AWSMachinePool, metadata: {name: $name-pool}, spec: {minSize: 1, maxSize: 3, awsLaunchTemplate: {$instance}}}",
			pool("AWSMachinePool", "configRef: {$bootstrap, kind: KubeadmConfig, name: $name-pool}"))
	}
	return controlPlane, workers
}

func (s Shape) eks() (controlPlane, workers []string) {
	controlPlane = []string{
		"{kind: AWSManagedCluster, metadata: {name: $name}, spec: {}}",
		// EKS's endpoint is public by default. moto's is not, and the provider would ask for an update without end.
		`{kind: AWSManagedControlPlane, metadata: {name: $name}, spec: {$account, version: $version, endpointAccess: {public: true},
  network: {vpc: {availabilityZoneUsageLimit: 2}}}}`,
		cluster("AWSManagedCluster", "AWSManagedControlPlane"),
	}
	workers = []string{machineTemplate, "{kind: EKSConfigTemplate, metadata: {name: $name}, spec: {template: {spec: {}}}}", deployment("EKSConfigTemplate")}
	if s.Pool {
		workers = append(workers, "{kind: AWSManagedMachinePool, metadata: {name: $name-pool}, spec: {scaling: {minSize: 1, maxSize: 3}}}",
			pool("AWSManagedMachinePool", `dataSecretName: ""`))
	}
	return controlPlane, workers
}

func cluster(infrastructure, controlPlane string) string {
	return `{kind: Cluster, metadata: {name: $name}, spec: {infrastructureRef: {$infra, kind: ` + infrastructure + `, name: $name},
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: ` + controlPlane + `, name: $name}}}`
}

// deployment skips its preflight checks, because a control plane without etcd never counts as stable.
func deployment(bootstrap string) string {
	return `{kind: MachineDeployment, metadata: {name: $name, annotations: {machineset.cluster.x-k8s.io/skip-preflight-checks: All}},
  spec: {clusterName: $name, replicas: 2, selector: {matchLabels: {workers: $name}}, template: {metadata: {labels: {workers: $name}},
    spec: {clusterName: $name, version: $version, infrastructureRef: {$infra, kind: AWSMachineTemplate, name: $name},
      bootstrap: {configRef: {$bootstrap, kind: ` + bootstrap + `, name: $name}}}}}}`
}

func pool(infrastructure, bootstrap string) string {
	return `{kind: MachinePool, metadata: {name: $name-pool}, spec: {clusterName: $name, replicas: 2,
  template: {spec: {clusterName: $name, version: $version, infrastructureRef: {$infra, kind: ` + infrastructure + `, name: $name-pool}, bootstrap: {` + bootstrap + `}}}}}`
}
