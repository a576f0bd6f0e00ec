package aws

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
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
	c.GiveKeys(space)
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
	apply := func(manifests []string) {
		for _, manifest := range manifests {
			space.Apply("gitops", shorthand.Replace(manifest))
		}
	}
	controlPlane, workers := shape.manifests()
	apply(controlPlane)
	if c.EKS {
		// An EKSConfig that is older than this moment can miss it, and then waits ten minutes for the provider's next round.
		lab.Settles(t, func() error { return initialized(space.Get("Cluster", c.Name)) })
	}
	apply(workers)
	return c
}

// GiveKeys applies the Secret of the Cluster's identity on a side.
func (c *Cluster) GiveKeys(space lab.Space) {
	space.In(providerNamespace).Apply("gitops", fmt.Sprintf("{kind: Secret, metadata: {name: %s-%s}, stringData: {AccessKeyID: %q, SecretAccessKey: %s}}",
		space.Namespace, c.Name, c.account.id, lab.SecretMarker))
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

// LockOut makes the cloud deny a side's calls for the Cluster, until letIn is called.
func (c *Cluster) LockOut(side *lab.Side) (letIn func()) {
	set := func(name string) {
		c.account.mutex.Lock()
		defer c.account.mutex.Unlock()
		c.account.lockedOut = name
	}
	set(side.Name)
	return func() { set("") }
}
