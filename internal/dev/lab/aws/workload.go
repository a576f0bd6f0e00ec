package aws

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const accountLabel = "lab.test/account"

// workloadObjects are what kubeadm and EKS leave in a cluster, and the controllers look for.
const workloadObjects = `{kind: ConfigMap, metadata: {name: kubeadm-config, namespace: kube-system},
  data: {ClusterConfiguration: "{apiVersion: kubeadm.k8s.io/v1beta4, kind: ClusterConfiguration}"}}
---
{kind: DaemonSet, metadata: {name: aws-node, namespace: kube-system}, spec: {selector: {matchLabels: {app: aws-node}},
  template: {metadata: {labels: {app: aws-node}}, spec: {containers: [{name: aws-node, image: registry.invalid/cni}]}}}}`

// workload is one Cluster's API server. All share one real server, behind fronts that each list only their own Nodes.
// A front takes any credentials, and so also the tokens of EKS.
type workload struct {
	server      *lab.Side
	account     string
	url         string
	certificate []byte
}

func newWorkload(t lab.T, server *lab.Side, account string) *workload {
	t.Helper()
	w, reverse := &workload{server: server, account: account}, server.ReverseProxy(t)
	front := httptest.NewTLSServer(http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
		r.Header.Del("Authorization")
		if query := r.URL.Query(); r.URL.Path == "/api/v1/nodes" {
			query.Set("labelSelector", strings.TrimSuffix(w.selector()+","+query.Get("labelSelector"), ","))
			r.URL.RawQuery = query.Encode()
		}
		reverse.ServeHTTP(response, r)
	}))
	t.Cleanup(func() {
		_ = front.Listener.Close() // A watch that came back would keep Close waiting.
		front.CloseClientConnections()
		front.Close()
	})
	w.url, w.certificate = front.URL, lab.CertificateOf(front)
	return w
}

func (w *workload) selector() string { return accountLabel + "=" + w.account }

// setNodes makes a Ready Node for each instance, and removes the others.
func (w *workload) setNodes(ctx context.Context, running []instance) error {
	client := w.server.Typed.CoreV1().Nodes()
	nodes, err := client.List(ctx, metav1.ListOptions{LabelSelector: w.selector()})
	if err != nil {
		return err
	}
	for _, node := range nodes.Items {
		if at := slices.IndexFunc(running, func(i instance) bool { return i.ID == node.Name }); at >= 0 {
			running = slices.Delete(running, at, at+1)
		} else if deleteErr := client.Delete(ctx, node.Name, metav1.DeleteOptions{}); !apierrors.IsNotFound(deleteErr) {
			err = errors.Join(err, deleteErr)
		}
	}
	for _, i := range running {
		_, createErr := client.Create(ctx, &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: i.ID, Labels: map[string]string{accountLabel: w.account}},
			Spec:       corev1.NodeSpec{ProviderID: "aws:///" + i.Zone + "/" + i.ID},
			Status:     corev1.NodeStatus{Conditions: healthy()},
		}, metav1.CreateOptions{})
		err = errors.Join(err, createErr)
	}
	return err
}

func healthy() []corev1.NodeCondition {
	conditions := []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}}
	for _, pressure := range []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure} {
		conditions = append(conditions, corev1.NodeCondition{Type: pressure, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()})
	}
	return conditions
}
