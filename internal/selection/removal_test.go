package selection

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

const (
	standard = "ClusterClass standard"
	template = "LabClusterTemplate t"
	addon    = "ClusterResourceSet cni"
)

// withCandidates adds a class, its template and an add-on, which are the candidates for removal.
func withCandidates(lines ...string) (*Inventory, sets.Set[object.Key]) {
	lines = append(lines, standard, template+": {owners: ["+standard+"]}", addon+": {spec: {clusterSelector: {matchLabels: {cni: x}}}}")
	return inventoryOf(lines...), keys(standard, template, addon)
}

func TestUnneeded_KeepsWhatTheSourceStillNeeds(t *testing.T) {
	const dependent = "Deployment d: {owners: [" + addon + "]}"
	for name, test := range map[string]struct {
		objects []string
		scope   Scope
		kept    []string
	}{
		"nothing for an unrelated Cluster":           {objects: []string{"Cluster b"}},
		"a Cluster's class and its template":         {objects: []string{classB}, kept: []string{standard, template}},
		"an add-on that selects a Cluster":           {objects: []string{"Cluster b: {metadata: {labels: {cni: x}}}"}, kept: []string{addon}},
		"a template in use, and its only owner":      {objects: []string{"ClusterClass other: {spec: {ref: {kind: LabClusterTemplate, name: t}}}"}, kept: []string{template, standard}},
		"the last owner of something":                {objects: []string{dependent}, kept: []string{addon}},
		"not the owner of something abandoned":       {objects: []string{dependent}, scope: Scope{Abandon: kind("Deployment")}},
		"not the owner of something that was copied": {objects: []string{dependent}, scope: Scope{Listed: listed("Deployment d")}},
		"not one of two owners":                      {objects: []string{"Widget w", "Deployment d: {owners: [" + addon + ", Widget w]}"}},
	} {
		t.Run(name, func(t *testing.T) {
			inventory, candidates := withCandidates(test.objects...)
			free, _ := Unneeded(inventory, test.scope, candidates)
			if kept := candidates.Difference(free); !kept.Equal(keys(test.kept...)) {
				t.Errorf("kept %v, want %v", kept.UnsortedList(), test.kept)
			}
		})
	}
}

func TestUnneeded_KeepsWhatASpareHostOwns(t *testing.T) {
	inventory := inventoryOf("Rack spare", "Widget w: {owners: [Rack spare]}", "Secret owned: {owners: [Widget w]}", "Secret other")

	free, _ := Unneeded(inventory, withProfile(t, "Rack.example.com: {exclusive: true}"), keys("Secret owned", "Secret other"))

	if !free.Equal(keys("Secret other")) {
		t.Errorf("freed %v, want only the Secret that no host owns", free.UnsortedList())
	}
}

func TestUnused_KeepsWhatTheTargetHasComeToUse(t *testing.T) {
	for name, test := range map[string]struct{ objects, claimed, kept []string }{
		"a Cluster's class and its template":      {objects: []string{classB}, kept: []string{standard, template}},
		"not an add-on that only matches":         {objects: []string{"Cluster b: {metadata: {labels: {cni: x}}}"}},
		"an add-on that a Cluster is bound to":    {objects: []string{"Cluster b", "ClusterResourceSetBinding b: {owners: [" + addon + "], spec: {clusterName: b}}"}, kept: []string{addon}},
		"what another move claims, and its needs": {claimed: []string{standard}, kept: []string{standard, template}},
	} {
		t.Run(name, func(t *testing.T) {
			inventory, candidates := withCandidates(test.objects...)
			free, _ := Unused(inventory, nil, candidates, keys(test.claimed...), nil)
			if kept := candidates.Difference(free); !kept.Equal(keys(test.kept...)) {
				t.Errorf("kept %v, want %v", kept.UnsortedList(), test.kept)
			}
		})
	}
}

func TestUnused_KeepsAGlobalPoolWithAnotherTenantsAddress(t *testing.T) {
	inventory := inventoryOf("GlobalInClusterIPPool used", "GlobalInClusterIPPool idle", "IPAddress other/ip: {owners: [GlobalInClusterIPPool used]}")

	free, unseen := Unused(inventory, nil, keys("GlobalInClusterIPPool used", "GlobalInClusterIPPool idle"), nil, nil)

	if !free.Equal(keys("GlobalInClusterIPPool idle")) || !unseen.Everywhere.Has(object.IPAddress) {
		t.Errorf("freed %v and asked for %v, want the idle pool and all addresses", free, unseen.Everywhere)
	}
}
