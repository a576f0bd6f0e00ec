package endpoint

import (
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"

	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

func TestLeadsTo_KnowsAPodsOwnClusterByItsAuthority(t *testing.T) {
	kubeconfig := func(host string, ca []byte) *rest.Config {
		return &rest.Config{Host: host, TLSClientConfig: rest.TLSClientConfig{CAData: ca}}
	}
	ours, _, err := cert.GenerateSelfSignedCertKey("ours", nil, nil)
	theirs, _, otherErr := cert.GenerateSelfSignedCertKey("theirs", nil, nil)
	if err != nil || otherErr != nil {
		t.Fatal(err, otherErr)
	}
	const service, outside = "https://127.96.0.1", "https://127.0.0.2"
	inCluster := record.Side{Server: service, InCluster: true, CAs: authorities(kubeconfig(service, ours))}
	for name, test := range map[string]struct {
		config   *rest.Config
		recorded record.Side
		want     bool
	}{
		"its own kubeconfig from outside": {kubeconfig(outside, ours), inCluster, true},
		"another cluster's":               {kubeconfig(outside, theirs), inCluster, false},
		"a pod of another cluster":        {kubeconfig(service, theirs), inCluster, false},
		"one without an authority":        {kubeconfig(outside, nil), inCluster, false},
		"a record without an authority":   {kubeconfig(outside, ours), record.Side{Server: service, InCluster: true}, false},
		"an ordinary side at its address": {kubeconfig(outside, nil), record.Side{Server: outside}, true},
		"an ordinary side at another one": {kubeconfig(service, ours), record.Side{Server: outside}, false},
	} {
		if got := leadsTo(test.config, test.recorded); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
