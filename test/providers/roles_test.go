//go:build providers

package providers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const recordNamespace, withNamespace = "capi-pivot", "with-namespace"

// grant is the shipped roles of a source or of a target, with a provider's component or with none.
type grant struct{ role, component string }

var (
	granting    sync.Mutex
	kubeconfigs = map[grant]map[*lab.Side]string{}
)

// kubeconfig returns that of an account which has nothing but the grant.
func (g grant) kubeconfig(t lab.T, side *lab.Side) string {
	t.Helper()
	granting.Lock()
	defer granting.Unlock()
	if kubeconfigs[g] == nil {
		objects := g.render(t)
		kubeconfigs[g] = map[*lab.Side]string{rig.Source: g.install(t, rig.Source, objects), rig.Target: g.install(t, rig.Target, objects)}
	}
	return kubeconfigs[g][side]
}

// suffix keeps the grants on one server apart.
func (g grant) suffix() string { return strings.TrimSuffix("-"+g.role+"-"+g.component, "-") }

// render follows docs/permissions.md.
func (g grant) render(t lab.T) []*lab.Object {
	t.Helper()
	dir := filepath.Join(rig.Dir, "roles"+g.suffix())
	rbac, err := filepath.Rel(dir, filepath.Join(rig.Root, "rbac")) // kustomize takes no absolute path.
	lab.Must(t, err)
	overlay := fmt.Sprintf("nameSuffix: %s\nresources: [%q]\n", g.suffix(), filepath.Join(rbac, g.role))
	if g.component != "" {
		folder := filepath.Join(rbac, "providers", g.component)
		if g.component == withNamespace {
			folder = filepath.Join(rbac, g.component)
		}
		overlay += fmt.Sprintf("components: [%q]\n", folder)
	}
	lab.Must(t, lab.WriteFile(filepath.Join(dir, "kustomization.yaml"), strings.NewReader(overlay), 0o600))
	kubectl, err := lab.Program(t.Context(), "kubectl", "kubernetes-client")
	lab.Must(t, err)
	command := exec.CommandContext(t.Context(), kubectl, "kustomize", dir)
	command.Env, command.Stderr = []string{"HOME=" + rig.Dir}, os.Stderr
	rendered, err := command.Output()
	lab.Must(t, err)
	objects, err := lab.Parse(string(rendered))
	lab.Must(t, err)
	return objects
}

func (g grant) install(t lab.T, side *lab.Side, objects []*lab.Object) (kubeconfig string) {
	t.Helper()
	ctx, account := t.Context(), "capi-pivot"+g.suffix()
	lab.Must(t, side.Install(ctx, objects...))
	// The authorizer reads roles through a cache.
	lab.Eventually(t, func() error {
		review, err := side.Typed.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               "system:serviceaccount:" + recordNamespace + ":" + account,
				ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "list", Resource: "secrets"},
			},
		}, metav1.CreateOptions{})
		if err == nil && !review.Status.Allowed {
			return fmt.Errorf("%s is not bound to its roles", account)
		}
		return err
	})
	forADay := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(24 * 3600))}} // As rbac/kubeconfig.sh asks.
	token, err := side.Typed.CoreV1().ServiceAccounts(recordNamespace).CreateToken(ctx, account, forADay, metav1.CreateOptions{})
	lab.Must(t, err)
	kubeconfig = filepath.Join(side.Dir, account+".kubeconfig")
	lab.Must(t, os.WriteFile(kubeconfig, lab.KubeconfigFor(side.Config.Host, side.Config.CAData, token.Status.Token), 0o600))
	return kubeconfig
}

// between returns the case as one that moves from one side to the other, under the shipped roles and a component. A side may be nil.
func (f *fleet) between(from, to *lab.Side, component string) *lab.Case {
	f.T.Helper()
	c := *f.Case
	c.Kubeconfig, c.ToKubeconfig = grant{"source", component}.kubeconfig(f.T, from), grant{"target", component}.kubeconfig(f.T, to)
	return &c
}
