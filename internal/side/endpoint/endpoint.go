// Package endpoint is a command's connections to the source and the target: their kubeconfigs, the proof that a side
// is lost, and the credential of a target that is a workload cluster.
package endpoint

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// maxOutage is how long a request is retried at most, however long --wait is.
const maxOutage = 2 * time.Minute

// Endpoints are the two connections.
type Endpoints struct {
	// Source is nil in a mode without one, and Target until it is connected.
	Source, Target *kube.Cluster
	// SourceRebuilt says that another cluster answers at the lost source's address.
	SourceRebuilt bool

	Request *request.Request
	Log     *slog.Logger
	Warn    func(string)
	// MayWrite is asked before every write, and stops it with an error.
	MayWrite func() error

	sourceConfig, targetConfig kube.Kubeconfig
	// earlyTarget waits for the connection that was begun beside the source's.
	earlyTarget func() (*kube.Cluster, error)
	shared      sharedConnections
}

// ConnectSource reaches the source.
func (e *Endpoints) ConnectSource(ctx context.Context) (err error) {
	e.Source, err = kube.Connect(ctx, e.sourceConfig.Config, e.options(kube.Source))
	e.shared.discovered = time.Now()
	return fault.RefuseDenial(err)
}

// BeginTarget starts to reach the target in the background, if its kubeconfig is at hand.
func (e *Endpoints) BeginTarget(ctx context.Context) {
	if target := e.targetConfig.Config; target != nil {
		options := e.options(kube.Target)
		e.earlyTarget = kube.Ahead(func() (*kube.Cluster, error) { return kube.Connect(ctx, target, options) })
	}
}

// ConnectTarget reaches the target, or waits for BeginTarget to.
func (e *Endpoints) ConnectTarget(ctx context.Context, kubeconfig *rest.Config) error {
	connect := e.earlyTarget
	e.earlyTarget = nil
	if connect == nil {
		connect = func() (*kube.Cluster, error) { return kube.Connect(ctx, kubeconfig, e.options(kube.Target)) }
	}
	target, err := connect()
	if err != nil {
		return fault.RefuseDenial(err)
	}
	e.setTarget(target)
	return nil
}

// ConnectAnother reaches one more target, for an audit.
func (e *Endpoints) ConnectAnother(ctx context.Context, target config.Target) (*kube.Cluster, error) {
	kubeconfig, err := kube.LoadKubeconfig("to-kubeconfig", target.Kubeconfig, target.Context)
	if err != nil {
		return nil, err
	}
	other := &Endpoints{Source: e.Source, Request: e.Request, Log: e.Log, Warn: e.Warn, MayWrite: e.MayWrite}
	if err := other.ConnectTarget(ctx, kubeconfig.Config); err != nil {
		return nil, err
	}
	return other.Target, other.RequireTwoClusters()
}

func (e *Endpoints) setTarget(target *kube.Cluster) {
	e.Target = target
	if e.Source != nil {
		kube.Agree(e.Source, target)
	}
}

// TargetKinds returns the kinds that the target serves, or nil while it is not connected.
func (e *Endpoints) TargetKinds() object.Kinds {
	if e.Target == nil {
		return nil
	}
	return e.Target.Kinds
}

// IsTarget reports whether the target is connected, and is this recorded side.
func (e *Endpoints) IsTarget(side record.Side) bool { return e.Target != nil && e.Target.ID == side.ID }

// IsGivenTarget reports whether the target's kubeconfig leads to a recorded side. An empty Side stands for any.
func (e *Endpoints) IsGivenTarget(side record.Side) bool {
	switch given := e.targetConfig.Config; {
	case given == nil:
		return false
	case side.ID == "":
		return true
	case e.Target != nil:
		return e.IsTarget(side)
	default:
		return side.InCluster || given.Host == side.Server
	}
}

// RequireTwoClusters refuses a target that is the source. It compares identities, because one cluster can have many addresses.
func (e *Endpoints) RequireTwoClusters() error {
	if e.Source == nil || e.Target == nil || e.Source.ID != e.Target.ID {
		return nil
	}
	return fault.Refuse(fault.Problem{
		Rule:   "same-cluster",
		Cause:  fmt.Sprintf("the source at %s and the target at %s are the same cluster", e.Source.Config.Host, e.Target.Config.Host),
		Remedy: "check both kubeconfigs and their contexts",
	})
}

func (e *Endpoints) options(side string) kube.Options {
	c := e.Request.Options
	return kube.Options{
		Side: side, Concurrency: c.Concurrency, RetryTimeout: min(c.Wait, maxOutage), Log: e.Log, Warn: e.serverWarning, Guard: e.MayWrite,
		// No conditional write would catch a reading of copies, or for a backup, that was out of date.
		MayWatch: side == kube.Source && e.Request.Mode != request.Backup && c.Backup == "" && !e.Request.OnlyLooks,
		AsksUser: !e.Request.OnlyLooks,
	}
}

func (e *Endpoints) serverWarning(text string) {
	// Any mover draws these: it creates Clusters beside a paused class, and keeps finalizers as it finds them.
	expected := strings.Contains(text, "Cluster refers to ClusterClass") || strings.Contains(text, "prefer a domain-qualified finalizer name")
	fromServer := strings.Contains(text, " says: ")
	if hide := e.Request.Options.HideAPIWarnings; !fromServer || hide == "none" || (hide == "default" && !expected) {
		e.Warn(text)
	}
}

// Describe names a cluster for a report, and is nil if the cluster is.
func Describe(c *kube.Cluster) *report.Side {
	if c == nil {
		return nil
	}
	return &report.Side{Server: c.Config.Host, ID: string(c.ID), User: c.User()}
}

// discoveryTTL is how long one discovery serves new batches. The objects of a kind that it lacks would go unseen.
const discoveryTTL = 30 * time.Second

// sharedConnections are those that a wave shares with its batches.
type sharedConnections struct {
	mutex          sync.Mutex
	source, target *kube.Cluster
	discovered     time.Time
}

// ShareWith gives a batch of this wave the same connections. It is safe for concurrent use.
func (e *Endpoints) ShareWith(ctx context.Context, batch *Endpoints) error {
	s := &e.shared
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.source == nil {
		s.source, s.target = e.Source, e.Target
	}
	if time.Since(s.discovered) > discoveryTTL {
		if err := s.rediscover(ctx); err != nil {
			return err
		}
	}
	batch.sourceConfig, batch.targetConfig = e.sourceConfig, e.targetConfig
	batch.Source = s.source.With(batch.options(kube.Source))
	if s.target != nil {
		batch.setTarget(s.target.With(batch.options(kube.Target)))
	}
	return nil
}

// rediscover works on copies, because running batches still read the kinds that they were given.
func (s *sharedConnections) rediscover(ctx context.Context) error {
	sides := []*kube.Cluster{s.source.With(s.source.Options)}
	if s.target != nil {
		sides = append(sides, s.target.With(s.target.Options))
	}
	if err := kube.Each(ctx, len(sides), sides, func(ctx context.Context, side *kube.Cluster) error { return side.Discover(ctx) }); err != nil {
		return err
	}
	s.source, s.discovered = sides[0], time.Now()
	if s.target != nil {
		s.target = sides[1]
	}
	return nil
}
