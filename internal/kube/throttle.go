package kube

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// throttle bounds the requests under way to one server. When API Priority and Fairness turns one away, all of them
// wait as long as it says and the bound halves; each bound's worth of answers then raises it by one.
type throttle struct {
	mutex sync.Mutex
	most  int
	// bound is at most most, and answered counts the answers since it last changed.
	bound, answered, running int
	quietUntil               time.Time
	// waiting are the requests without a place, oldest first. Closing one gives it its place.
	waiting []chan struct{}
}

func newThrottle(most int) *throttle { return &throttle{most: most, bound: most} }

// enter waits for a place, which leave gives back.
func (t *throttle) enter(ctx context.Context) error {
	admitted := make(chan struct{})
	t.change(func() { t.waiting = append(t.waiting, admitted) })
	select {
	case <-admitted:
		return nil
	case <-ctx.Done():
		go func() {
			<-admitted
			t.leave()
		}()
		return context.Cause(ctx)
	}
}

func (t *throttle) leave() { t.change(func() { t.running-- }) }

// change edits the state, and admits the requests that then have room.
func (t *throttle) change(edit func()) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	edit()
	for len(t.waiting) > 0 && t.running < t.bound && !time.Now().Before(t.quietUntil) {
		close(t.waiting[0])
		t.waiting, t.running = t.waiting[1:], t.running+1
	}
}

// observe sits in the transport, because some of client-go's clients retry a 429 without a word.
func (t *throttle) observe(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		response, err := next.RoundTrip(request)
		switch {
		case err != nil:
		case response.StatusCode == http.StatusTooManyRequests:
			seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // Without one, the least wait applies.
			t.pushedBack(time.Duration(seconds) * time.Second)
		default:
			t.change(func() {
				if t.answered++; t.answered >= t.bound && t.bound < t.most && !time.Now().Before(t.quietUntil) {
					t.bound, t.answered = t.bound+1, 0
				}
			})
		}
		return response, err
	})
}

func (t *throttle) pushedBack(wait time.Duration) {
	// However long a server asks for, a request gets to find out that its patience has ended.
	wait = min(max(wait, 100*time.Millisecond), 10*time.Second)
	t.change(func() {
		if time.Now().Before(t.quietUntil) {
			return // The requests of one burst are turned away together, and count once.
		}
		t.bound, t.answered, t.quietUntil = max(1, min(t.bound, t.running)/2), 0, time.Now().Add(wait)
		time.AfterFunc(wait, func() { t.change(func() {}) })
	})
}
