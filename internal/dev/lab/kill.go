package lab

import (
	"sync"
	"sync/atomic"
)

// KillAt runs pivot, and kills it at the first request that matches: before the server has that, or afterwards.
// It reports whether there was such a request. A run without one must succeed.
func (c *Case) KillAt(proxy *Proxy, matches func(*Call) bool, afterwards bool, args ...string) bool {
	c.T.Helper()
	started, handled := make(chan *Run, 1), make(chan struct{})
	var killed atomic.Bool
	var leases sync.Map
	proxy.Hook(func(call *Call) {
		if call.Resource == "leases" && call.Name != "" {
			leases.Store(lease{call.Side, call.Namespace, call.Name}, true)
		}
		if !matches(call) || killed.Swap(true) {
			return
		}
		defer close(handled)
		(<-started).Kill()
		if afterwards {
			call.Forward()
		}
		call.Drop()
	})
	run := c.Start(args...)
	started <- run
	result := run.Result()
	proxy.Hook(nil)
	if !killed.Load() {
		result.Expect(0)
		return false
	}
	<-handled
	// The next command need not wait for the dead one's Lease to run out.
	for key := range leases.Range {
		held, side := key.(lease), c.Source
		if held.side == c.Target.Side.Name {
			side = c.Target
		}
		side.In(held.namespace).Delete("Lease", held.name)
	}
	return true
}

type lease struct{ side, namespace, name string }
