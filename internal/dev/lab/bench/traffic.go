package main

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// traffic is what one run has sent to both sides.
type traffic struct{ requests, roundTrips int }

// span is the time from a request's arrival to the end of its reply.
type span struct{ began, ended time.Time }

// meter notes requests. It is safe for concurrent use.
type meter struct {
	mutex    sync.Mutex
	requests int
	spans    []span
}

// metered returns a case that reaches both sides through proxies, which delay each request. seen ends them, and tells what has passed.
func metered(c *lab.Case, delay time.Duration) (proxied *lab.Case, seen func() traffic) {
	m := &meter{}
	var servers []*httptest.Server
	serve := func(side *lab.Side) (kubeconfig string) {
		server := httptest.NewUnstartedServer(m.before(side.ReverseProxy(c.T), delay))
		server.EnableHTTP2 = true
		server.StartTLS()
		servers = append(servers, server)
		return c.WriteFile(lab.KubeconfigFor(server.URL, lab.CertificateOf(server), ""))
	}
	proxied = new(*c)
	proxied.Kubeconfig, proxied.ToKubeconfig = serve(c.Lab.Source), serve(c.Lab.Target)
	return proxied, func() traffic {
		for _, server := range servers {
			server.Close()
		}
		return m.traffic()
	}
}

func (m *meter) before(next http.Handler, delay time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began := time.Now()
		m.mutex.Lock()
		m.requests++
		m.mutex.Unlock()
		if isWaitedFor(lab.NewCall("", r)) {
			defer func() {
				ended := time.Now()
				m.mutex.Lock()
				defer m.mutex.Unlock()
				m.spans = append(m.spans, span{began, ended})
			}()
		}
		time.Sleep(delay)
		next.ServeHTTP(w, r)
	})
}

// isWaitedFor leaves out the requests that run beside a mover's work.
func isWaitedFor(call *lab.Call) bool {
	return !call.IsWatch() && !call.IsRenewal() && call.Resource != "events"
}

func (m *meter) traffic() traffic {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return traffic{requests: m.requests, roundTrips: longestChain(m.spans)}
}

// longestChain returns the most spans of which each begins after the one before has ended.
// Taking the one that ends first always leaves the most room for the rest.
func longestChain(spans []span) (length int) {
	var free time.Time
	for _, s := range slices.SortedFunc(slices.Values(spans), func(a, b span) int { return a.ended.Compare(b.ended) }) {
		if !s.began.Before(free) {
			length, free = length+1, s.ended
		}
	}
	return length
}
