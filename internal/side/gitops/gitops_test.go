package gitops

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

const (
	local      = "destination: {name: in-cluster}"
	trackedID  = `argocd.argoproj.io/tracking-id: "apps:cluster.x-k8s.io/Cluster:fleet/a"`
	underArgo  = "Cluster a: {metadata: {annotations: {" + trackedID + "}}}"
	suspended  = "Kustomization apps: {spec: {suspend: true}, %s}"
	automated  = "Application apps: {spec: {" + local + ", syncPolicy: {automated: {prune: true}}}, %s}"
	manual     = "Application apps: {spec: {" + local + "}, %s}"
	resettingA = "ApplicationSet all: {spec: {template: {spec: {syncPolicy: {automated: {}}}}, %s}}"
)

var (
	underFlux = "Cluster a: {" + labelledBy("apps") + "}"
	f         = fmt.Sprintf
)

func labelledBy(kustomization string) string {
	return "metadata: {labels: {kustomize.toolkit.fluxcd.io/name: " + kustomization + ", kustomize.toolkit.fluxcd.io/namespace: fleet}}"
}

// objectsOf also reads "LINE by MANAGER", which gives that manager the field that stops the tool.
func objectsOf(lines []string) map[object.Key]*object.Object {
	objects := map[object.Key]*object.Object{}
	for _, line := range lines {
		line, manager, isManaged := strings.Cut(line, " by ")
		o := objecttest.New(line)
		if isManaged {
			o = objecttest.Managed(o, manager, object.Pause{Field: strings.Join(switchOf(o), ".")}.Path())
		}
		objects[o.Key()] = o
	}
	return objects
}

func track(objects map[object.Key]*object.Object) []*Tracked {
	inventory := &selection.Inventory{Kinds: objecttest.Kinds(), Namespace: objecttest.Namespace, Objects: objects}
	return NewTools(objects, "").Track(selection.Select(inventory, selection.Scope{}), objects, false)
}

func TestTrack(t *testing.T) {
	states := []string{"stopped", "unproven", "silent", "busy", "running"}
	for name, test := range map[string]struct {
		objects []string
		want    string
	}{
		"no marks":         {[]string{"Cluster a", "Kustomization apps"}, ""},
		"out of sight":     {[]string{underFlux}, "Flux's Kustomization fleet/apps unproven"},
		"running":          {[]string{underFlux, "Kustomization apps"}, "apps running"},
		"suspended":        {[]string{underFlux, f(suspended, "")}, "apps stopped"},
		"a run under way":  {[]string{underFlux, f(suspended, `status: {conditions: [{type: Reconciling, status: "True", reason: Progressing}]}`)}, "apps busy"},
		"a failed run":     {[]string{underFlux, f(suspended, `status: {conditions: [{type: Reconciling, status: "True", reason: ProgressingWithRetry}]}`)}, "apps stopped"},
		"no echo":          {[]string{underFlux, f(suspended, "metadata: {annotations: {reconcile.fluxcd.io/requestedAt: now}}")}, "apps silent"},
		"a namesake":       {[]string{underFlux, f(suspended, "status: {inventory: {entries: [{id: fleet_b_cluster.x-k8s.io_Cluster}]}}")}, "apps unproven"},
		"a remote one":     {[]string{underFlux, "Kustomization apps: {spec: {suspend: true, kubeConfig: {}}}"}, "apps unproven"},
		"only inventoried": {[]string{"Cluster a", "Kustomization apps: {status: {inventory: {entries: [{id: fleet_a_cluster.x-k8s.io_Cluster}]}}}"}, "apps running"},
		"a HelmRelease": {
			[]string{"Cluster a: {metadata: {labels: {helm.toolkit.fluxcd.io/name: h, helm.toolkit.fluxcd.io/namespace: fleet}}}", "HelmRelease h: {spec: {suspend: true}}"},
			"HelmRelease fleet/h stopped",
		},
		"a clone of a labelled template": {
			[]string{"Cluster a", `LabMachine m: {owners: [Cluster a], metadata: {labels: {kustomize.toolkit.fluxcd.io/name: apps, topology.cluster.x-k8s.io/owned: ""}}}`}, "",
		},

		"one that applies itself":       {[]string{underFlux, f(suspended, labelledBy("apps"))}, "apps stopped"},
		"a parent that may":             {[]string{underFlux, f(suspended, labelledBy("root")) + " by flux", "Kustomization root"}, "apps stopped, root unproven"},
		"a parent after kubectl":        {[]string{underFlux, f(suspended, labelledBy("root")) + " by kubectl-patch", "Kustomization root"}, "apps stopped, root running"},
		"a suspension that Git has":     {[]string{underFlux, f(suspended, labelledBy("root")) + " by kustomize-controller", "Kustomization root"}, "apps stopped"},
		"a suspended parent":            {[]string{underFlux, f(suspended, labelledBy("root")), "Kustomization root: {spec: {suspend: true}}"}, "apps stopped, root stopped"},
		"a grandparent that may":        {[]string{underFlux, f(suspended, labelledBy("mid")), "Kustomization mid: {spec: {suspend: true}, " + labelledBy("root") + "}", "Kustomization root"}, "apps stopped, mid stopped, root unproven"},
		"a parent that is not in sight": {[]string{underFlux, f(suspended, labelledBy("root"))}, "apps stopped, root unproven"},

		"automatic sync":    {[]string{underArgo, f(automated, "")}, "Application apps running"},
		"turned off":        {[]string{underArgo, "Application apps: {spec: {" + local + ", syncPolicy: {automated: {enabled: false}}}}"}, "apps stopped"},
		"a sync under way":  {[]string{underArgo, f(manual, "operation: {sync: {}}")}, "apps busy"},
		"skip-reconcile":    {[]string{underArgo, f(automated, `metadata: {annotations: {argocd.argoproj.io/skip-reconcile: "true"}}`)}, "apps unproven"},
		"another cluster's": {[]string{underArgo, "Application apps: {spec: {destination: {name: edge}}}"}, "apps unproven"},
		"this cluster under another name": {
			[]string{underArgo, "Application apps: {spec: {destination: {name: mgmt}, syncPolicy: {automated: {}}}, status: {resources: [{group: cluster.x-k8s.io, kind: Cluster, namespace: fleet, name: a}]}}"},
			"apps running",
		},
		"another label": {
			[]string{"Cluster a: {metadata: {labels: {example.com/app: apps}}}", f(automated, ""), "ConfigMap argocd-cm: {data: {application.instanceLabelKey: example.com/app}}"},
			"apps running",
		},
		"an unknown label":     {[]string{"Cluster a by argocd-controller"}, "Argo CD unproven"},
		"a copied annotation":  {[]string{"Cluster a", "Machine m: {owners: [Cluster a], metadata: {annotations: {" + trackedID + "}}}"}, ""},
		"a set that resets it": {[]string{underArgo, f(manual, "owners: [ApplicationSet all]"), f(resettingA, "")}, "apps stopped, ApplicationSet all running"},
		"a set that leaves it": {
			[]string{underArgo, f(manual, "owners: [ApplicationSet all]"), f(resettingA, "ignoreApplicationDifferences: [{jqPathExpressions: [.spec.syncPolicy]}]")},
			"apps stopped, all stopped",
		},
		"a set that leaves another": {
			[]string{underArgo, f(manual, "owners: [ApplicationSet all]"), f(resettingA, "ignoreApplicationDifferences: [{name: b, jsonPointers: [/spec/syncPolicy]}]")},
			"apps stopped, all running",
		},
		"an app of apps": {
			[]string{underArgo, "Application root: {spec: {" + local + ", syncPolicy: {automated: {}}}}", f(manual, `metadata: {annotations: {
argocd.argoproj.io/tracking-id: "root:argoproj.io/Application:fleet/apps", kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"syncPolicy":{"automated":{}}}}'}}`)},
			"apps stopped, root running",
		},

		"Fleet": {
			[]string{"Cluster a: {metadata: {labels: {objectset.rio.cattle.io/hash: x}, annotations: {objectset.rio.cattle.io/id: default-edge, meta.helm.sh/release-name: edge}}}"},
			"Rancher Fleet's bundle edge unproven",
		},
		"another of Rancher's controllers": {
			[]string{"Cluster a: {metadata: {labels: {objectset.rio.cattle.io/hash: x}, annotations: {objectset.rio.cattle.io/id: rke, objectset.rio.cattle.io/owner-gvk: x}}}"}, "",
		},
		"Config Sync": {[]string{"Cluster a: {metadata: {annotations: {configmanagement.gke.io/managed: enabled}}}"}, "Config Sync unproven"},
	} {
		var got []string
		for _, tracked := range track(objectsOf(test.objects)) {
			for _, link := range tracked.Links {
				got = append(got, link.Name+" "+states[link.State])
			}
		}
		want := strings.FieldsFunc(test.want, func(char rune) bool { return char == ',' })
		matches := len(got) == len(want)
		for i := 0; matches && i < len(want); i++ {
			matches = strings.HasSuffix(got[i], strings.TrimSpace(want[i]))
		}
		if !matches {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestObstacles_TheUsersWordDoesNotBeatWhatIsSeen(t *testing.T) {
	for name, test := range map[string]struct {
		objects []string
		want    int
	}{
		"an unseen tool":            {[]string{underFlux}, 0},
		"a running one":             {[]string{underFlux, "Kustomization apps"}, 1},
		"one that has only a class": {[]string{"ClusterClass c: {" + labelledBy("apps") + "}", "Kustomization apps"}, 0},
	} {
		tracked := track(objectsOf(test.objects))[0]
		if len(tracked.Obstacles(false)) != 1 || len(tracked.Obstacles(true)) != test.want {
			t.Errorf("%s: the obstacles are %v, and with the user's word %v", name, tracked.Obstacles(false), tracked.Obstacles(true))
		}
	}
}

// written returns a tool as the server keeps it after a write of pivot's.
func written(tool *object.Object) *object.Object {
	if !tool.Has(switchOf(tool)...) {
		return tool
	}
	return objecttest.Managed(tool, Manager, object.Pause{Field: strings.Join(switchOf(tool), ".")}.Path(), fieldpath.MakePathOrDie("spec", "other"))
}

func TestSuspension_TheLastClaimGivesTheToolBack(t *testing.T) {
	for _, line := range []string{
		"Kustomization apps: {spec: {}}", "HelmRelease apps: {spec: {suspend: false}}", f(automated, ""),
		f(resettingA, ""), f(resettingA, "ignoreApplicationDifferences: [{jsonPointers: [/spec/source]}]"),
	} {
		tool := objecttest.New(line)
		both := Claimed(written(Suspended(tool, "one")), "two")
		afterOne := Resumed(both, "one")
		afterBoth := Resumed(afterOne, "two")
		if !isSuspended(both) || !isSuspended(afterOne) {
			t.Errorf("%s runs while a move has a claim", line)
		}
		if !reflect.DeepEqual(afterBoth.Body, tool.Body) || len(afterBoth.Meta.ManagedFields)+len(afterBoth.Meta.Annotations) > 0 {
			t.Errorf("%s came back as %v, with %v", line, afterBoth.Body, afterBoth.Meta)
		}
	}
	own := objecttest.New(f(suspended, ""))
	if !isSuspended(Resumed(Suspended(own, "one"), "one")) {
		t.Error("a rollback has lifted a person's own suspension")
	}
}

func TestPrunersOf(t *testing.T) {
	const listed = "status: {resources: [{group: cluster.x-k8s.io, kind: Cluster, namespace: fleet, name: a, requiresPruning: %t}]}"
	prunes := f(automated, "")
	for name, test := range map[string]struct {
		arriving string
		tools    []string
		isOwned  bool
		want     string
	}{
		"automatic pruning":             {tools: []string{prunes}, want: "at once"},
		"a manual sync":                 {tools: []string{f(manual, "")}, want: "later"},
		"a sync that prunes":            {tools: []string{f(manual, "operation: {sync: {prune: true}}")}, want: "at once"},
		"an object with owner":          {tools: []string{prunes}, isOwned: true},
		"in Git":                        {tools: []string{f(automated, f(listed, false))}},
		"listed to be pruned":           {tools: []string{f(automated, f(listed, true))}, want: "at once"},
		"another name":                  {tools: []string{strings.Replace(prunes, "apps", "others", 1)}},
		"another namespace":             {arriving: strings.Replace(underArgo, "Cluster a", "Cluster new/a", 1), tools: []string{prunes}},
		"Prune=false":                   {arriving: "Cluster a: {metadata: {annotations: {argocd.argoproj.io/sync-options: 'Delete=false, Prune=false', " + trackedID + "}}}", tools: []string{prunes}},
		"another installation":          {tools: []string{prunes, "ConfigMap argocd-cm: {data: {installationID: new}}"}},
		"tracking by label":             {arriving: "Cluster a: {metadata: {labels: {app.kubernetes.io/instance: apps}}}", tools: []string{prunes}, want: "at once"},
		"a label that is unused":        {arriving: "Cluster a: {metadata: {labels: {app.kubernetes.io/instance: apps}}}", tools: []string{prunes, "ConfigMap argocd-cm: {data: {application.resourceTrackingMethod: annotation}}"}},
		"the target under another name": {tools: []string{strings.Replace(prunes, "in-cluster", "mgmt", 1)}, want: "at once"},
		"a set that turns pruning on again": {
			tools: []string{f(manual, "owners: [ApplicationSet all]"), "ApplicationSet all: {spec: {template: {spec: {syncPolicy: {automated: {prune: true}}}}}}"}, want: "at once",
		},
		"a set that does not prune": {tools: []string{f(manual, "owners: [ApplicationSet all]"), f(resettingA, "")}, want: "later"},
		"an old inventory of a running Flux's": {
			arriving: underFlux, want: "at once",
			tools: []string{"Kustomization apps: {spec: {prune: true}, status: {inventory: {entries: [{id: fleet_a_cluster.x-k8s.io_Cluster}]}}}"},
		},
		"an old inventory of Flux's": {
			arriving: underFlux, want: "later",
			tools: []string{"Kustomization apps: {spec: {prune: true, suspend: true}, status: {inventory: {entries: [{id: fleet_a_cluster.x-k8s.io_Cluster}]}}}"},
		},
	} {
		got := ""
		for _, pruner := range NewTools(objectsOf(test.tools), "").PrunersOf(Arrival{Object: objecttest.New(cmp.Or(test.arriving, underArgo)), IsOwned: test.isOwned}) {
			got += map[bool]string{true: "at once", false: "later"}[pruner.AtOnce]
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
