package selection

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

func TestSelect_LeavesNothingToTheGarbageCollector(t *testing.T) {
	hosted := []string{"Cluster a", "Deployment d: {owners: [Cluster a]}"}
	nested := []string{"Cluster a", "Cluster b: {owners: [Cluster a]}"}
	selectCases{
		"a built-in dependent is refused": {hosted, onlyA, outcome{Moved: "Cluster a", Bystanders: "Deployment d", Problems: "lost-dependent: Deployment d"}},
		"an included kind moves":          {hosted, Scope{Include: kind("Deployment")}, outcome{Moved: "Cluster a, Deployment d"}},
		"an abandoned kind is given up":   {hosted, Scope{Abandon: kind("Deployment")}, outcome{Moved: "Cluster a", Left: "Deployment d"}},
		"an owned Cluster is refused":     {nested, onlyA, outcome{Moved: "Cluster a", Bystanders: "Cluster b", Problems: "lost-dependent: Cluster b"}},
		"an owned Cluster can be picked":  {nested, Scope{}, outcome{Moved: "Cluster a, Cluster b"}},
		"a dependent with another owner stays": {
			[]string{"Cluster a", "Deployment other", "Deployment d: {owners: [Cluster a, Deployment other]}"},
			onlyA, outcome{Moved: "Cluster a", Left: "Deployment d", Bystanders: "Deployment d"},
		},
		"an excluded dependent is refused": {
			[]string{"Cluster a", "Widget w: {owners: [Cluster a]}"}, Scope{Exclude: keys("Widget w")},
			outcome{Moved: "Cluster a", Left: "Widget w", Bystanders: "Widget w", Problems: "lost-dependent: Widget w"},
		},
	}.run(t)
}

func TestSelect_NamesWhatLooksRelatedAndStays(t *testing.T) {
	selectCases{
		"by the Cluster's name": {
			[]string{
				"Cluster a", "ConfigMap labelled: {metadata: {labels: {cluster.x-k8s.io/cluster-name: a}}}",
				"Widget named: {spec: {clusterName: a}}", "Widget unrelated: {spec: {clusterName: b}}",
			},
			onlyA, outcome{Moved: "Cluster a", Left: "ConfigMap labelled, Widget named"},
		},
		"by an exclusion without a namespace": {
			[]string{"ClusterClass x", "ClusterClass z"}, Scope{Exclude: sets.New(object.KeyOf(object.ClusterClass, "", "x"))},
			outcome{Moved: "ClusterClass z", Left: "ClusterClass x"},
		},
	}.run(t)
}
