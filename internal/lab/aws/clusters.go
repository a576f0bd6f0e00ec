package aws

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/lab"
	"github.com/capi-pivot/capi-pivot/internal/lab/capi"
)

const (
	instanceType      = "m5.large"
	kubernetesVersion = "1.34"
)

// Kinds are those of a Cluster's objects that a lab's snapshot does not have.
var Kinds = []string{
	"MachinePool", "AWSCluster", "AWSMachine", "AWSMachineTemplate", "AWSMachinePool",
	"AWSManagedCluster", "AWSManagedControlPlane", "AWSManagedMachinePool", "EKSConfig", "EKSConfigTemplate",
}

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

// Cluster is a Cluster, whichever side has it, with its cloud account.
type Cluster struct {
	Shape
	rig     *Rig
	account *account
}

// Create opens an account, and applies a Cluster in it, with a static identity that has the account's keys.
func (r *Rig) Create(space lab.Space, shape Shape) *Cluster {
	t := space.T
	t.Helper()
	c := &Cluster{Shape: shape, rig: r, account: &account{}}
	r.cloud.open(c.account)
	workload := newWorkload(t, r.workload, c.account.id)
	c.account.workload = workload
	identity := space.Namespace + "-" + c.Name
	space.In(providerNamespace).Apply("gitops", fmt.Sprintf("{kind: Secret, metadata: {name: %s}, stringData: {AccessKeyID: %q, SecretAccessKey: %s}}",
		identity, c.account.id, lab.SecretMarker))
	space.Apply("gitops", fmt.Sprintf("{kind: AWSClusterStaticIdentity, metadata: {name: %[1]s}, spec: {secretRef: %[1]s, allowedNamespaces: {}}}", identity))
	if c.EKS {
		lab.Must(t, c.account.createRoles(t.Context()))
	} else {
		capi.Kubeconfig(space, c.Name, lab.KubeconfigFor(workload.url, workload.certificate, ""))
	}
	shorthand := strings.NewReplacer("$name", c.Name, "$infra", "apiGroup: infrastructure.cluster.x-k8s.io", "$bootstrap", "apiGroup: bootstrap.cluster.x-k8s.io",
		"$version", "v"+kubernetesVersion+".0",
		"$account", fmt.Sprintf(`region: %s, sshKeyName: "", identityRef: {kind: AWSClusterStaticIdentity, name: %s}`, region, identity),
		"$instance", fmt.Sprintf(`instanceType: %s, ami: {id: %s}, sshKeyName: ""`, instanceType, image))
	for _, manifest := range shape.manifests() {
		space.Apply("gitops", shorthand.Replace(manifest))
	}
	return c
}

func (s Shape) manifests() []string {
	template := "{kind: AWSMachineTemplate, metadata: {name: $name}, spec: {template: {spec: {$instance}}}}"
	if s.EKS {
		return slices.Concat([]string{template}, s.eks())
	}
	return slices.Concat([]string{template}, s.kubeadm())
}

func (s Shape) kubeadm() []string {
	balancer := "dnsResolutionCheck: None, loadBalancerType: " + map[bool]string{true: "classic", false: "nlb"}[s.Classic]
	if s.LoadBalancer != "" {
		balancer += ", name: " + s.LoadBalancer
	}
	all := []string{
		"{kind: AWSCluster, metadata: {name: $name}, spec: {$account, network: {vpc: {availabilityZoneUsageLimit: 1}}, controlPlaneLoadBalancer: {" + balancer + "}}}",
		`{kind: KubeadmControlPlane, metadata: {name: $name}, spec: {replicas: 1, version: $version, kubeadmConfigSpec: {preKubeadmCommands: [swapoff]},
  machineTemplate: {spec: {infrastructureRef: {$infra, kind: AWSMachineTemplate, name: $name}}}}}`,
		"{kind: KubeadmConfigTemplate, metadata: {name: $name}, spec: {template: {spec: {preKubeadmCommands: [swapoff]}}}}",
		cluster("AWSCluster", "KubeadmControlPlane"), deployment("KubeadmConfigTemplate"),
	}
	if !s.Pool {
		return all
	}
	return append(all, "{kind: KubeadmConfig, metadata: {name: $name-pool}, spec: {preKubeadmCommands: [swapoff]}}",
		"{kind: AWSMachinePool, metadata: {name: $name-pool}, spec: {minSize: 1, maxSize: 3, awsLaunchTemplate: {$instance}}}",
		pool("AWSMachinePool", "configRef: {$bootstrap, kind: KubeadmConfig, name: $name-pool}"))
}

func (s Shape) eks() []string {
	all := []string{
		"{kind: AWSManagedCluster, metadata: {name: $name}, spec: {}}",
		// EKS's endpoint is public by default. moto's is not, and the provider would ask for an update without end.
		`{kind: AWSManagedControlPlane, metadata: {name: $name}, spec: {$account, version: $version, endpointAccess: {public: true},
  network: {vpc: {availabilityZoneUsageLimit: 2}}}}`,
		"{kind: EKSConfigTemplate, metadata: {name: $name}, spec: {template: {spec: {}}}}",
		cluster("AWSManagedCluster", "AWSManagedControlPlane"), deployment("EKSConfigTemplate"),
	}
	if !s.Pool {
		return all
	}
	return append(all, "{kind: AWSManagedMachinePool, metadata: {name: $name-pool}, spec: {scaling: {minSize: 1, maxSize: 3}}}",
		pool("AWSManagedMachinePool", `dataSecretName: ""`))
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

// Ledger returns the calls that either side has made for the Cluster.
func (c *Cluster) Ledger() Ledger { return c.rig.cloud.ledger(c.account.id) }

// Instances returns the IDs of the Cluster's running instances, in order, as the cloud has them.
func (c *Cluster) Instances(t lab.T) (ids []string) {
	t.Helper()
	c.account.mutex.Lock()
	defer c.account.mutex.Unlock()
	running, err := c.account.instances(t.Context())
	lab.Must(t, err)
	for _, i := range running {
		ids = append(ids, i.ID)
	}
	return slices.Sorted(slices.Values(ids))
}
