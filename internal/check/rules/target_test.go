package rules

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

func TestServedKinds(t *testing.T) {
	with := func(edit func(*object.Kind)) Result {
		in := all(plainCluster, "LabMachine m: {owners: [Cluster a]}", "LabMachine n: {owners: [Cluster a]}")
		kind := objecttest.Kind("LabMachine")
		delete(in.TargetKinds, kind.GroupKind)
		edit(&kind)
		in.TargetKinds[kind.GroupKind] = kind
		return servedKinds(in)
	}
	expect(t, "one more version", with(func(kind *object.Kind) { kind.Versions = []string{"v1", "v1beta2"} }))
	expect(t, "no such kind", with(func(kind *object.Kind) { kind.Kind = "Other" }), "kind: provider of infrastructure.cluster.x-k8s.io: the target does not serve LabMachine")
	expect(t, "no shared version", with(func(kind *object.Kind) { kind.Version, kind.Versions = "v1", []string{"v1"} }), "kind: .* as v1beta2 and the target as v1;")
	expect(t, "another scope", with(func(kind *object.Kind) { kind.Namespaced = false }), "kind: ")
}

func TestNameTaken(t *testing.T) {
	taken := func(name string, ownership transfer.Ownership, path string) Input {
		in := all("Cluster a: {spec: {identityRef: {kind: GlobalIdentity, name: aws}}}", "Secret a-ca", "GlobalIdentity aws")
		item := in.Transfer.Items[objecttest.Key(name)]
		item.Ownership, item.Copy, item.Differences = ownership, item.Desired, []object.Difference{{Path: path, Change: object.Changed}}
		return in
	}
	expect(t, "our own copy", nameTaken(taken("Cluster a", transfer.Ours, "spec")))
	expect(t, "an equal Cluster", nameTaken(taken("Cluster a", transfer.Adopted, "")), "name-taken: .*already has a Cluster of this name")
	expect(t, "an equal Secret", nameTaken(taken("Secret a-ca", transfer.Adopted, "")))
	expect(t, "another Secret", nameTaken(taken("Secret a-ca", transfer.Foreign, "data")), "name-taken: Secret fleet/a-ca")
	expect(t, "another account", nameTaken(taken("GlobalIdentity aws", transfer.Foreign, "spec.account")), "other-credentials: GlobalIdentity aws")
	expect(t, "another account, accepted", nameTaken(allowing("other-credentials", taken("GlobalIdentity aws", transfer.Foreign, "spec.account"))))
	expect(t, "an identity with other labels", nameTaken(taken("GlobalIdentity aws", transfer.Foreign, "metadata.labels")))
}

func TestIncomplete(t *testing.T) {
	in := input(selection.Scope{Exclude: sets.New(objecttest.Key("Secret a-ca"))}, plainCluster, "Secret a-ca")
	const refused = "incomplete: Secret fleet/a-ca: Cluster fleet/a cannot do without it"

	expect(t, "the target lacks it", judgeWithheld(in, nil), refused)
	expect(t, "the target has one", judgeWithheld(in, objecttest.Objects("Secret a-ca")))
	expect(t, "the target's is being deleted", judgeWithheld(in, objecttest.Objects(`Secret a-ca: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}`)), refused)
}

func TestProviders(t *testing.T) {
	lab := func(at string) []archive.Provider {
		return []archive.Provider{{Label: "lab", Name: "lab", Version: at}}
	}
	using := func(lines ...string) Input {
		in, kind := all(lines...), objecttest.Kind("LabCluster")
		kind.Labels = map[string]string{clusterv1.ProviderNameLabel: "lab"}
		in.SourceKinds[kind.GroupKind], in.Selection.Strict = kind, true
		return in
	}
	in, others := using(plainCluster, "LabCluster a: {owners: [Cluster a]}"), []archive.Provider{{Label: "aws"}}
	deployed := func(unavailable ...object.Key) []archive.Provider {
		return []archive.Provider{{Label: "lab", Version: "v1.0.0", Deployed: true, Unavailable: unavailable}}
	}
	down := deployed(objecttest.Key("Deployment manager"))
	never, always := func(schema.GroupKind) bool { return false }, func(schema.GroupKind) bool { return true }
	silent, answering := signs{never, never}, signs{never, always}
	const acknowledged = "status: {conditions: [{type: Paused, status: 'False'}]}"
	controlled := using("Cluster a: {" + acknowledged + "}")
	ofProvider := using(plainCluster, "LabCluster a: {owners: [Cluster a], "+acknowledged+"}")

	expect(t, "a newer one", judgeProviders(in, lab("v1.9.0"), lab("v1.10.0"), silent))
	expect(t, "an older one", judgeProviders(in, lab("v1.10.0"), lab("v1.9.0"), answering), "provider: .*older than the source's; install v1.10.0")
	expect(t, "only others", judgeProviders(in, lab("v1.0.0"), others, answering), "provider: provider lab: the target does not have it")
	expect(t, "none at all", judgeProviders(in, lab("v1.0.0"), nil, silent), "provider: provider lab: the target does not have it")
	expect(t, "none, but its webhook answers", judgeProviders(in, lab("v1.0.0"), nil, answering))
	expect(t, "only its name", judgeProviders(in, deployed(), lab("v1.0.0"), silent), "provider: provider lab: the target lists it, and has no Deployment")
	expect(t, "one that is down", judgeProviders(in, nil, down, answering), "provider: Deployment fleet/manager: this provider is not available")
	expect(t, "one that nothing selected needs", judgeProviders(using(plainCluster), lab("v1.0.0"), down, silent))
	expect(t, "a controller on the source alone", judgeProviders(controlled, nil, nil, silent), "provider: provider cluster-api: its controller runs on the source")
	expect(t, "and a webhook on the target", judgeProviders(controlled, nil, nil, answering))
	expect(t, "and a Deployment there", judgeProviders(controlled, nil, []archive.Provider{{Label: "cluster-api", Deployed: true}}, silent))
	expect(t, "a provider's controller and webhook", judgeProviders(ofProvider, nil, nil, signs{always, never}), "provider: provider lab: its controller runs")
	expect(t, "a provider that never had a webhook", judgeProviders(ofProvider, nil, nil, silent))
}

func TestQuotas(t *testing.T) {
	judge := func(fields string, kind string, adds int64) Result {
		quota := objecttest.New("ResourceQuota q: {" + fields + "}")
		place := object.KeyOf(objecttest.Kind(kind).GroupKind, objecttest.Namespace, "")
		result, _ := judgeQuotas(objecttest.Kinds(), []*object.Object{quota}, map[object.Key]int64{place: adds}, func(object.Key) (int64, error) { return 7, nil })
		return result
	}
	const ten = `spec: {hard: {secrets: "10"}}, status: {used: {secrets: "2"}}`
	expect(t, "exactly full", judge(ten, "Secret", 8))
	expect(t, "one over", judge(ten, "Secret", 9), "quota: ResourceQuota fleet/q: it allows 10 secrets .* 2 are in use and the move adds 9; raise its secrets to at least 11")
	expect(t, "another kind", judge(ten, "ConfigMap", 90))
	expect(t, "no status yet", judge(`spec: {hard: {count/secrets: "10"}}`, "Secret", 4), "quota: .* 7 are in use")
	expect(t, "a custom kind", judge(`spec: {hard: {count/machines.cluster.x-k8s.io: 1k}}`, "Machine", 994), "quota: .*it allows 1000 machines")
}

func TestPermissions_AskForWhatEachFateNeeds(t *testing.T) {
	in := all("Cluster a: {spec: {identityRef: {kind: GlobalIdentity, name: aws}}}", "GlobalIdentity aws")
	in.Selection.ToNamespace, in.Survey.Since = "new", map[schema.GroupKind]string{object.Secret: "1", objecttest.Kind("Widget").GroupKind: "1"}
	onSource, onTarget := neededAccess(in, "records")
	verbs := func(n needs, resource, namespace string) string {
		found := sets.New[string]()
		for access := range n.access {
			if access.Resource == resource && access.Namespace == namespace {
				found.Insert(access.Verb)
			}
		}
		return strings.Join(sets.List(found), " ")
	}
	for name, test := range map[string]struct{ got, want string }{
		"a moved original":      {verbs(onSource, "clusters", "fleet"), "delete get patch"},
		"a shared original":     {verbs(onSource, "globalidentities", ""), "get"},
		"late dependents":       {verbs(onSource, "secrets", "fleet"), "watch"},
		"an unused kind":        {verbs(onSource, "widgets", "fleet"), ""},
		"a copy":                {verbs(onTarget, "clusters", "new"), "create delete get list patch update"},
		"its earlier namespace": {verbs(onTarget, "clusters", "fleet"), ""},
		"the mirror":            {verbs(onTarget, "configmaps", "records"), "create delete get update"},
	} {
		if test.got != test.want {
			t.Errorf("%s needs %q, want %q", name, test.got, test.want)
		}
	}
}

func denial(message string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: message}}
}

func TestRejected(t *testing.T) {
	in, sent := all(plainCluster, "LabCluster one: {owners: [Cluster a]}"), objecttest.New("LabCluster one: {spec: {region: north}}")
	judge := func(spec string, reply error) Result {
		result, err := judgeCreate(in, sent.Key(), sent, objecttest.New("LabCluster one: {spec: "+spec+"}"), reply, witnesses{
			suspects: func() string { return ", by a webhook" }, isOnSource: func(denial error) bool { return strings.Contains(denial.Error(), `"both"`) },
		})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	expect(t, "a default", judge("{region: north, size: 1}", nil))
	expect(t, "a change", judge("{region: south}", nil), "rejected: .*would alter it: spec.region .*by a webhook; .*--ignore-field")
	expect(t, "a denial", judge("{}", denial("no")), "rejected: .*would reject it: no")
	expect(t, "a lack of rights", judge("{}", denial(`cannot create resource "labclusters"`)), "warning: not every object could be tried")
	const deferred, refused = "warning: LabCluster objects cannot be tried", "rejected: "
	for message, want := range map[string]string{
		`"w" denied the request: Cluster "a" not found`:                          deferred,
		`"w" denied the request: unable to find the cluster for this LabCluster`: deferred,
		`"w" denied the request: it needs a parent`:                              deferred,
		`"both" denied the request: nope`:                                        deferred,
		`"w" denied the request: [cluster-labels] missing required label team`:   refused,
		`"w" denied the request: north does not exist in this cluster`:           refused,
		`"w" denied the request: nope`:                                           refused,
		`"w" denied the request: Image "b" not found`:                            refused,
		`"w" denied the request: LabCluster one: no such region`:                 refused,
		`"w" denied the request: not allowed in this cluster`:                    refused,
	} {
		expect(t, message, judge("{}", denial("admission webhook "+message)), want)
	}
	if _, err := judgeCreate(in, sent.Key(), sent, nil, apierrors.NewServiceUnavailable("down"), witnesses{}); err == nil {
		t.Error("an outage passed for an answer")
	}
}

func TestClasses(t *testing.T) {
	cluster, plain := objecttest.New("Cluster a: {spec: {topology: {classRef: {name: std}}}}"), objecttest.New("ClusterClass std")
	judge := func(risk string, update snapshot.ClassUpdate) Result {
		in := allowing(risk, all(plainCluster))
		update.Old, update.New = cluster, cluster
		in.Classes = map[object.Key]*snapshot.ClassUpdate{cluster.Key(): &update}
		result, _ := judgeClasses(in)
		return result
	}
	between := func(before, after *object.Object) snapshot.ClassUpdate {
		return snapshot.ClassUpdate{Update: class.Update{OldClass: before, NewClass: after}, OnTarget: true}
	}
	usesUID := objecttest.New("ClusterClass std: {spec: {patches: [{definitions: [{jsonPatches: [{valueFrom: {variable: builtin.cluster.metadata.uid}}, {valueFrom: {variable: builtin.cluster.uid}}]}]}]}}")

	expect(t, "the same class", judge("", between(plain, plain)))
	expect(t, "none on the target", judge("", between(plain, nil)), class.Rule+": .*does not exist where the Cluster will be")
	expect(t, "a failed conversion", judge("", snapshot.ClassUpdate{Err: errors.New("no such variable")}), class.Rule+": .*no such variable; mend the conversion")
	expect(t, "one that is not reconciled", judge("", between(objecttest.New("ClusterClass std: {status: {observedGeneration: 1}}"), plain)), class.Rule+": .*is not reconciled")
	expect(t, "a patch with the UID", judge("", between(usesUID, usesUID)), "rollout: Cluster fleet/a: its Machines may be replaced")
	expect(t, "the same, accepted", judge("rollout", between(usesUID, usesUID)), "warning: Cluster fleet/a: its Machines may be replaced")
}

func TestTrial_ProbesOneOfEachKindUnlessItIsBlind(t *testing.T) {
	in := all(plainCluster, "Machine m: {owners: [Cluster a]}", "Machine n: {owners: [Cluster a]}")
	if sampled, every := len((&trialRound{}).probes(in)), len((&trialRound{blind: true}).probes(in)); sampled != 4 || every != 6 {
		t.Errorf("got %d probes, and %d when blind; want an update and a deletion of two objects, and of three", sampled, every)
	}
}

func TestTrial_TellsDenialsFromFailures(t *testing.T) {
	byRBAC := denial(`User "u" cannot delete resource "clusters"`)
	for name, test := range map[string]struct {
		err                   error
		final, denies, failed bool
	}{
		"a policy":                 {err: denial("protected"), denies: true},
		"RBAC, before the pause":   {err: byRBAC},
		"RBAC, before the commit":  {err: byRBAC, final: true, denies: true},
		"an object that has gone":  {err: kube.ErrGone},
		"a server that is too ill": {err: apierrors.NewServiceUnavailable("down"), failed: true},
	} {
		if denied, err := (&trialRound{final: test.final}).judge(test.err); (denied != nil) != test.denies || (err != nil) != test.failed {
			t.Errorf("%s: got the denial %v and the failure %v", name, denied, err)
		}
	}
}

func TestExtensions(t *testing.T) {
	in := all("ClusterClass std: {spec: {patches: [{external: {generatePatchesExtension: patch.tuner, settings: {a: b.c}}}], " +
		"upgrade: {external: {generateUpgradePlanExtension: plan.planner.acme}}}}")
	callers, tuner := extensionCallers(in), object.KeyOf(extensionConfig, "", "tuner")

	expect(t, "one of two", judgeExtensions(callers, map[object.Key]*object.Object{tuner: {}}), "extension: ExtensionConfig planner.acme: ClusterClass fleet/std calls it")
}
