package main

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

func TestLongestChain(t *testing.T) {
	for name, test := range map[string]struct {
		seconds [][2]int64
		want    int
	}{
		"no request":                        {nil, 0},
		"one after the other":               {[][2]int64{{0, 1}, {2, 3}, {4, 5}}, 3},
		"one begins as another ends":        {[][2]int64{{0, 1}, {1, 2}}, 2},
		"all at once":                       {[][2]int64{{0, 5}, {1, 4}, {2, 6}}, 1},
		"a slow one hides no others":        {[][2]int64{{0, 9}, {1, 2}, {3, 4}, {5, 6}}, 3},
		"each overlaps only its neighbours": {[][2]int64{{0, 3}, {2, 5}, {4, 7}, {6, 9}}, 2},
		"in any order":                      {[][2]int64{{4, 5}, {0, 1}, {2, 3}}, 3},
	} {
		var spans []span
		for _, s := range test.seconds {
			spans = append(spans, span{time.Unix(s[0], 0), time.Unix(s[1], 0)})
		}
		if got := longestChain(spans); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestMeter_CountsEveryRequestAndChainsOnlySome(t *testing.T) {
	const leases = "/apis/coordination.k8s.io/v1/namespaces/a/leases"
	for _, test := range []struct {
		method, path string
		roundTrips   int
	}{
		{http.MethodGet, "/api/v1/namespaces/a/secrets", 1},
		{http.MethodGet, "/apis", 1},
		{http.MethodPost, leases, 1},
		{http.MethodPut, leases + "/move", 0},
		{http.MethodGet, "/api/v1/namespaces/a/secrets?watch=true", 0},
		{http.MethodPost, "/api/v1/namespaces/a/events", 0},
		{http.MethodPost, "/apis/events.k8s.io/v1/namespaces/a/events", 0},
	} {
		m := &meter{}
		m.before(http.NotFoundHandler(), 0).ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), test.method, test.path, nil))
		if got, want := m.traffic(), (traffic{requests: 1, roundTrips: test.roundTrips}); got != want {
			t.Errorf("%s %s: got %+v, want %+v", test.method, test.path, got, want)
		}
	}
}
