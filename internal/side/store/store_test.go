package store

import (
	"fmt"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// The sample is the record of a real move that had been verified.
func TestFormat1_StaysReadable(t *testing.T) {
	content, err := os.ReadFile("testdata/format-1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var stored corev1.ConfigMap
	if err := yaml.Unmarshal(content, &stored); err != nil {
		t.Fatal(err)
	}

	r, err := (&Store{cluster: &kube.Cluster{}}).assemble(t.Context(), &stored)

	if err != nil {
		t.Fatal(err)
	}
	cluster := r.Entries[object.KeyOf(object.Cluster, "fleet", "c0")]
	got := fmt.Sprintln(r.Name, r.Phase, r.Mirrored, r.Selection.Clusters, len(r.Entries), cluster.Fate, cluster.Held,
		len(cluster.UID), len(cluster.CopyUID), cluster.Verified != "", cluster.Displaced.Paused, cluster.Displaced.Owners[0].Manager)
	if want := "fleet.c0 verified true [c0] 6 moved true 36 36 true false gitops\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}
