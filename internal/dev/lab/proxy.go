package lab

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/rest"
)

// Call is one request on its way through a Proxy. Unless a hook answers or drops it, it goes on to the server.
type Call struct {
	*http.Request
	// Side is "source" or "target". Namespace, Resource and Name are from the path.
	Side, Namespace, Resource, Name string

	body     []byte
	next     http.Handler
	answered *httptest.ResponseRecorder
}

// IsWrite reports whether the request changes anything. Reviews and dry runs do not.
func (c *Call) IsWrite() bool {
	return c.Method != http.MethodGet && !c.URL.Query().Has("dryRun") && !strings.HasSuffix(c.Resource, "reviews")
}

// IsRenewal reports whether the request only keeps or frees a Lease. Those come by the clock, not by the move's progress.
func (c *Call) IsRenewal() bool { return c.Resource == "leases" && c.Method == http.MethodPut }

// Is reports whether the request is this write.
func (c *Call) Is(side, method, resource string) bool {
	return c.IsWrite() && c.Side == side && c.Method == method && c.Resource == resource
}

// Sends reports whether the request's body has the text.
func (c *Call) Sends(text string) bool { return bytes.Contains(c.body, []byte(text)) }

// Object returns the whole object that the request sends, or nil.
func (c *Call) Object() *Object {
	sent := &Object{}
	if sent.UnmarshalJSON(c.body) != nil {
		return nil
	}
	return sent
}

// IsWatch reports whether the request opens a watch.
func (c *Call) IsWatch() bool { return c.URL.Query().Has("watch") }

// Forward lets the server have the request now, even if its sender has died. The reply waits for the hook's end.
func (c *Call) Forward() {
	if c.answered == nil {
		c.answered = httptest.NewRecorder()
		c.next.ServeHTTP(c.answered, c.WithContext(context.WithoutCancel(c.Context())))
	}
}

// Answer replies in the server's place.
func (c *Call) Answer(status int, body string) http.Header {
	c.answered = httptest.NewRecorder()
	c.answered.Code, c.answered.Body = status, bytes.NewBufferString(body)
	c.answered.Header().Set("Content-Type", "application/json")
	return c.answered.Header()
}

// Drop cuts the connection without a reply.
func (c *Call) Drop() { panic(http.ErrAbortHandler) }

// Proxy stands between pivot and both sides.
type Proxy struct {
	T       T
	hook    atomic.Pointer[func(*Call)]
	observe func(side *Side, call *Call, forward func())
	// writing is read-locked by each write under way.
	writing sync.RWMutex
}

// Hook sets what is done with each request from now on. nil lets all pass.
func (p *Proxy) Hook(hook func(*Call)) { p.hook.Store(&hook) }

// Drain waits for the writes that a killed process has left on their way.
func (p *Proxy) Drain() {
	p.writing.Lock()
	defer p.writing.Unlock()
}

// Proxy routes the case's runs through a proxy. An observer checks the one-driver promise at every write.
func (c *Case) Proxy() *Proxy {
	c.T.Helper()
	return c.ProxyWith(c.observe)
}

// ProxyWith is Proxy with an observer of the caller's own, which has to call forward.
func (c *Case) ProxyWith(observe func(side *Side, call *Call, forward func())) *Proxy {
	c.T.Helper()
	p := &Proxy{T: c.T, observe: observe}
	p.Hook(nil)
	c.Kubeconfig, c.ToKubeconfig = p.serve(c, c.Lab.Source), p.serve(c, c.Lab.Target)
	return p
}

// ReverseProxy returns a handler that passes requests on to the side as its administrator.
func (s *Side) ReverseProxy(t T) http.Handler {
	t.Helper()
	transport, err := rest.TransportFor(s.Config)
	Must(t, err)
	address, err := url.Parse(s.Config.Host)
	Must(t, err)
	return &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(address) }, Transport: transport, ErrorLog: log.New(io.Discard, "", 0)}
}

func (p *Proxy) serve(c *Case, side *Side) string {
	reverse := side.ReverseProxy(c.T)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A request that was cut short is the server's to refuse.
		r.Body = io.NopCloser(bytes.NewReader(body))
		call := NewCall(side.Name, r)
		call.body = body
		if call.IsWrite() {
			p.writing.RLock()
			defer p.writing.RUnlock()
		}
		call.next = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			p.observe(side, call, func() { reverse.ServeHTTP(w, r) })
		})
		if hook := *p.hook.Load(); hook != nil {
			hook(call)
		}
		if call.answered == nil {
			call.next.ServeHTTP(w, r)
			return
		}
		maps.Copy(w.Header(), call.answered.Header())
		w.WriteHeader(call.answered.Code)
		_, _ = call.answered.Body.WriteTo(w)
	}))
	c.T.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return c.WriteFile(KubeconfigFor(server.URL, nil, ""))
}

// NewCall reads what a request is about from its path.
func NewCall(side string, r *http.Request) *Call {
	call, parts := &Call{Request: r, Side: side}, strings.Split(strings.Trim(r.URL.Path, "/"), "/")
	prefix := 3 // apis/group/version
	if parts[0] == "api" {
		prefix = 2
	}
	parts = append(parts[min(prefix, len(parts)):], "", "", "", "")
	if parts[0] == "namespaces" && parts[2] != "" {
		call.Namespace, parts = parts[1], parts[2:]
	}
	call.Resource, call.Name = parts[0], parts[1]
	return call
}

// WriteFile puts content into a new scratch file, and returns its path.
func (c *Case) WriteFile(content []byte) string {
	c.T.Helper()
	file, err := os.CreateTemp(c.Lab.Dir, "file-")
	Must(c.T, err)
	_, err = file.Write(content)
	Must(c.T, errors.Join(err, file.Close()))
	return file.Name()
}
