package class

import (
	"reflect"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Settings are all of a Cluster that a Change sets: its class, its workers' classes, and its variables with their overrides.
// Its version, its replicas and all else go their own way.
type Settings struct {
	Class        map[string]any   `json:"class"`
	Variables    []map[string]any `json:"variables,omitempty"`
	ControlPlane []map[string]any `json:"controlPlane,omitempty"`
	// Workers are by kind and name, as in machineDeployments/workers.
	Workers map[string]Workers `json:"workers,omitempty"`
}

// Workers are the Settings of one group of workers.
type Workers struct {
	Class     string           `json:"class"`
	Overrides []map[string]any `json:"overrides,omitempty"`
}

func eachWorkers(topology map[string]any, visit func(name string, workers scope)) {
	for _, kind := range workerKinds {
		for _, workers := range entries(topology, "workers", kind) {
			visit(kind+"/"+text(workers, "name"), scope{workers, []string{"variables", "overrides"}})
		}
	}
}

// SettingsOf returns a Cluster's.
func SettingsOf(cluster *object.Object) Settings {
	topology, _ := object.Field[map[string]any](cluster, "spec", "topology")
	own := scopes(topology)
	settings := Settings{Variables: own[0].variables(), ControlPlane: own[1].variables(), Workers: map[string]Workers{}}
	settings.Class, _ = topology["classRef"].(map[string]any)
	eachWorkers(topology, func(name string, workers scope) {
		settings.Workers[name] = Workers{text(workers.holder, "class"), workers.variables()}
	})
	return settings
}

// Apply returns the Cluster with these settings. Workers that they do not know stay as they are.
func (s Settings) Apply(cluster *object.Object) *object.Object {
	changed, topology := editable(cluster)
	if topology == nil {
		return cluster
	}
	own := scopes(topology)
	topology["classRef"] = s.Class
	own[0].replace(s.Variables)
	own[1].replace(s.ControlPlane)
	eachWorkers(topology, func(name string, workers scope) {
		if known, has := s.Workers[name]; has {
			workers.holder["class"] = known.Class
			workers.replace(known.Overrides)
		}
	})
	return changed
}

// AreOf reports whether a Cluster has these settings.
func (s Settings) AreOf(cluster *object.Object) bool {
	return !cluster.Class().IsZero() && reflect.DeepEqual(SettingsOf(cluster), SettingsOf(s.Apply(cluster)))
}
