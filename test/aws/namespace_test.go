//go:build controllers

package aws

import (
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/lab"
	"github.com/capi-pivot/capi-pivot/internal/lab/aws"
)

// In another namespace, the provider would lose the one's load balancer, and replace the other's pool.
func TestToNamespace_IsRefused(t *testing.T) {
	t.Parallel()
	f := newFleet(t, aws.Shape{Name: "unnamed"}, aws.Shape{Name: "pooled", Pool: true, LoadBalancer: "pooled"})
	f.Proxy().Hook(func(call *lab.Call) {
		if call.IsWrite() {
			t.Errorf("pivot wrote to the %s: %s %s", call.Side, call.Method, call.URL.Path)
		}
	})

	for _, m := range f.members {
		f.Pivot("move", "--cluster", m.Name, "--to-namespace", f.Namespace+"-other").Expect(3, "--allow other-namespace")
	}

	f.expectNoChange("the refusals")
}
