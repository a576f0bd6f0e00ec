package class

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func TestConcerns_MappedClustersOrWithoutAMapAllThatHaveAClass(t *testing.T) {
	for name, test := range map[string]struct {
		pairs      []string
		conversion string
		cluster    *object.Object
		want       bool
	}{
		"no change":                   {nil, "", clusterOf("old", ""), false},
		"a mapped class":              {[]string{"old=new"}, "", clusterOf("old", ""), true},
		"another class":               {[]string{"old=new"}, "drop: [a]", clusterOf("other", ""), false},
		"a class that is in place":    {[]string{"old=fleet/old"}, "drop: [a]", clusterOf("old", ""), false},
		"a conversion alone":          {nil, "drop: [a]", clusterOf("other", ""), true},
		"a Cluster without any class": {nil, "drop: [a]", objecttest.New("Cluster c"), false},
	} {
		change, err := NewChange(test.pairs, "file", test.conversion)
		if got := change.Concerns(test.cluster); err != nil || got != test.want {
			t.Errorf("%s: got %t and %v", name, got, err)
		}
	}
}

func TestUnmatched_NamesATypoButNotAFinishedChange(t *testing.T) {
	change, err := NewChange([]string{"a=a2", "b=b2", "typo=c2"}, "", "")

	got := change.Unmatched([]*object.Object{clusterOf("a", ""), clusterOf("b2", "")})

	if err != nil || len(got) != 1 || got[0].Object != "ClusterClass typo" {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestApply_LetsFieldOwnersFollowTheirVariables(t *testing.T) {
	path := func(name string) fieldpath.Path {
		return fieldpath.MakePathOrDie("spec", "topology", "variables", fieldpath.KeyByFields("name", name), "value")
	}
	change, err := NewChange(nil, "file", "{rename: {region: location}, drop: [cpus]}")
	if err != nil {
		t.Fatal(err)
	}

	got, err := change.Apply(objecttest.Managed(clusterOf("c", "{name: region, value: 1}, {name: cpus, value: 2}"), "gitops", path("region"), path("cpus")))

	if diff := cmp.Diff(objecttest.Managed(clusterOf("c", "{name: location, value: 1}"), "gitops", path("location")), got); err != nil || diff != "" {
		t.Errorf("%v; -want +got:\n%s", err, diff)
	}
}
