package catalog

import (
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

func TestProviderRoles_AddOnlyWhatTheBaseRolesLack(t *testing.T) {
	profiles, err := profile.Parse("test", `
{format: 1, name: acme, kinds: {Rack.metal.acme.example: {pause: none}, AcmeMachine.infrastructure.cluster.x-k8s.io: {keepStatus: true}}}
---
{format: 1, name: plain, kinds: {PlainMachine.infrastructure.cluster.x-k8s.io: {keepStatus: true}}}
---
{format: 1, name: hosted, kinds: {Plane.hosted.example: {refuse: its data stays}}}`)
	if err != nil {
		t.Fatal(err)
	}

	files, err := providerRoles(root, profiles)

	if err != nil || len(files) != 1 {
		t.Fatalf("got %v and %v, want only acme's component", files, err)
	}
	words := strings.Join(strings.Fields(files["rbac/providers/acme/kustomization.yaml"]), " ")
	for role, verbs := range map[string]string{"source": "get, patch, delete", "target": "get, create, update, patch, delete"} {
		want := "name: capi-pivot-" + role + `} patch: |- - op: add path: /rules/- value: apiGroups: [metal.acme.example] resources: ["*"] verbs: [` + verbs + "]"
		if !strings.Contains(words, want) {
			t.Errorf("got %s\nwant %s in it", words, want)
		}
	}
}
