// Package kube is one cluster's connection: discovery, reads, conditional writes, retries and a bound on concurrency.
//
// Every request is retried while its failure is transient, so any write may reach the server twice.
// Each one therefore carries the UID and resourceVersion that it was computed from.
package kube

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

const (
	// firstContact is how long a server that has never answered is tried. A wrong address should not look like a hang.
	firstContact = 8 * time.Second
	// requestTimeout is a little over the API server's own.
	requestTimeout = 65 * time.Second
)

// The sides of a move.
const (
	Source = "source"
	Target = "target"
)

// Options say how a cluster is talked to.
type Options struct {
	// Side is Source or Target.
	Side        string
	Concurrency int
	// RetryTimeout is how long one request is retried.
	RetryTimeout time.Duration
	Log          *slog.Logger
	// Warn receives the server's warnings and those of discovery.
	Warn func(text string)
	// Guard is asked before every write, and stops it with an error.
	Guard func() error
	// MayWatch says that the user may watch every kind, so that large ones need be listed only once.
	MayWatch bool
	// AsksUser has the user's name looked up in the background, for the record and the report.
	AsksUser bool
}

// Cluster is a connection to one API server. It is safe for concurrent use.
type Cluster struct {
	Options
	Config *rest.Config
	// ID is the UID of kube-system, which is the same under whatever address the cluster is reached.
	ID    types.UID
	Kinds object.Kinds

	*connection
	// data holds the Secrets and ConfigMaps that were read or written, by UID.
	data    sync.Map
	secrets *secretValues
	// namespaces holds the names of those that were found.
	namespaces sync.Map
}

// connection is what all the moves of one process share of a server.
type connection struct {
	rest     *rest.RESTClient
	metadata metadata.Interface
	throttle *throttle
	index    *index
	user     func() (string, error)
	// awaySince is when the server stopped answering, or nil while it answers.
	awaySince atomic.Pointer[time.Time]
}

// With returns the same connection for another move. They share one bound on requests, but no Secret.
func (c *Cluster) With(options Options) *Cluster {
	return &Cluster{Options: options, Config: c.Config, ID: c.ID, Kinds: maps.Clone(c.Kinds), connection: c.connection, secrets: &secretValues{}}
}

// WithRetryTimeout returns the connection for the same move, with requests that give up sooner.
func (c *Cluster) WithRetryTimeout(most time.Duration) *Cluster {
	short := c.With(c.Options)
	short.RetryTimeout, short.secrets = min(c.RetryTimeout, most), c.secrets
	return short
}

// Connect reaches the server, and learns its identity and its kinds.
func Connect(ctx context.Context, config *rest.Config, options Options) (*Cluster, error) {
	c, err := Dial(ctx, config, options)
	if err != nil {
		return nil, err
	}
	return c, c.Discover(ctx)
}

// Dial reaches the server and learns its identity, but not yet its kinds.
func Dial(ctx context.Context, config *rest.Config, options Options) (*Cluster, error) {
	c, err := New(config, options)
	if err != nil {
		return nil, fault.Usage("the %s's kubeconfig cannot be used: %w; check it with kubectl", options.Side, err)
	}
	ctx, cancel := context.WithTimeout(ctx, 2*firstContact)
	defer cancel()
	c.RetryTimeout = min(options.RetryTimeout, firstContact)
	system, err := c.Get(ctx, object.KeyOf(object.Namespace, "", metav1.NamespaceSystem))
	c.RetryTimeout = options.RetryTimeout
	switch {
	case fault.Code(err) == fault.CodeTemporary:
		return nil, fault.Temporary("the %s at %s does not answer: %w; check the address, or try again later", c.Side, config.Host, err)
	case fault.HTTPStatus(err) == 403:
		return nil, fault.Refuse(fault.Problem{
			Rule: "permission", Cause: err.Error(), Remedy: "grant the roles in docs/permissions.md to the " + c.Side + "'s user",
		})
	case err != nil:
		return nil, fault.Usage("the %s at %s cannot be used with this kubeconfig: %w; check it with kubectl", c.Side, config.Host, err)
	case system == nil:
		return nil, fault.Temporary("the %s at %s has no kube-system namespace yet; try again later", c.Side, config.Host)
	}
	c.ID = system.Meta.UID
	if options.AsksUser {
		c.askUser(context.WithoutCancel(ctx))
	}
	return c, nil
}

// New prepares a connection without a request. It knows only Namespaces and Secrets.
func New(base *rest.Config, options Options) (*Cluster, error) {
	config := rest.CopyConfig(base)
	config.QPS = -1 // The server's own fairness and Concurrency bound the load.
	config.UserAgent = object.Manager
	config.WarningHandler = rest.NoWarnings{}
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	c := &Cluster{Options: options, Config: config, secrets: &secretValues{}, connection: &connection{throttle: newThrottle(options.Concurrency), index: newIndex()}}
	config.Wrap(c.throttle.observe)
	raw := rest.CopyConfig(config)
	raw.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	c.Kinds = object.Kinds{
		object.Namespace: {GroupKind: object.Namespace, Resource: "namespaces", Version: "v1"},
		object.Secret:    {GroupKind: object.Secret, Resource: "secrets", Version: "v1", Namespaced: true},
	}
	var err error
	if c.rest, err = rest.UnversionedRESTClientFor(raw); err != nil {
		return nil, err
	}
	c.metadata, err = metadata.NewForConfig(config)
	return c, err
}

// Serves reports whether the cluster has the kind.
func (c *Cluster) Serves(kind schema.GroupKind) bool {
	_, served := c.Kinds[kind]
	return served
}

// at points a request at a kind in a namespace, and below that at a name and a subresource.
func (c *Cluster) at(request *rest.Request, groupKind schema.GroupKind, namespace string, below ...string) *rest.Request {
	kind := c.Kinds[groupKind]
	path := []string{"apis", kind.Group, kind.Version}
	if kind.Group == "" {
		path = []string{"api", kind.Version}
	}
	if kind.Namespaced && namespace != "" {
		path = append(path, "namespaces", namespace)
	}
	return request.AbsPath(append(append(path, kind.Resource), below...)...)
}
