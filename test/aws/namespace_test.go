//go:build controllers

package aws

import (
	"fmt"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/aws"
)

// In another namespace, the provider would lose the one's load balancer, and replace the other's pool.
func TestToNamespace_IsRefusedWhereTheCloudWouldChange(t *testing.T) {
	t.Parallel()
	f := newFleet(t, aws.Shape{Name: "unnamed"}, aws.Shape{Name: "pooled", Pool: true, LoadBalancer: "pooled"})
	f.Target = f.Target.In(f.Namespace + "-other")
	proxy := f.Proxy()
	proxy.Hook(func(call *lab.Call) {
		if call.IsWrite() {
			t.Errorf("pivot wrote to the %s: %s %s", call.Side, call.Method, call.URL.Path)
		}
	})

	for _, m := range f.members {
		f.Pivot("move", "--cluster", m.Name, "--to-namespace", f.Target.Namespace).Expect(3, "--allow other-namespace")
	}

	f.expectNoChange("the refusals")

	// The risk is real, and the ledger shows it.
	proxy.Hook(nil)
	pooled := f.members[1]
	f.Pivot("move", "--cluster", pooled.Name, "--to-namespace", f.Target.Namespace, "--allow", "other-namespace").Expect(0)
	lab.Settles(t, func() error {
		changes := pooled.Ledger()[pooled.calls:].Changes()
		if len(changes.Where(func(call aws.Call) bool { return call.Action == "StartInstanceRefresh" })) == 0 {
			return fmt.Errorf("the provider has not begun to replace the pool:\n%s", changes)
		}
		return nil
	})
}

func TestToNamespace_NeedsNoFlagWhereTheProfileCallsItSafe(t *testing.T) {
	t.Parallel()
	f := newFleet(t, aws.Shape{Name: "named", LoadBalancer: "named"}, aws.Shape{Name: "classic", Classic: true})
	f.Target = f.Target.In(f.Namespace + "-other")

	f.Pivot("move", "--to-namespace", f.Target.Namespace).Expect(0)

	f.expectOnlyOn("the move", f.Target, f.Source)
	f.expectScaleDown(f.Target)
}
