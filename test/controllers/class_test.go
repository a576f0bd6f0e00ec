//go:build controllers

package controllers

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
)

func variable(name string, required bool, schema string) string {
	return fmt.Sprintf("{name: %s, required: %t, schema: {openAPIV3Schema: {%s}}}", name, required, schema)
}

func patchRegion(from string) string {
	return `{name: region, definitions: [{selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: LabClusterTemplate, matchResources: {infrastructureCluster: true}},
  jsonPatches: [{op: add, path: /spec/template/spec/note, valueFrom: {variable: ` + from + "}}]}]}"
}

func variablesOf(side lab.Space, cluster string) string {
	return lab.Text(side.Get("Cluster", cluster), "spec", "topology", "variables")
}

func TestMove_IntoAnotherVersionOfItsClass(t *testing.T) {
	size := variable("size", true, "type: integer")
	for name, test := range map[string]struct {
		target     capi.Class
		args       []string
		conversion string
		want       string
	}{
		"with a default": {
			target: capi.Class{Name: "standard", Variables: size + "," + variable("zone", true, "type: string, default: a")},
			want:   "[map[name:size value:2] map[name:zone value:a]]",
		},
		"with a conversion into a mapped class": {
			target:     capi.Class{Name: "next", Workers: "general", Variables: variable("gigabytes", true, "type: integer") + "," + variable("zone", true, "type: string")},
			args:       []string{"--class-map", "standard=next"},
			conversion: "compute: {gigabytes: variables.size * 8}\ndrop: [size]\nset: {zone: b}\nworkerClasses: {default: general}",
			want:       "[map[name:gigabytes value:16] map[name:zone value:b]]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := parallelCase(t)
			capi.Class{Name: "standard", Variables: size}.Apply(c.Source)
			running(c, capi.Topology{Name: "classy", Class: "standard", Variables: "{name: size, value: 2}"}, kubeconfigOf(rig.Workload))
			ledger := fmt.Sprint(rig.Ledger.Of(c.Namespace))
			strict := test.target
			strict.Variables = strings.Replace(strict.Variables, ", default: a", "", 1)
			strict.Apply(c.Target.Create())
			cluster, target := c.Source.Get("Cluster", "classy"), c.Target.Snapshot().Names()

			c.Pivot(append([]string{"move"}, test.args...)...).Expect(3, "/classy: with class", `required variable "zone" must be set`, "--conversion")

			if c.Source.Get("Cluster", "classy").GetGeneration() != cluster.GetGeneration() || fmt.Sprint(c.Target.Snapshot().Names()) != fmt.Sprint(target) {
				t.Error("the refusal changed something")
			}
			test.target.Apply(c.Target)
			if test.conversion == "" {
				c.Pivot("pause").Expect(0, `gets defaults from its new class: zone="a"`)
			} else {
				c.Pivot(append([]string{"pause", "--conversion", c.WriteFile([]byte(test.conversion))}, test.args...)...).Expect(0)
			}
			c.Steps("move") // The record has the map and the conversion.

			capi.AwaitRest(c.Target)
			if got := variablesOf(c.Target, "classy") + fmt.Sprint(rig.Ledger.Of(c.Namespace)); got != test.want+ledger {
				t.Errorf("the variables and the ledger are %s, want %s", got, test.want+ledger)
			}
		})
	}
}

func TestPreflight_SaysWhenMachinesWouldRoll(t *testing.T) {
	for want, sides := range map[string][2]*capi.Class{
		"builtin.cluster.uid": {{Patches: patchRegion("builtin.cluster.uid")}, nil},
		"the template for the infrastructure of workers differs": {{}, {Size: "small"}},
		"the class's patches differ":                             {{}, {Patches: patchRegion("builtin.cluster.name")}},
	} {
		t.Run(want, func(t *testing.T) {
			c := parallelCase(t)
			for i, side := range []lab.Space{c.Source, c.Target.Create()} {
				if sides[i] != nil {
					sides[i].Name = "standard"
					sides[i].Apply(side)
				}
			}
			c.Source.Apply("gitops", capi.Topology{Name: "classy", Class: "standard", Spec: "paused: true"}.Manifest())

			c.Pivot("move", "--dry-run").Expect(3, "/classy: its Machines may be replaced", want, "--allow rollout")
			c.Pivot("move", "--dry-run", "--allow", "rollout").Expect(0, "Warning: Cluster", want)
		})
	}
}

func TestPreflight_NeedsAClassThatExistsAndIsReconciled(t *testing.T) {
	c := parallelCase(t)
	capi.Class{Name: "standard"}.Apply(c.Source)
	c.Source.Apply("gitops", capi.Topology{Name: "classy", Class: "standard", Spec: "paused: true"}.Manifest())
	c.Target.Create().Apply("gitops", lab.ClassManifest("frozen", `annotations: {cluster.x-k8s.io/paused: ""}`))

	c.Pivot("move", "--dry-run", "--class-map", "standard=absent").Expect(3, "/absent does not exist")
	c.Pivot("move", "--dry-run", "--class-map", "standard=frozen").Expect(3, "/frozen is not reconciled")
}

func TestCheck_AgreesWithTheRealWebhook(t *testing.T) {
	c := parallelCase(t)
	size := func(schema string) capi.Class {
		return capi.Class{Variables: variable("size", true, "type: integer"+schema)}
	}
	with := func(more string) capi.Class { return capi.Class{Variables: size("").Variables + "," + more} }
	rule := func(text string) string { return `, x-kubernetes-validations: [{rule: "` + text + `"}]` }
	network := with(variable("net", false, "type: object, required: [cidr], properties: {cidr: {type: string}, mtu: {type: integer, default: 1500}}"))
	const two = "{name: size, value: 2}"
	old := size("")
	old.Name = "old"
	old.Apply(c.Source)
	before := capi.Topology{Name: "classy", Class: "old", Variables: two, Overrides: "{name: size, value: 4}", Spec: "paused: true"}
	c.Source.Apply("gitops", before.Manifest())
	read := func(found *lab.Object) *object.Object {
		converted, err := object.From(found.GroupVersionKind(), found)
		lab.Must(t, err)
		return converted
	}
	for i, test := range []struct {
		name     string
		class    capi.Class
		cluster  capi.Topology
		accepted bool
	}{
		{"the same variables", size(""), capi.Topology{Variables: two}, true},
		{"a new required variable", with(variable("zone", true, "type: string")), capi.Topology{Variables: two}, false},
		{"that variable given", with(variable("zone", true, "type: string")), capi.Topology{Variables: two + ", {name: zone, value: a}"}, true},
		{"that variable defaulted", with(variable("zone", true, "type: string, default: a")), capi.Topology{Variables: two}, true},
		{"a new optional variable", with(variable("zone", false, "type: string")), capi.Topology{Variables: two}, true},
		{"a variable that is gone", capi.Class{}, capi.Topology{Variables: two}, false},
		{"that variable dropped", capi.Class{}, capi.Topology{}, true},
		{"that variable still overridden", capi.Class{}, capi.Topology{Overrides: two}, false},
		{"another type", capi.Class{Variables: variable("size", true, "type: string")}, capi.Topology{Variables: two}, false},
		{"below a minimum", size(", minimum: 3"), capi.Topology{Variables: two}, false},
		{"an override above a maximum", size(", maximum: 3"), capi.Topology{Variables: two, Overrides: "{name: size, value: 4}"}, false},
		{"an override within it", size(", maximum: 3"), capi.Topology{Variables: two, Overrides: "{name: size, value: 3}"}, true},
		{"outside an enum", size(", enum: [1, 3]"), capi.Topology{Variables: two}, false},
		{"a CEL rule that holds", size(rule("self % 2 == 0")), capi.Topology{Variables: two}, true},
		{"a CEL rule that fails", size(rule("self % 2 == 1")), capi.Topology{Variables: two}, false},
		{"an oldSelf rule that holds", size(rule("self >= oldSelf")), capi.Topology{Variables: "{name: size, value: 3}"}, true},
		{"an oldSelf rule that fails", size(rule("self >= oldSelf")), capi.Topology{Variables: "{name: size, value: 1}"}, false},
		{"an oldSelf rule that an override fails", size(rule("self >= oldSelf")), capi.Topology{Variables: two, Overrides: "{name: size, value: 3}"}, false},
		{"an object", network, capi.Topology{Variables: two + ", {name: net, value: {cidr: a}}"}, true},
		{"an object that lacks a field", network, capi.Topology{Variables: two + ", {name: net, value: {mtu: 1}}"}, false},
		{"an object with an unknown field", network, capi.Topology{Variables: two + ", {name: net, value: {cidr: a, vlan: 1}}"}, false},
		{"a worker class that is gone", capi.Class{Workers: "general"}, capi.Topology{}, false},
		{"that worker class renamed", capi.Class{Workers: "general"}, capi.Topology{Workers: "general"}, true},
		{"another kind of infrastructure", capi.Class{InfrastructureKind: "LabMachineTemplate"}, capi.Topology{}, false},
	} {
		test.class.Name = fmt.Sprint("new-", i)
		test.class.Apply(c.Source)
		test.cluster.Name, test.cluster.Class, test.cluster.Spec = before.Name, test.class.Name, before.Spec
		parsed, err := lab.Parse(test.cluster.Manifest())
		lab.Must(t, err)
		current := c.Source.Get("Cluster", before.Name)
		updated := current.DeepCopy()
		updated.Object["spec"] = parsed[0].Object["spec"]
		updated.SetResourceVersion("")

		problems, err := class.Update{
			Old: read(current), OldClass: read(c.Source.Get("ClusterClass", "old")), New: read(updated), NewClass: read(c.Source.Get("ClusterClass", test.class.Name)),
		}.Check(t.Context())

		lab.Must(t, err)
		parsed[0].SetNamespace(c.Namespace)
		_, theirs := rig.Source.Apply(t.Context(), parsed[0], metav1.ApplyOptions{FieldManager: "gitops", DryRun: []string{metav1.DryRunAll}})
		if (theirs == nil) != test.accepted || (len(problems) == 0) != test.accepted || (theirs != nil && !strings.Contains(theirs.Error(), "admission webhook")) {
			t.Errorf("%s: want accepted %t; we say %v, and the webhook %v", test.name, test.accepted, problems, theirs)
		}
	}
}

func TestRebase(t *testing.T) {
	c := parallelCase(t)
	capi.Class{Name: "old", Variables: variable("size", true, "type: integer")}.Apply(c.Source)
	capi.Class{Name: "new", Variables: variable("gigabytes", true, "type: integer, maximum: 10") + "," + variable("zone", true, "type: string, default: a")}.Apply(c.Source)
	clusters := map[string]capi.Topology{}
	for name, size := range map[string]string{"big": "50", "small": "2"} {
		clusters[name] = capi.Topology{Name: name, Class: "old", Variables: "{name: size, value: " + size + "}", Spec: "paused: true"}
		c.Source.Apply("gitops", clusters[name].Manifest())
	}
	c.Env = append(c.Env, "PIVOT_CLASS_MAP=old=new", "PIVOT_CONVERSION_YAML=rename: {size: gigabytes}")
	owners := func() string {
		for _, entry := range c.Source.Get("Cluster", "small").GetManagedFields() {
			if entry.Manager == "gitops" {
				return fmt.Sprint(entry.Time, entry.FieldsV1)
			}
		}
		return "none"
	}
	ownersBefore := owners()

	c.Pivot("rebase").Expect(3, "/big: with class", "gigabytes", "less than or equal to 10")
	c.Pivot("rebase", "--cluster", "small", "--dry-run").Expect(0, "-      name: old\n+      name: new", "+    - name: gigabytes", "1 Cluster would be rebased")
	patch := c.Pivot("rebase", "--cluster", "small", "--dry-run", "-o", "patch").Expect(0).Stdout
	if got := variablesOf(c.Source, "small"); got != "[map[name:size value:2]]" {
		t.Fatalf("a refusal or a dry run changed the other Cluster: %s", got)
	}
	encoded, err := yaml.YAMLToJSON([]byte(patch))
	lab.Must(t, err)
	patched, err := c.Source.Client("Cluster").Patch(t.Context(), "small", "application/merge-patch+json", encoded, metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}})
	lab.Must(t, err)

	// The first run meets a conflict, as a controller's write can cause, and dies between its write and handing the fields back.
	var conflict sync.Once
	proxy := c.Proxy()
	proxy.Hook(func(call *lab.Call) {
		if !call.IsWrite() || call.Resource != "clusters" {
			return
		}
		conflict.Do(func() { c.Source.Patch("someone", "Cluster", "small", `{"metadata":{"annotations":{"seen":"yes"}}}`) })
		if lab.Text(c.Source.Get("Cluster", "small"), "spec", "topology", "classRef", "name") == "new" {
			call.Answer(http.StatusServiceUnavailable, "")
		}
	})
	c.Pivot("rebase", "--cluster", "small", "--wait=0s").Expect(75)
	if got, want := lab.Text(c.Source.Get("Cluster", "small"), "spec"), lab.Text(patched, "spec"); got != want || !strings.Contains(got, "map[name:zone value:a]") {
		t.Errorf("one write gave %s, and the patch %s", got, want)
	}
	proxy.Hook(nil)
	c.Pivot("rebase", "--cluster", "small").Expect(0)

	rebased := c.Source.Get("Cluster", "small")
	if got, want := owners(), strings.Replace(ownersBefore, "size", "gigabytes", 1); got != want || strings.Contains(fmt.Sprint(rebased.Object["metadata"]), "capi-pivot") {
		t.Errorf("the owners are %s, want %s; the metadata is %v", got, want, rebased.Object["metadata"])
	}
	c.Source.Apply("gitops", capi.Topology{Name: "small", Class: "new", Variables: "{name: gigabytes, value: 3}", Spec: "paused: true"}.Manifest())
}

func TestRebase_WaitsForEachRolloutAndRollsBack(t *testing.T) {
	c := parallelCase(t)
	c.ToKubeconfig = ""
	sized := func(name string) capi.Class {
		return capi.Class{Name: name, Variables: variable(name+"Size", true, "type: string"), Patches: `{name: size, definitions: [{
  selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: LabMachineTemplate, matchResources: {machineDeploymentClass: {names: [default]}}},
  jsonPatches: [{op: add, path: /spec/template/spec/size, valueFrom: {variable: ` + name + "Size}}]}]}"}
	}
	sized("old").Apply(c.Source)
	sized("new").Apply(c.Source)
	for _, name := range []string{"a", "b"} {
		capi.Kubeconfig(c.Source, name, kubeconfigOf(rig.Workload))
		c.Source.Apply("gitops", capi.Topology{Name: name, Class: "old", Variables: "{name: oldSize, value: small}"}.Manifest())
	}
	capi.AwaitRest(c.Source)
	// sizes has those of the workers that exist at this moment.
	sizes := func() (all []string) {
		for _, machine := range c.Source.List("LabMachine", "cluster.x-k8s.io/deployment-name") {
			all = append(all, machine.GetLabels()["cluster.x-k8s.io/cluster-name"]+"="+lab.Text(&machine, "spec", "size"))
		}
		return all
	}
	expectSizes := func(want string) {
		t.Helper()
		if got := strings.Join(sizes(), " "); got != want {
			t.Fatalf("the workers are %s, want %s", got, want)
		}
	}
	var isFull atomic.Bool
	isFull.Store(true)
	c.Source.Webhook("labmachines", func(request *admissionv1.AdmissionRequest) lab.Verdict {
		if request.Operation == admissionv1.Create && isFull.Load() {
			return lab.Verdict{Denial: "the cloud is full"}
		}
		return lab.Verdict{}
	})
	rebase := []string{"rebase", "--class-map=old=new", "--conversion-yaml={drop: [oldSize], set: {newSize: huge}}", "--allow=rollout", "--failure-budget=5"}

	c.Pivot(append(rebase, "--wait=20s")...).Expect(5, "not enough to come to rest", "the canary, failed")
	c.Pivot(append(rebase, "--wait=1s")...).Expect(5, "the canary, failed")
	c.Pivot("status").Expect(0, "0 Clusters rebased, 2 remaining")
	if got := variablesOf(c.Source, "b"); got != "[map[name:oldSize value:small]]" {
		t.Fatalf("the Cluster after a failed canary has %s", got)
	}

	isFull.Store(false)
	c.Pivot(rebase...).Expect(0, "Rebased 2 Clusters")
	expectSizes("a=huge b=huge")

	c.Pivot("rollback").Expect(0, "Rolled back 2 Clusters")
	expectSizes("a=small b=small")
}
