package breakage

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// The labels by which the operator capi-to-argocd says which Cluster a Secret is for.
const (
	argoClusterNamespace = "capi-to-argocd/cluster-namespace"
	argoClusterSecret    = "capi-to-argocd/cluster-secret-name"
)

// registers reports whether an Argo CD cluster Secret leads to a Cluster.
func registers(secret, cluster *object.Object) bool {
	name, written := cluster.Meta.Name, secret.Meta.Labels
	if namespace := written[argoClusterNamespace]; namespace != "" {
		return namespace == cluster.Meta.Namespace && written[argoClusterSecret] == name+"-kubeconfig"
	}
	port, _ := object.Field[int64](cluster, "spec", "controlPlaneEndpoint", "port")
	host := cluster.Text("spec", "controlPlaneEndpoint", "host")
	if server, err := url.Parse(secret.Text("server")); err == nil && host != "" && server.Hostname() == host && cmp.Or(server.Port(), "443") == strconv.FormatInt(port, 10) {
		return true
	}
	return secret.ClusterName() == name || slices.Contains([]string{name, cluster.Key().Path(), cluster.Meta.Namespace + "-" + name}, secret.Text("name"))
}

// releaseIn returns the Helm release that a Secret is the record of, as namespace/name, or "".
func releaseIn(secret *object.Object) string {
	if secret.Meta.Labels["owner"] != "helm" {
		return ""
	}
	return secret.Meta.Namespace + "/" + secret.Meta.Labels["name"]
}

// isRanchersRecord goes by the labels that Rancher Turtles gives the Cluster which it imports.
func isRanchersRecord(o *object.Object, cluster object.Key) bool {
	const owner = "cluster-api.cattle.io/capi-cluster-owner"
	return o.Meta.Labels[owner] == cluster.Name && cmp.Or(o.Meta.Labels[owner+"-ns"], o.Meta.Namespace) == cluster.Namespace
}

// drains follows Cluster API: a rule holds in its namespace, and one without terms holds for every Machine.
func (s search) drains(rule, cluster *object.Object) bool {
	terms, _ := object.Field[[]any](rule, "spec", "machines")
	return rule.Meta.Namespace == cluster.Meta.Namespace && slices.ContainsFunc(s.machines[cluster.Key()], func(machine *object.Object) bool {
		return len(terms) == 0 || slices.ContainsFunc(terms, func(written any) bool {
			term, _ := written.(map[string]any)
			return selection.Selects(term, "selector", machine) && selection.Selects(term, "clusterSelector", cluster)
		})
	})
}

// discoveryOf returns which Clusters a workload scales, or nil if it is no cluster autoscaler for Cluster API.
func discoveryOf(workload *object.Object) func(cluster *object.Object) bool {
	containers, _ := object.Field[[]any](workload, "spec", "template", "spec", "containers")
	var words []string
	for _, written := range containers {
		container, _ := written.(map[string]any)
		for _, field := range []string{"command", "args"} {
			list, _ := container[field].([]any)
			for _, word := range list {
				words = append(words, strings.Fields(fmt.Sprint(word))...)
			}
		}
	}
	if line := strings.Join(words, "="); !strings.Contains(line, "--cloud-provider=clusterapi") {
		return nil
	}
	var terms []labels.Set
	for _, word := range words {
		if _, term, is := strings.Cut(word, "clusterapi:"); is {
			fields, _ := labels.ConvertSelectorToLabelsMap(term) // One that cannot be read may match any.
			terms = append(terms, fields)
		}
	}
	return func(cluster *object.Object) bool {
		return len(terms) == 0 || slices.ContainsFunc(terms, func(term labels.Set) bool {
			return cmp.Or(term["namespace"], cluster.Meta.Namespace) == cluster.Meta.Namespace && cmp.Or(term["clusterName"], cluster.Meta.Name) == cluster.Meta.Name
		})
	}
}
