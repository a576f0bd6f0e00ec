package rules

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

func strictly(in Input) Input {
	in.Selection.Strict = true
	return in
}

func TestOtherNamespace(t *testing.T) {
	profiles, err := profile.Load(nil, `{format: 1, name: lab, kinds: {LabCluster.infrastructure.cluster.x-k8s.io:
  {relocatable: {if: spec.balancer.name or spec.balancer.type=classic, reason: its name is fixed}}}}`)
	if err != nil {
		t.Fatal(err)
	}
	into := func(lines ...string) Input {
		in := strictly(input(selection.Scope{Profiles: profiles}, append(lines, "Cluster a", "KubeadmControlPlane p: {owners: [Cluster a]}", "LabMachineTemplate t: {owners: [Cluster a]}")...))
		in.Selection.ToNamespace = "other"
		return in
	}
	balancer := func(fields string) string {
		return "LabCluster a: {owners: [Cluster a], spec: {balancer: {" + fields + "}}}"
	}

	expect(t, "a named load balancer", otherNamespace(into(balancer("name: lb, type: nlb"))))
	expect(t, "a classic one", otherNamespace(into(balancer("type: classic"))))
	expect(t, "neither", otherNamespace(into(balancer("type: nlb"))), "other-namespace: LabCluster fleet/a: .*--allow other-namespace")
	expect(t, "no profile, once for a kind", otherNamespace(into("LabMachine m: {owners: [Cluster a]}", "LabMachine n: {owners: [Cluster a]}")), "other-namespace: LabMachine fleet/m")
	expect(t, "a class that uses the namespace", otherNamespace(into("ClusterClass c: {spec: {patches: [{variable: builtin.cluster.namespace}]}}")), "other-namespace: ClusterClass fleet/c")
	expect(t, "accepted", otherNamespace(allowing(config.AllowOtherNamespace, into(balancer("type: nlb")))), "warning: LabCluster fleet/a")
	expect(t, "the same namespace", otherNamespace(strictly(all("Cluster a", balancer("type: nlb")))))
}

func TestJudgeAdmission(t *testing.T) {
	const blue = "{matchLabels: {team: blue}}"
	namespace := func(name, team string) *object.Object {
		return &object.Object{Kind: object.Namespace.WithVersion("v1"), Meta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"team": team}}}
	}
	for name, test := range map[string]struct {
		spec    string
		arrival *object.Object
		want    []string
	}{
		"the label is there":       {"{allowedNamespaces: {selector: " + blue + "}}", namespace("other", "blue"), nil},
		"it is not":                {"{allowedNamespaces: {selector: " + blue + "}}", namespace("fleet", "red"), []string{"locked-out: "}},
		"the list has it":          {"{allowedNamespaces: {list: [fleet], selector: " + blue + "}}", namespace("fleet", "red"), nil},
		"the list has the old one": {"{allowedNamespaces: {list: [fleet]}}", namespace("other", "blue"), []string{"locked-out: "}},
		"by its name's label":      {"{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: fleet}}}", namespace("other", "blue"), []string{"locked-out: "}},
		"all are admitted":         {"{allowedNamespaces: {}}", namespace("other", "red"), nil},
		"it was locked out before": {"{allowedNamespaces: {list: [third]}}", namespace("fleet", "blue"), []string{"warning: "}},
	} {
		identity := objecttest.New("GlobalIdentity i: {spec: " + test.spec + "}")
		pair := namespacePair{original: namespace("fleet", "blue"), arrival: test.arrival}
		expect(t, name, judgeAdmission(strictly(all()), objecttest.Key("LabCluster a"), identity, identity, pair), test.want...)
	}
}

func TestNameTaken_AnAdoptedMemberMustHaveItsStatus(t *testing.T) {
	for theirs, want := range map[string][]string{
		"LabCluster a":                         {"name-taken: LabCluster fleet/a: .*status.vpc is missing"},
		"LabCluster a: {status: {vpc: vpc-1}}": nil,
	} {
		in := strictly(all("Cluster a", "LabCluster a: {owners: [Cluster a], status: {vpc: vpc-1}}"))
		item := in.Transfer.Items[objecttest.Key("LabCluster a")]
		item.Ownership, item.Status, item.Copy = transfer.Adopted, transfer.CarryStatus, objecttest.New(theirs)
		expect(t, theirs, nameTaken(in), want...)
	}
}
