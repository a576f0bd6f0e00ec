package aws

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// quiet is how long a provider must have made no call to count as having finished.
const quiet = 2 * time.Second

// AwaitRest waits until the Cluster runs on a side, with a Machine or a pool for each instance, and until its provider
// has finished. A copy may come with its status, so that provider must also have looked the Cluster's parts up in the
// cloud, later than the first since calls of the ledger. It returns when the rest began.
func (c *Cluster) AwaitRest(space lab.Space, since int) (began time.Time) {
	space.T.Helper()
	lab.Settles(space.T, func() error {
		before := c.Ledger()
		err := c.runs(space)
		if err == nil {
			err = c.lookedUp(space, before[since:])
		}
		if err == nil {
			began = time.Now()
			time.Sleep(quiet)
			if later := c.Ledger()[len(before):]; len(later) > 0 {
				err = fmt.Errorf("the cloud is still called:\n%s", later)
			}
		}
		if err != nil {
			failed := before.Where(func(call Call) bool { return call.Status >= http.StatusInternalServerError })
			return fmt.Errorf("%s is not at rest on the %s: %w\nthe cloud failed on:\n%s%s", c.Name, space.Side.Name, err, failed[max(0, len(failed)-5):], space.Side.LogTail(providerName))
		}
		return nil
	})
	return began
}

func (c *Cluster) list(space lab.Space, kind string) []lab.Object {
	return space.List(kind, "cluster.x-k8s.io/cluster-name="+c.Name)
}

func initialized(cluster *lab.Object) error {
	if lab.Text(cluster, "status", "initialization", "controlPlaneInitialized") != "true" {
		return fmt.Errorf("the control plane is not initialized: %s", lab.Text(cluster, "status"))
	}
	return nil
}

func (c *Cluster) runs(space lab.Space) error {
	if err := initialized(space.Get("Cluster", c.Name)); err != nil {
		return err
	}
	var managed []string
	for _, kind := range []string{"Machine", "MachineDeployment", "MachinePool", "AWSMachine"} {
		for _, o := range c.list(space, kind) {
			paused, _ := lab.Condition(&o, "Paused")
			running := paused == "False" && o.GetDeletionTimestamp() == nil
			switch kind {
			case "AWSMachine":
				// The provider deletes an instance's bootstrap data from the cloud once it has a Node.
				running = running && lab.Text(&o, "status", "ready") == "true" && lab.Text(&o, "spec", "cloudInit", "secretPrefix") == ""
			case "Machine":
				running = running && lab.Text(&o, "status", "phase") == "Running"
				managed = append(managed, InstanceOf(&o))
			default:
				running = running && lab.Text(&o, "status", "replicas") == lab.Text(&o, "spec", "replicas")
				ids, _, _ := unstructured.NestedStringSlice(o.Object, "spec", "providerIDList") // Only a pool has them.
				for _, id := range ids {
					managed = append(managed, path.Base(id))
				}
			}
			if !running {
				return fmt.Errorf("%s %s does not run: %v", kind, o.GetName(), o.Object["status"])
			}
		}
	}
	slices.Sort(managed)
	if instances := c.Instances(space.T); !slices.Equal(managed, instances) {
		return fmt.Errorf("it manages %v, and the cloud runs %v", managed, instances)
	}
	return nil
}

// lookedUp looks for a call that comes late in the reconcile of each of the provider's objects.
func (c *Cluster) lookedUp(space lab.Space, calls Ledger) error {
	var wanted []string
	switch {
	case c.EKS:
		wanted = []string{"/addons"}
	case c.Classic:
		wanted = []string{"ConfigureHealthCheck"}
	default:
		wanted = []string{"DescribeListeners"}
	}
	if c.Pool {
		wanted = append(wanted, "DescribeAutoScalingGroups")
	}
	for _, machine := range c.list(space, "Machine") {
		wanted = append(wanted, InstanceOf(&machine))
	}
	for _, text := range wanted {
		if !slices.ContainsFunc(calls, func(call Call) bool { return call.Side == space.Side.Name && call.Mentions(text) }) {
			return fmt.Errorf("its provider has made no call with %s", text)
		}
	}
	return nil
}

// InstanceOf returns the ID of a Machine's instance.
func InstanceOf(machine *lab.Object) string {
	return path.Base(lab.Text(machine, "spec", "providerID"))
}
