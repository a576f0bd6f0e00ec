package e2e

import (
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// shortLease keeps the wait for a dead step short, and still outlasts a busy machine's hiccups.
const shortLease = "--lease=3s"

// direct adds the flags with which a run bypasses the case's proxy.
func direct(args ...string) []string {
	return append(args, "--kubeconfig", rig.Source.Kubeconfig, "--to-kubeconfig", rig.Target.Kubeconfig, "--lease=8s")
}

type matcher func(*lab.Call) bool

func write(side, method, resource string) matcher {
	return func(call *lab.Call) bool { return call.Is(side, method, resource) }
}

// reaches matches the saving of a phase in a record on the source.
func reaches(phase string) matcher {
	return func(call *lab.Call) bool {
		return call.Is("source", http.MethodPut, "configmaps") && call.Sends(`\"phase\": \"`+phase+`\"`)
	}
}

func anyWrite(call *lab.Call) bool { return call.IsWrite() && !call.IsRenewal() }

// nth matches only the nth request that match does.
func nth(n int, match matcher) matcher {
	var seen atomic.Int64
	return func(call *lab.Call) bool { return match(call) && seen.Add(1) == int64(n) }
}

// before does something once, just before the first matching request reaches its server. The test fails if none comes.
func before(proxy *lab.Proxy, match matcher, do func()) {
	first := nth(1, match)
	var done atomic.Bool
	proxy.Hook(func(call *lab.Call) {
		if first(call) {
			done.Store(true)
			do()
		}
	})
	proxy.T.Cleanup(func() {
		if !done.Load() {
			proxy.T.Errorf("pivot never sent the request that the test waits for")
		}
	})
}

// killAt runs pivot and kills it at a request, before or after the server has it. It reports whether pivot made that request.
func killAt(c *lab.Case, proxy *lab.Proxy, match matcher, afterwards bool, args ...string) bool {
	return c.KillAt(proxy, match, afterwards, append(args, shortLease)...)
}

// holdAt starts pivot, and returns once a request of its is held in the proxy. The returned function lets the request
// through and waits for the run. With freeze, the process is stopped meanwhile, so that its Lease runs out.
func holdAt(c *lab.Case, proxy *lab.Proxy, match matcher, freeze bool, args ...string) (resume func() lab.Result) {
	c.T.Helper()
	held, free, landed, first := make(chan struct{}), make(chan struct{}), make(chan struct{}), nth(1, match)
	let := sync.OnceFunc(func() { close(free) })
	c.T.Cleanup(let)
	proxy.Hook(func(call *lab.Call) {
		if first(call) {
			close(held)
			<-free
			call.Forward()
			close(landed)
		}
	})
	if freeze {
		args = append(args, shortLease)
	}
	run := c.Start(args...)
	select {
	case <-held:
	case <-run.Exited():
		c.T.Fatalf("pivot ended before the request: %+v", run.Result())
	}
	if freeze {
		run.Signal(syscall.SIGSTOP)
	}
	return func() lab.Result {
		let()
		<-landed
		run.Signal(syscall.SIGCONT)
		return run.Result()
	}
}

// lose makes a side answer nothing, as a load balancer with no server behind it does.
func lose(proxy *lab.Proxy, side string) {
	proxy.Hook(func(call *lab.Call) {
		if call.Side == side {
			call.Answer(http.StatusBadGateway, "")
		}
	})
}
