package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// releaseTime is all that a step that was told to stop spends on giving its Lease back.
const releaseTime = 700 * time.Millisecond

var errLeaseLost = fault.Temporary("this step could not renew its Lease, so it stopped; run the command again")

// Lease is the right to work on one move.
type Lease struct {
	resourcelock.Interface
	duration time.Duration
	// renewed is when the last successful renewal was sent.
	renewed atomic.Pointer[time.Time]
	// holder and theirs are who last held the Lease, and for how long.
	holder  atomic.Pointer[string]
	theirs  atomic.Int64
	denied  chan error
	stop    context.CancelFunc
	stopped chan struct{}
}

// Lock takes the Lease beside the record, waiting out a dead holder. lost is called if it cannot be renewed.
func (s *Store) Lock(ctx context.Context, duration time.Duration, lost func(error), waiting func(string)) (*Lease, error) {
	if s.stored == nil {
		if err := s.cluster.EnsureNamespace(ctx, metav1.ObjectMeta{Name: s.namespace}); err != nil {
			return nil, err
		}
	}
	client, err := coordinationv1.NewForConfig(s.cluster.Config)
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	duration = duration.Truncate(time.Second) // leaseDurationSeconds has no fractions.
	lease := &Lease{duration: duration, denied: make(chan error, 1), stopped: make(chan struct{}), Interface: &resourcelock.LeaseLock{
		LeaseMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: s.name}, Client: client, Labels: Labels("lease"),
		LockConfig: resourcelock.ResourceLockConfig{Identity: fmt.Sprintf("%s/%d/%s", host, os.Getpid(), rand.Text()[:6])},
	}}
	acquired := make(chan struct{})
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lease, LeaseDuration: duration, RenewDeadline: duration * 3 / 4, RetryPeriod: min(duration/10, time.Second), ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(context.Context) { close(acquired) }, OnStoppedLeading: func() {}},
	})
	if err != nil {
		return nil, err
	}
	// The Lease outlives ctx, so that it is given back only after the step's last request has ended.
	running, stop := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), logr.Discard()))
	lease.stop = stop
	go func() {
		defer close(lease.stopped)
		elector.Run(running)
		if running.Err() == nil {
			lost(errLeaseLost)
		}
	}()
	if err := lease.await(ctx, acquired, waiting); err != nil {
		lease.Release()
		return nil, fmt.Errorf("take Lease %s/%s on the %s: %w", s.namespace, s.name, s.cluster.Side, err)
	}
	return lease, nil
}

// await waits for the Lease. It gives up if the holder keeps renewing it, because that process is alive.
func (l *Lease) await(ctx context.Context, acquired <-chan struct{}, waiting func(string)) error {
	started, named := time.Now(), l.Identity()
	for {
		select {
		case <-acquired:
			return nil
		case err := <-l.denied:
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(100 * time.Millisecond):
		}
		if holder := l.holder.Load(); holder != nil && *holder != "" && *holder != named && *holder != l.Identity() {
			named = *holder
			waiting(fmt.Sprintf("waiting %s for a step's Lease to run out, in case it has died (%s)", time.Duration(l.theirs.Load()), named))
		}
		if time.Since(started) < 2*max(l.duration, time.Duration(l.theirs.Load()))+2*time.Second {
			continue
		}
		if holder := l.holder.Load(); holder != nil && *holder != "" {
			return fault.Temporary("a running step (%s) holds the move; let it end, and run the command again", *holder)
		}
		return fault.Temporary("the server did not take it; run the command again")
	}
}

// Check fails once the Lease may have run out. A process that was frozen learns it here, before its next write.
func (l *Lease) Check() error {
	if time.Since(*l.renewed.Load()) >= l.duration {
		return errLeaseLost
	}
	return nil
}

// Release gives the Lease back. If that fails, the next step waits it out.
func (l *Lease) Release() {
	l.stop()
	select {
	case <-l.stopped:
	case <-time.After(releaseTime):
	}
}

// Get notes the holder, for the message to a step that has to give up.
func (l *Lease) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	state, raw, err := l.Interface.Get(ctx)
	if err == nil {
		l.theirs.Store(int64(time.Duration(state.LeaseDurationSeconds) * time.Second))
		l.holder.Store(&state.HolderIdentity)
	}
	return state, raw, l.noteDenial(err)
}

// Create notes when the Lease was taken.
func (l *Lease) Create(ctx context.Context, state resourcelock.LeaderElectionRecord) error {
	return l.noteRenewal(time.Now(), l.Interface.Create(ctx, state))
}

// Update notes when the Lease was renewed.
func (l *Lease) Update(ctx context.Context, state resourcelock.LeaderElectionRecord) error {
	// When it releases, the elector does not check who holds the Lease now, and would release a successor's.
	if holder := l.holder.Load(); state.HolderIdentity == "" && holder != nil && *holder != l.Identity() {
		return nil
	}
	return l.noteRenewal(time.Now(), l.Interface.Update(ctx, state))
}

func (l *Lease) noteRenewal(sent time.Time, err error) error {
	// A renewal after the Lease has expired does not count: another step may have run in the meantime.
	if last := l.renewed.Load(); err == nil && (last == nil || sent.Sub(*last) < l.duration) {
		l.renewed.Store(&sent)
	}
	return l.noteDenial(err)
}

// noteDenial passes on an error that the elector would retry for ever.
func (l *Lease) noteDenial(err error) error {
	if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
		select {
		case l.denied <- err:
		default:
		}
	}
	return err
}
