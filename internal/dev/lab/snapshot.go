package lab

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Snapshot is a namespace's objects at one moment, by Kind/name.
type Snapshot map[string]*Object

var snapshotKinds = []string{
	"Secret", "ConfigMap", "Deployment", "Cluster", "ClusterClass", "Machine", "MachineSet", "MachineDeployment", "MachineHealthCheck",
	"KubeadmConfig", "KubeadmConfigTemplate", "KubeadmControlPlane", "KubeadmControlPlaneTemplate",
	"ClusterResourceSet", "ClusterResourceSetBinding", "IPAddress", "IPAddressClaim",
}

// Snapshot reads every kind that the lab's fleets use, and any more that are given.
func (s Space) Snapshot(more ...string) Snapshot {
	s.T.Helper()
	kinds := slices.Concat(snapshotKinds, more)
	for _, crd := range providerCRDs {
		if !crd.ClusterScoped {
			kinds = append(kinds, crd.Kind)
		}
	}
	snapshot := Snapshot{}
	for _, kind := range kinds {
		for _, o := range s.List(kind, "") {
			snapshot[kind+"/"+o.GetName()] = &o
		}
	}
	return snapshot
}

// Names lists the snapshot's objects in order.
func (s Snapshot) Names() []string { return slices.Sorted(maps.Keys(s)) }

// Only returns the objects whose Kind/name contains any of the texts.
func (s Snapshot) Only(texts ...string) Snapshot { return s.filter(true, texts) }

// Without returns the objects that Only does not.
func (s Snapshot) Without(texts ...string) Snapshot { return s.filter(false, texts) }

func (s Snapshot) filter(keep bool, texts []string) Snapshot {
	kept := maps.Clone(s)
	maps.DeleteFunc(kept, func(name string, _ *Object) bool {
		return keep != slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(name, text) })
	})
	return kept
}

// comparable returns the objects without the given fields, and with each UID in any text replaced by its object's name.
func (s Snapshot) comparable(nameUIDs bool, dropped ...string) map[string]any {
	var names []string
	for name, o := range s {
		if nameUIDs {
			names = append(names, string(o.GetUID()), "uid-of-"+strings.ReplaceAll(name, "/", "-"))
		}
	}
	replacer, result := strings.NewReplacer(names...), map[string]any{}
	for name, o := range s {
		encoded, _ := json.Marshal(o.Object) // It was decoded from JSON.
		decoder := json.NewDecoder(strings.NewReader(replacer.Replace(string(encoded))))
		decoder.UseNumber()
		var fields map[string]any
		_ = decoder.Decode(&fields)
		for _, path := range dropped {
			unstructured.RemoveNestedField(fields, strings.Split(path, ".")...)
		}
		result[name] = fields
	}
	return result
}

// DiffMoved returns how copies differ from their originals in anything that a move must keep, or "".
func DiffMoved(originals, copies Snapshot) string {
	fresh := []string{"status", "metadata.resourceVersion", "metadata.creationTimestamp", "metadata.generation"}
	return cmp.Diff(originals.comparable(true, fresh...), copies.comparable(true, fresh...))
}

// DiffStatus returns how the status of copies differs from their originals', where no controller runs, or "".
// That of a class or a Deployment does not travel, nor do the signs that a controller has looked.
func DiffStatus(originals, copies Snapshot) string {
	statuses := func(s Snapshot) map[string]any {
		all := map[string]any{}
		for name, o := range s.Without("ClusterClass/", "Deployment/").comparable(true, "status.observedGeneration", "status.conditions") {
			if status, _ := o.(map[string]any)["status"].(map[string]any); len(status) > 0 {
				all[name] = status
			}
		}
		return all
	}
	return cmp.Diff(statuses(originals), statuses(copies))
}

// DiffKept returns how objects differ from what they were, but for the counters that any write moves, or "".
func DiffKept(before, after Snapshot) string {
	counters := []string{"metadata.resourceVersion", "metadata.generation"}
	return cmp.Diff(before.comparable(false, counters...), after.comparable(false, counters...))
}

// DiffUntouched is DiffKept for objects that must not have been written at all.
func DiffUntouched(before, after Snapshot) string {
	return cmp.Diff(before.comparable(false), after.comparable(false))
}
