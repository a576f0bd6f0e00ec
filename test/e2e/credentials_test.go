package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// kubeconfigWithToken reaches the target through a server that takes just this token.
func kubeconfigWithToken(c *lab.Case, token string) []byte {
	target := rig.Target.ReverseProxy(c.T)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		r.Header.Del("Authorization")
		target.ServeHTTP(w, r)
	}))
	c.T.Cleanup(server.Close)
	return lab.KubeconfigFor(server.URL, lab.CertificateOf(server), token)
}

func TestCredential_OneThatThePauseWouldEndIsRefusedInTime(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	kubeconfig := kubeconfigWithToken(c, "k8s-aws-v1.token")
	c.Source.Apply("manager", fmt.Sprintf("{kind: Secret, metadata: {name: c0-kubeconfig}, stringData: {value: %q}}", kubeconfig))
	originals := c.Source.Snapshot()

	onSource(c).Pivot("move", "--to-cluster", "c0").Expect(3, "the pause stops it from being renewed")

	c.Same("the source was written", lab.DiffUntouched(originals, c.Source.Snapshot()))
	c.Pivot("preflight", "--to-kubeconfig", c.WriteFile(kubeconfig)).Expect(0, "expires within 2h")
	onSource(c).Pivot("preflight", "--to-cluster", "c0", "--allow", "short-credential").Expect(0)
}

func TestCredential_TheOIDCProviderWorks(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	token := "head." + base64.RawURLEncoding.EncodeToString([]byte(`{"exp": 4000000000}`)) + ".signature"
	kubeconfig, err := clientcmd.Load(kubeconfigWithToken(c, token))
	lab.Must(t, err)
	for _, user := range kubeconfig.AuthInfos {
		user.Token = ""
		user.AuthProvider = &clientcmdapi.AuthProviderConfig{Name: "oidc", Config: map[string]string{"idp-issuer-url": "https://127.0.0.1:1", "client-id": "pivot", "id-token": token}}
	}
	content, err := clientcmd.Write(*kubeconfig)
	lab.Must(t, err)

	c.Pivot("preflight", "--to-kubeconfig", c.WriteFile(content)).Expect(0)
}

func TestRun_KeepsTheCredentialOfToClusterUntilItsEnd(t *testing.T) {
	c := onSource(parallelCase(t))
	smallCluster(c)
	c.Source.Apply("manager", fmt.Sprintf("{kind: Secret, metadata: {name: c0-kubeconfig}, stringData: {value: %q}}", kubeconfigWithToken(c, "static")))
	originals := c.Source.Snapshot()
	c.Env = []string{"PIVOT_RUN_ID=" + c.Namespace, "PIVOT_OPTIONS=--to-cluster c0"}
	c.Pivot("preflight", "--dry-run", "--save-plan", "run:").Expect(0)

	for _, step := range slices.Concat(eightSteps[1:], []string{"audit"}) {
		c.Pivot(step, "--plan", "run:").Expect(0)
	}
	c.Pivot("end-run").Expect(0, "is done")

	c.ExpectMoved(originals)
	expectEqual(t, "the kept credential", c.Source.In("capi-pivot").Get("Secret", "target-"+c.Namespace), nil)
}

func TestStatus_PrintsMetricsThatPromtoolTakes(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Steps("pause")
	promtool, err := lab.Promtool(t.Context())
	lab.Must(t, err)

	metrics := c.Pivot("status", "-o", "prometheus").Expect(0, `capi_pivot_move_paused_since_timestamp_seconds{incoming="false",move="`+c.Namespace).Stdout

	check := exec.CommandContext(t.Context(), promtool, "check", "metrics")
	check.Stdin = strings.NewReader(metrics)
	if output, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	c.Steps("rollback")
}
