package object

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Condition is the part of a status condition that the mover reads.
type Condition struct {
	Present bool
	True    bool
	Reason  string
	// Current says that its observedGeneration is up to date, or is not set.
	Current bool
}

// Condition finds a condition, also where the v1beta1 contract keeps those of v1beta2.
func (o *Object) Condition(conditionType string) Condition {
	for _, path := range conditionPaths {
		conditions, _ := Field[[]any](o, path...)
		for _, entry := range conditions {
			fields, _ := entry.(map[string]any)
			if fields["type"] != conditionType {
				continue
			}
			reason, _ := fields["reason"].(string)
			generation, told := fields["observedGeneration"].(int64)
			return Condition{
				Present: true, True: fields["status"] == string(metav1.ConditionTrue), Reason: reason,
				Current: !told || generation >= o.Meta.Generation,
			}
		}
	}
	return Condition{}
}

// ReadyConditions returns the conditions that hold, and whose types end in Ready.
func (o *Object) ReadyConditions() (types []string) {
	conditions, _ := Field[[]any](o, "status", "conditions")
	for _, condition := range conditions {
		if kind := typeOf(condition); strings.HasSuffix(kind, "Ready") && o.Condition(kind).True {
			types = append(types, kind)
		}
	}
	return types
}

// Reconciled reports whether a controller has worked on the object's present generation.
func (o *Object) Reconciled() bool {
	generation, told := Field[int64](o, "status", "observedGeneration")
	return told && generation >= o.Meta.Generation
}

// HasNode reports whether a Machine has joined its cluster.
func (o *Object) HasNode() bool { return o.Text("status", "nodeRef", "name") != "" }

// HasInfrastructure reports whether a Cluster's or a Machine's infrastructure is provisioned.
func (o *Object) HasInfrastructure() bool {
	return o.True("status", "initialization", "infrastructureProvisioned") || o.True("status", "infrastructureReady")
}

// Unprovisioned says what a Cluster or a Machine still lacks before it can move, or "" if nothing.
func (o *Object) Unprovisioned() string {
	switch {
	case o.Is(Machine) && !o.HasNode():
		return "it has no Node yet"
	case !o.Is(Cluster):
		return ""
	case !o.HasInfrastructure():
		return "its infrastructure is not provisioned yet"
	case !o.Condition("ControlPlaneInitialized").True,
		o.Has("spec", "controlPlaneRef") &&
			!o.True("status", "initialization", "controlPlaneInitialized") && !o.True("status", "controlPlaneReady"):
		return "its control plane is not initialized yet"
	}
	return ""
}
