package rules

import (
	"context"
	"fmt"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

// lasting is how long a credential has to work: through a move with its retries, and then a rollback by hand.
const lasting = 2 * time.Hour

// shortCredential refuses a --to-cluster whose kubeconfig a provider keeps renewing, as on EKS. The pause stops that,
// and neither the move nor its rollback could then reach the target. A kubeconfig that the user gave can be replaced, and draws a warning.
func (s Servers) shortCredential(_ context.Context, in Input) (result Result, _ error) {
	now := time.Now()
	expiry := kube.Expiry(s.Endpoints.Target.Config, now)
	if expiry.IsZero() || expiry.Sub(now) >= lasting || (in.Open && !in.Staged) {
		return result, nil
	}
	if in.Selection.ToCluster == "" {
		result.warnf("the target's credential expires within %s; a move that takes longer needs a new kubeconfig to finish or to roll back", lasting)
		return result, nil
	}
	result.refuseUnless(in.Selection.Allows(config.AllowShortCredential), fault.Problem{
		Rule: config.AllowShortCredential, Object: "Cluster " + in.Selection.ToCluster,
		Cause: fmt.Sprintf("its kubeconfig expires within %s, and the pause stops it from being renewed", lasting),
		Remedy: "make one that lasts with rbac/kubeconfig.sh on that cluster, and give it with --to-kubeconfig or --to-kubeconfig-secret; " +
			"or give --allow short-credential",
	})
	return result, nil
}
