package kube

import (
	"context"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// warmUp is how long after an outage a 403 or a 404 may only mean that the server has not loaded its roles and CRDs yet.
const warmUp = 3 * time.Second

// conversionTimeout is long enough to ride out the loss of one replica of a conversion webhook.
const conversionTimeout = 2 * time.Second

type conversionFailFastKey struct{}

// WithoutAwaitingConversion returns a context whose requests soon give up on a conversion webhook that is down.
func WithoutAwaitingConversion(ctx context.Context) context.Context {
	return context.WithValue(ctx, conversionFailFastKey{}, true)
}

// IsConversionFailure reports whether the server could not answer because a CRD's conversion webhook failed.
func IsConversionFailure(err error) bool {
	return fault.HTTPStatus(err) != 0 && strings.Contains(err.Error(), "conversion webhook for")
}

func newBackoff() wait.DelayFunc {
	return wait.Backoff{Duration: 20 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 100, Cap: 2 * time.Second}.DelayFunc()
}

// retry sends a request until it succeeds, fails permanently, or RetryTimeout has passed.
func (c *Cluster) retry(ctx context.Context, send func(context.Context) error) error {
	started, backoff := time.Now(), newBackoff()
	var lastAway time.Time
	for {
		err := c.once(ctx, send)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		status := fault.HTTPStatus(err)
		warmingUp := (status == http.StatusForbidden || status == http.StatusNotFound) && time.Since(lastAway) < warmUp
		if !fault.Transient(err) && (!warmingUp || isObjectAbsent(err)) {
			return err
		}
		// During an outage the timeout counts from its start, so queued requests do not each wait for the whole of it.
		if since := c.awaySince.Load(); since != nil {
			lastAway = time.Now()
			if since.Before(started) {
				started = *since
			}
		}
		delay := backoff()
		if seconds, told := apierrors.SuggestsClientDelay(err); told {
			delay = max(delay, time.Duration(seconds)*time.Second)
		}
		timeout := c.RetryTimeout
		if IsConversionFailure(err) && ctx.Value(conversionFailFastKey{}) != nil {
			timeout = min(timeout, conversionTimeout)
		}
		if time.Since(started)+delay > timeout {
			return err
		}
		c.Log.DebugContext(ctx, "retrying a request", "side", c.Side, "status", status, "after", delay.Round(time.Millisecond))
		if err := Sleep(ctx, delay); err != nil {
			return err
		}
	}
}

func (c *Cluster) once(ctx context.Context, send func(context.Context) error) error {
	if err := c.throttle.enter(ctx); err != nil {
		return err
	}
	defer c.throttle.leave()
	bounded, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := send(bounded)
	if fault.Unreachable(err) {
		c.awaySince.CompareAndSwap(nil, new(time.Now()))
	} else if ctx.Err() == nil {
		c.awaySince.Store(nil)
	}
	return err
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
