package lab

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const probeName = "webhook-probe"

// Verdict is a webhook's answer. Its zero value admits the request.
type Verdict struct {
	Denial, Warning string
	// Patch is a JSON patch, and Down makes the webhook fail in place of an answer.
	Patch string
	Down  bool
}

// Webhook puts a real admission webhook before the writes to one resource in the namespace, until the test ends.
func (s Space) Webhook(resource string, judge func(*admissionv1.AdmissionRequest) Verdict) {
	s.T.Helper()
	var called atomic.Bool
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if json.NewDecoder(r.Body).Decode(&review) != nil {
			return
		}
		var verdict Verdict
		called.Store(true)
		if review.Request.Resource.Resource == resource && review.Request.Name != probeName {
			verdict = judge(review.Request)
		}
		if verdict.Down {
			panic(http.ErrAbortHandler)
		}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: verdict.Denial == "", Result: &metav1.Status{Message: verdict.Denial}}
		if verdict.Warning != "" {
			review.Response.Warnings = []string{verdict.Warning}
		}
		if verdict.Patch != "" {
			review.Response.Patch, review.Response.PatchType = []byte(verdict.Patch), new(admissionv1.PatchTypeJSONPatch)
		}
		_ = json.NewEncoder(w).Encode(review)
	}))
	s.T.Cleanup(server.Close)
	s.Create().Temporary(fmt.Sprintf(`{kind: MutatingWebhookConfiguration, metadata: {name: %[1]s-%[2]s}, webhooks: [{name: %[2]s.lab.test,
  sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: %[3]q, caBundle: %[4]s}, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}},
  rules: [{operations: ["*"], apiGroups: ["*"], apiVersions: ["*"], resources: [%[2]s, limitranges]}]}]}`,
		s.Namespace, resource, server.URL, base64.StdEncoding.EncodeToString(CertificateOf(server))))
	probe := &Object{Object: map[string]any{"apiVersion": "v1", "kind": "LimitRange", "metadata": map[string]any{"name": probeName}}}
	Eventually(s.T, func() error {
		_, err := s.Client("LimitRange").Create(s.context(), probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if !called.Load() {
			return fmt.Errorf("the webhook is not in force yet (%w)", err)
		}
		return nil
	})
}

// CertificateOf returns a test server's certificate as PEM.
func CertificateOf(server *httptest.Server) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
}
