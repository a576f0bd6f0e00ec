package lab

import (
	"bytes"
	"context"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// observe checks the one-driver promise around one request: nothing is deleted that a controller could act on, and no
// Cluster is unpaused on both sides. A read that fails, as during a restart, is ignored.
func (c *Case) observe(side *Side, call *Call, forward func()) {
	if !call.IsWrite() || call.Namespace != c.Namespace {
		forward()
		return
	}
	ctx := context.WithoutCancel(call.Context())
	if call.Method == http.MethodDelete {
		deleted := &Object{}
		if body, err := side.Typed.RESTClient().Get().AbsPath(call.URL.Path).DoRaw(ctx); err == nil && deleted.UnmarshalJSON(body) == nil && !call.spares(deleted) {
			for _, annotation := range []string{"cluster.x-k8s.io/paused", "clusterctl.cluster.x-k8s.io/delete-for-move"} {
				if _, has := deleted.GetAnnotations()[annotation]; !has {
					c.T.Errorf("%s/%s was deleted on the %s without the annotation %s", call.Resource, call.Name, side.Name, annotation)
				}
			}
		}
	}
	forward()
	if call.Resource != "clusters" {
		return
	}
	live := map[string]int{}
	for _, side := range []*Side{c.Lab.Target, c.Lab.Source} {
		client, err := side.Client("Cluster", c.Namespace)
		if err != nil {
			return
		}
		clusters, err := client.List(ctx, metav1.ListOptions{})
		if err != nil {
			return
		}
		for _, cluster := range clusters.Items {
			if Text(&cluster, "spec", "paused") != "true" {
				live[cluster.GetName()]++
				if live[cluster.GetName()] == 2 {
					c.T.Errorf("Cluster %s is unpaused on both sides", cluster.GetName())
				}
			}
		}
	}
}

// spares reports whether a DELETE will fail because its UID precondition names an earlier object of that name.
func (c *Call) spares(o *Object) bool {
	return bytes.Contains(c.body, []byte(`"uid"`)) && !bytes.Contains(c.body, []byte(o.GetUID()))
}
