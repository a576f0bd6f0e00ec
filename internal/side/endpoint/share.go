package endpoint

import (
	"context"
	"sync"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/kube"
)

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
