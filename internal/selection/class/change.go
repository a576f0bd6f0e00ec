// Package class changes a Cluster's class and variables, and checks the result with Cluster API's own validation.
// It is pure: the caller reads the classes and their templates.
//
// A Change is a map of classes and a Conversion of variables. Apply makes the changed Cluster, Default adds the
// new class's defaults, Check says whether Cluster API would accept it, and Rollout whether Machines would be replaced.
package class

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Change is what is to become of class-based Clusters. Its zero value changes nothing.
type Change struct {
	// classes maps a class's name to its successor, whose namespace is empty if it stays the same.
	classes    map[string]object.Key
	conversion *Conversion
}

// NewChange reads pairs of the form old=new or old=namespace/new, and a conversion, which may be empty.
func NewChange(pairs []string, conversionName, conversion string) (Change, error) {
	change := Change{classes: map[string]object.Key{}}
	for _, pair := range pairs {
		old, successor, _ := strings.Cut(pair, "=")
		namespace, name, qualified := strings.Cut(successor, "/")
		if !qualified {
			namespace, name = "", successor
		}
		if _, twice := change.classes[old]; twice || len(validation.IsDNS1123Subdomain(old))+len(validation.IsDNS1123Subdomain(name)) > 0 {
			return change, fault.Usage("--class-map: %q is not old=new or old=namespace/new, or names its old class twice", pair)
		}
		change.classes[old] = object.KeyOf(object.ClusterClass, namespace, name)
	}
	for _, successor := range change.classes {
		// With a=b and b=c, a retried step would go on to change b to c.
		if next, chained := change.classes[successor.Name]; chained && (successor.Namespace == "" || next != successor) {
			return change, fault.Usage("--class-map: %s is both an old and a new class; change one class at a time", successor.Name)
		}
	}
	var err error
	if conversion != "" {
		change.conversion, err = ParseConversion(conversionName, conversion)
	}
	return change, err
}

// Concerns reports whether the change is meant for a Cluster: one of a mapped class or, without a map, of any class.
func (c Change) Concerns(cluster *object.Object) bool {
	current := cluster.Class()
	if len(c.classes) == 0 {
		return c.conversion != nil && !current.IsZero()
	}
	successor, mapped := c.classes[current.Name]
	return mapped && successor != current
}

// Unmatched returns a problem for each mapped class that none of the Clusters has, or has been taken from already.
func (c Change) Unmatched(clusters []*object.Object) []fault.Problem {
	var problems []fault.Problem
	for _, old := range slices.Sorted(maps.Keys(c.classes)) {
		if !slices.ContainsFunc(clusters, func(cluster *object.Object) bool {
			return cluster.Class().Name == old || cluster.Class().Name == c.classes[old].Name
		}) {
			problems = append(problems, fault.Problem{Rule: Rule, Object: "ClusterClass " + old, Cause: "no selected Cluster has this class", Remedy: "check --class-map"})
		}
	}
	return problems
}

// Apply returns the Cluster with its new class and converted variables. Field owners follow a renamed variable.
func (c Change) Apply(cluster *object.Object) (*object.Object, error) {
	if !c.Concerns(cluster) {
		return cluster, nil
	}
	if cluster.Kind.Version != supportedVersion {
		return cluster, fmt.Errorf("a change of class needs Cluster API's %s, and this Cluster is handled as %s", supportedVersion, cluster.Kind.Version)
	}
	changed, topology := editable(cluster)
	if successor, mapped := c.classes[cluster.Class().Name]; mapped {
		reference, _ := topology["classRef"].(map[string]any)
		reference["name"] = successor.Name
		if namespace := cmp.Or(successor.Namespace, text(reference, "namespace")); namespace != "" {
			reference["namespace"] = namespace
		}
	}
	if c.conversion == nil {
		return changed, nil
	}
	return changed, c.conversion.apply(changed, topology)
}

// editable returns a clone of a Cluster, and its topology, which may be changed to any depth.
func editable(cluster *object.Object) (*object.Object, map[string]any) {
	clone := cluster.Clone()
	clone.Body["spec"] = runtime.DeepCopyJSONValue(cluster.Body["spec"])
	topology, _ := object.Field[map[string]any](clone, "spec", "topology")
	return clone, topology
}

func text(fields map[string]any, name string) string {
	value, _ := fields[name].(string)
	return value
}

// entries returns the maps in the list at a path.
func entries(fields map[string]any, path ...string) []map[string]any {
	list, _ := object.Field[[]any](&object.Object{Body: fields}, path...)
	var found []map[string]any
	for _, element := range list {
		if entry, isMap := element.(map[string]any); isMap {
			found = append(found, entry)
		}
	}
	return found
}

var workerKinds = []string{"machineDeployments", "machinePools"}

// scope is one list of variables: the Cluster's own, or the overrides of its control plane or of one group of workers.
type scope struct {
	holder map[string]any
	path   []string
}

// scopes returns the Cluster's own variables first.
func scopes(topology map[string]any) []scope {
	all := []scope{{topology, []string{"variables"}}, {topology, []string{"controlPlane", "variables", "overrides"}}}
	eachWorkers(topology, func(_ string, workers scope) { all = append(all, workers) })
	return all
}

func (s scope) variables() []map[string]any { return entries(s.holder, s.path...) }

func (s scope) values() map[string]any {
	values := map[string]any{}
	for _, variable := range s.variables() {
		values[text(variable, "name")] = variable["value"]
	}
	return values
}

// replace sets the list. Cluster API refuses an empty list or map, so those are removed.
func (s scope) replace(variables []map[string]any) {
	list := make([]any, len(variables))
	for i, variable := range variables {
		list[i] = variable
	}
	setOrPrune(s.holder, s.path, list)
}

func setOrPrune(fields map[string]any, path []string, list []any) {
	size := len(list)
	if len(path) == 1 {
		fields[path[0]] = list
	} else {
		child, there := fields[path[0]].(map[string]any)
		if !there {
			child = map[string]any{}
		}
		setOrPrune(child, path[1:], list)
		fields[path[0]], size = child, len(child)
	}
	if size == 0 {
		delete(fields, path[0])
	}
}
