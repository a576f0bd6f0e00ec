package class

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/core/webhooks/admission"
	"sigs.k8s.io/cluster-api/feature"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Rule is the rule that a Cluster breaks when it does not fit the class that it will have.
const Rule = "class"

const supportedVersion = "v1beta2"

var gates sync.Mutex

// withTopology turns on the gate that Cluster API's validation reads from a global of its own, and returns the way to put that back.
// A program that embeds the mover may have its own use for it.
func withTopology() (restore func(), _ error) {
	set := func(on bool) error {
		return feature.MutableGates.SetFromMap(map[string]bool{string(feature.ClusterTopology): on})
	}
	gates.Lock()
	was := feature.Gates.Enabled(feature.ClusterTopology)
	return func() {
		_ = set(was) // It was set a moment ago.
		gates.Unlock()
	}, set(true)
}

// Supported reports whether an object is in the version that Cluster API's validation takes.
func Supported(o *object.Object) bool { return o.Kind.Version == supportedVersion }

// Ready reports whether Cluster API's webhooks can use a class to default and check its Clusters.
func Ready(class *object.Object) bool {
	variables := class.Condition(clusterv1.ClusterClassVariablesReadyCondition)
	return class.Reconciled() && (variables.True || !variables.Present)
}

// typedClass returns a class as if it were reconciled. Without a status, its variables are those of its spec.
func typedClass(class *object.Object) (*clusterv1.ClusterClass, error) {
	typed := &clusterv1.ClusterClass{}
	if err := class.Into(typed); err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", class.Key(), err)
	}
	if !Ready(class) {
		typed.Status.Variables = nil
		for _, variable := range typed.Spec.Variables {
			typed.Status.Variables = append(typed.Status.Variables, clusterv1.ClusterClassStatusVariable{
				Name: variable.Name, DefinitionsConflict: new(false),
				Definitions: []clusterv1.ClusterClassStatusVariableDefinition{{From: clusterv1.VariableDefinitionFromInline, Required: variable.Required, Schema: variable.Schema}},
			})
		}
	}
	typed.Status.ObservedGeneration = typed.Generation
	typed.Status.Conditions = []metav1.Condition{{Type: clusterv1.ClusterClassVariablesReadyCondition, Status: metav1.ConditionTrue}}
	return typed, nil
}

// Default returns the Cluster with its class's variable defaults, and those as name=value. A
// Cluster that cannot be defaulted comes back as it is, and Check says why.
func Default(cluster, class *object.Object) (*object.Object, []string) {
	typed := &clusterv1.Cluster{}
	definitions, err := typedClass(class)
	if err != nil || !Supported(cluster) || len(roundedVariables(cluster)) > 0 || cluster.Into(typed) != nil || len(admission.DefaultVariables(typed, definitions)) > 0 {
		return cluster, nil
	}
	result, err := object.From(cluster.Kind, typed)
	if err != nil {
		return cluster, nil
	}
	defaulted, topology := editable(cluster)
	filled, _ := object.Field[map[string]any](result, "spec", "topology")
	var shown []string
	for i, s := range scopes(topology) {
		before, after := s.values(), scopes(filled)[i]
		for _, variable := range after.variables() {
			if name := text(variable, "name"); !reflect.DeepEqual(before[name], variable["value"]) {
				value, _ := json.Marshal(variable["value"]) // It was decoded from JSON.
				shown = append(shown, name+"="+string(value))
			}
		}
		s.replace(after.variables())
	}
	return defaulted, shown
}

// Update is a Cluster before and after a change, each with its class.
type Update struct{ Old, OldClass, New, NewClass *object.Object }

// Check returns what Cluster API's webhooks would say to the update. A create on the target escapes part of that.
func (u Update) Check(ctx context.Context) ([]fault.Problem, error) {
	var before, after clusterv1.Cluster
	oldClass, oldErr := typedClass(u.OldClass)
	newClass, newErr := typedClass(u.NewClass)
	restore, gateErr := withTopology()
	defer restore()
	if err := errors.Join(oldErr, newErr, u.Old.Into(&before), u.New.Into(&after), gateErr); err != nil {
		return nil, err
	}
	// The webhook compares classes only if their names differ, and these may be two versions of one.
	before.Namespace, before.Spec.Topology.ClassRef = after.Namespace, clusterv1.ClusterClassRef{Name: "the-old-" + oldClass.Name}
	webhook := &admission.Cluster{Client: classReader{classes: map[client.ObjectKey]*clusterv1.ClusterClass{
		before.GetClassKey(): oldClass, after.GetClassKey(): newClass,
	}}}
	var problems []fault.Problem
	add := func(cause, remedy string) {
		problems = append(problems, fault.Problem{
			Rule: Rule, Object: u.Old.Key().String(), Cause: fmt.Sprintf("with class %s, %s", u.NewClass.Key().Path(), cause), Remedy: remedy,
		})
	}
	for _, name := range roundedVariables(u.New) {
		add("the variable "+name+" has a whole number that Cluster API's webhook would round", "keep it within 2^53, or make it a text, with --conversion")
	}
	for _, failure := range webhook.DefaultAndValidateVariables(ctx, &after, &before, newClass) {
		// The value is left out: for the list as a whole it would be every variable's.
		add(failure.Field+": "+failure.Detail, "set, rename, compute or drop the variable with --conversion, or change the class")
	}
	_, err := webhook.ValidateUpdate(ctx, &before, &after)
	if invalid, ok := errors.AsType[*apierrors.StatusError](err); ok && invalid.ErrStatus.Details != nil {
		for _, cause := range invalid.ErrStatus.Details.Causes {
			add(cause.Field+": "+cause.Message, "use a compatible class, or rename worker classes with --conversion")
		}
		err = nil
	}
	return slices.Compact(problems), err
}

// classReader serves the two classes to the webhook, which reads nothing else while the version stays the same.
type classReader struct {
	classes map[client.ObjectKey]*clusterv1.ClusterClass
}

func (r classReader) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	typed, isClass := into.(*clusterv1.ClusterClass)
	if !isClass || r.classes[key] == nil {
		return fmt.Errorf("%s is not one of the two classes", key)
	}
	r.classes[key].DeepCopyInto(typed)
	return nil
}

func (classReader) List(context.Context, client.ObjectList, ...client.ListOption) error {
	return errors.New("only the two classes can be read")
}
