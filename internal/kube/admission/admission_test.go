package admission

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func parse(t *testing.T, manifest string) Controllers {
	t.Helper()
	o := &object.Object{}
	if err := yaml.Unmarshal([]byte("{apiVersion: admissionregistration.k8s.io/v1, "+manifest+"}"), o); err != nil {
		t.Fatal(err)
	}
	found, err := controllersIn(o)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestControllersIn_ReadsWebhooksAndPolicies(t *testing.T) {
	for name, test := range map[string]struct {
		manifest string
		want     Controllers
	}{
		"each webhook of a provider": {
			`kind: MutatingWebhookConfiguration, metadata: {resourceVersion: "7", labels: {cluster.x-k8s.io/provider: x}},
  webhooks: [{name: one, matchConditions: [{expression: a}]}, {name: two}]`,
			Controllers{{Name: "one", Mutating: true, OfProvider: true, Version: "7", Expressions: "a\n"}, {Name: "two", Mutating: true, OfProvider: true, Version: "7"}},
		},
		"a policy with all its expressions": {
			`kind: ValidatingAdmissionPolicy, metadata: {name: p}, spec: {matchConstraints: {resourceRules: [{}]},
  matchConditions: [{expression: a}], variables: [{expression: b}], validations: [{expression: c}]}`,
			Controllers{{Name: "p", Expressions: "a\nb\nc\n"}},
		},
		"not a policy that matches nothing": {"kind: ValidatingAdmissionPolicy, metadata: {name: p}", nil},
	} {
		if diff := cmp.Diff(test.want, parse(t, test.manifest), cmpopts.IgnoreUnexported(Controller{})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestFor_MatchesRulesAsTheServerDoes(t *testing.T) {
	const group = "cluster.x-k8s.io"
	for name, test := range map[string]struct {
		operation, group, resource string
		want                       int
	}{
		"exactly":                 {"DELETE", group, "machines", 1},
		"by wildcards":            {"*", "*", "*", 1},
		"with all subresources":   {"DELETE", group, "*/*", 1},
		"with its subresources":   {"DELETE", group, "machines/*", 1},
		"not another operation":   {"CREATE", group, "machines", 0},
		"not another group":       {"DELETE", "", "machines", 0},
		"not another resource":    {"DELETE", group, "machinesets", 0},
		"not a subresource alone": {"DELETE", group, "machines/status", 0},
	} {
		all := parse(t, fmt.Sprintf("kind: ValidatingWebhookConfiguration, webhooks: [{name: w, rules: [{operations: [%q], apiGroups: [%q], resources: [%q]}]}]",
			test.operation, test.group, test.resource))
		if got := all.For(admissionv1.Delete, objecttest.Kind("Machine")); len(got) != test.want || all[0].Name != "w" {
			t.Errorf("%s: got %v of %v, want %d", name, got, all, test.want)
		}
	}
}

func TestBehind_FindsTheControllerThatADenialNames(t *testing.T) {
	all := Controllers{{Name: "guard"}, {Name: "guard.example.com"}, {Name: "keep"}}
	for denial, want := range map[string]string{
		`admission webhook "guard.example.com" denied the request: keep`:                                  "guard.example.com",
		`clusters "c" is forbidden: ValidatingAdmissionPolicy 'keep' with binding 'guard' denied request`: "keep",
		`clusters "guard" is forbidden: User "keep" cannot delete resource`:                               "",
	} {
		if got := all.Behind(errors.New(denial)).Name; got != want {
			t.Errorf("%s: got %q, want %q", denial, got, want)
		}
	}
}
