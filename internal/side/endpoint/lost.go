package endpoint

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// lostAfter is how long a side that is said to be lost gets to show otherwise.
const lostAfter = 3 * time.Second

// SideOf returns a connected cluster as a record names it.
func SideOf(cluster *kube.Cluster) record.Side {
	side := record.Side{ID: cluster.ID, Server: cluster.Config.Host, InCluster: cluster.Config.BearerTokenFile == podAccountDir+"token"}
	if side.InCluster {
		side.CAs = authorities(cluster.Config)
	}
	return side
}

// authorities returns the sums of the certificates that a kubeconfig trusts. One that cannot be read proves nothing.
func authorities(kubeconfig *rest.Config) []string {
	loaded := &rest.Config{TLSClientConfig: rest.TLSClientConfig{CAFile: kubeconfig.CAFile, CAData: kubeconfig.CAData}}
	_ = rest.LoadTLSFiles(loaded)
	certificates, _ := cert.ParseCertsPEM(loaded.CAData)
	var sums []string
	for _, certificate := range certificates {
		sums = append(sums, fmt.Sprintf("%x", sha256.Sum256(certificate.Raw)))
	}
	return sums
}

// leadsTo reports whether a kubeconfig is that of a recorded side. A pod's address for its own cluster is the same
// in most clusters and works nowhere else, so such a side is known by its certificate authority.
func leadsTo(kubeconfig *rest.Config, recorded record.Side) bool {
	if !recorded.InCluster {
		return kubeconfig.Host == recorded.Server
	}
	return slices.ContainsFunc(authorities(kubeconfig), func(sum string) bool { return slices.Contains(recorded.CAs, sum) })
}

// RequireSourceLost refuses while the recorded source answers.
func (e *Endpoints) RequireSourceLost(ctx context.Context, recorded record.Side) (err error) {
	e.SourceRebuilt, err = e.requireLost(ctx, kube.Source, e.sourceConfig.Config, recorded)
	return err
}

// RequireTargetLost refuses while the recorded target answers.
func (e *Endpoints) RequireTargetLost(ctx context.Context, kubeconfig *rest.Config, recorded record.Side) error {
	_, err := e.requireLost(ctx, kube.Target, kubeconfig, recorded)
	return err
}

// requireLost accepts silence, or a rebuilt cluster, at the recorded address. What happens at another proves nothing.
func (e *Endpoints) requireLost(ctx context.Context, side string, kubeconfig *rest.Config, recorded record.Side) (rebuilt bool, _ error) {
	options := e.options(side)
	options.RetryTimeout = lostAfter
	reached, err := kube.Dial(ctx, kubeconfig, options)
	silent := fault.Code(err) == fault.CodeTemporary && fault.HTTPStatus(err) != http.StatusTooManyRequests
	problem := fault.Problem{
		Rule: "not-lost", Object: "move " + e.Request.Name, Cause: fmt.Sprintf("the %s at %s still answers", side, kubeconfig.Host),
		Remedy: fmt.Sprintf("run the command without --%s-lost", side),
	}
	switch {
	case ctx.Err() != nil:
		return false, context.Cause(ctx)
	case silent && (leadsTo(kubeconfig, recorded) || slices.Contains(e.Request.Options.Allow, config.AllowOtherAddress)):
		return false, nil
	case err != nil && !silent:
		problem.Cause += ", though with an error: " + err.Error()
	case !silent && reached.ID != recorded.ID && kubeconfig.Host == recorded.Server && !recorded.InCluster:
		return true, nil
	case silent || reached.ID != recorded.ID:
		problem.Cause = fmt.Sprintf("its %s was at %s, not at %s", side, recorded.Server, kubeconfig.Host)
		problem.Remedy = fmt.Sprintf("give the lost %s's own kubeconfig, so that its silence can be checked, or vouch for this one with --allow other-address", side)
		if recorded.InCluster {
			problem.Cause = fmt.Sprintf("its %s was the cluster that it ran in, and nothing shows that %s is an address of that one", side, kubeconfig.Host)
		}
	}
	return false, fault.Refuse(problem)
}
