package rules

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

func TestRoleShortfall(t *testing.T) {
	role := func(body string) *object.Object {
		if body == "" {
			return nil
		}
		o := &object.Object{}
		if err := yaml.Unmarshal([]byte(body), &o.Body); err != nil {
			t.Fatal(err)
		}
		return o
	}
	const (
		pods     = "{apiGroups: [''], resources: [pods], verbs: [get]}"
		clusters = "{apiGroups: [cluster.x-k8s.io], resources: [clusters], verbs: [get]}"
		derived  = "{aggregationRule: {}, rules: ["
	)
	for _, one := range []struct{ ours, theirs, want string }{
		{"rules: [" + pods + "]", "rules: [" + pods + "]", ""},
		{"rules: [" + pods + "]", "", "the target lacks it"},
		{"", "rules: [" + pods + "]", "only the target has it"},
		{"rules: [" + pods + "]", "rules: [" + pods + "," + clusters + "]", "the target's has other rules"},
		{derived + pods + "," + clusters + "]}", derived + clusters + "]}", ""},
		{derived + clusters + "]}", derived + pods + "]}", "the target's does not let its users get clusters.cluster.x-k8s.io"},
	} {
		if got := RoleShortfall(role(one.ours), role(one.theirs)); got != one.want {
			t.Errorf("%s against %s gives %q, want %q", one.ours, one.theirs, got, one.want)
		}
	}
}
