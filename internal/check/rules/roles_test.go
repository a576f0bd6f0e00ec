package rules

import (
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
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
		if o.Has("builtIn") {
			o.Meta.Annotations = map[string]string{rbacv1.AutoUpdateAnnotationKey: "true"}
		}
		return o
	}
	const (
		pods     = "{apiGroups: [''], resources: [pods], verbs: [get]}"
		clusters = "{apiGroups: [cluster.x-k8s.io], resources: [clusters], verbs: [get]}"
		derived  = "{builtIn: true, rules: ["
		gathered = "{aggregationRule: {}, rules: ["
	)
	for _, one := range []struct{ ours, theirs, want string }{
		{"rules: [" + pods + "]", "rules: [" + pods + "]", ""},
		{"rules: [" + pods + "]", "", "the target lacks it"},
		{"", "rules: [" + pods + "]", "only the target has it"},
		{"rules: [" + pods + "]", "rules: [" + pods + "," + clusters + "]", "the target's has other rules"},
		{derived + pods + "," + clusters + "]}", derived + clusters + "]}", ""},
		{derived + clusters + "]}", derived + pods + "]}", "the target's does not let its users get clusters.cluster.x-k8s.io"},
		{derived + "{apiGroups: ['*'], resources: ['*'], verbs: [get]}]}", derived + "]}", "the target's does not let its users get *.*"},
		{gathered + pods + "]}", gathered + "]}", "the target's does not let its users get pods"},
		{gathered + pods + "]}", gathered + clusters + "," + pods + "]}", ""},
	} {
		if got := RoleShortfall(role(one.ours), role(one.theirs)); got != one.want {
			t.Errorf("%s against %s gives %q, want %q", one.ours, one.theirs, got, one.want)
		}
	}
}
