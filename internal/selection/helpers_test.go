package selection

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

const (
	classA      = "Cluster a: {spec: {topology: {classRef: {name: standard}}}}"
	classB      = "Cluster b: {spec: {topology: {classRef: {name: standard}}}}"
	provisioned = `status: {infrastructureReady: true, conditions: [{type: ControlPlaneInitialized, status: "True"}]}`
	moveLabel   = `metadata: {labels: {clusterctl.cluster.x-k8s.io/move: ""}}`
	fromPool    = "spec: {poolRef: {kind: InClusterIPPool, name: pool}}"
)

var onlyA = Scope{Clusters: []string{"a"}}

func inventoryOf(lines ...string) *Inventory {
	return &Inventory{Kinds: objecttest.Kinds(), Objects: objecttest.Objects(lines...), Namespace: objecttest.Namespace}
}

func keys(names ...string) sets.Set[object.Key] {
	set := sets.New[object.Key]()
	for _, name := range names {
		set.Insert(objecttest.Key(name))
	}
	return set
}

func kind(name string) sets.Set[schema.GroupKind] { return sets.New(objecttest.Kind(name).GroupKind) }

// names writes keys as "Cluster a, Machine m", in alphabetical order.
func names(keys ...object.Key) string {
	var all []string
	for _, key := range keys {
		all = append(all, objecttest.Name(key))
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

// listed is the record's list for objects that moved with Cluster a.
func listed(moved ...string) map[object.Key]Listed {
	all := map[object.Key]Listed{}
	for key := range keys(moved...) {
		all[key] = Listed{UID: objecttest.UID(key), Fate: object.Moved, Cluster: objecttest.Key("Cluster a")}
	}
	return all
}

// outcome is a plan in short. SharedAndLeaving are the shared objects that nothing on the source needs any more,
// and Broken those with a reference that dangles already.
type outcome struct{ Moved, Shared, SharedAndLeaving, Left, Bystanders, Omitted, Problems, Broken string }

func outcomeOf(plan *Plan) outcome {
	var moved, shared, leaving, left, bystanders []object.Key
	for key, item := range plan.Items {
		switch {
		case item.Fate == object.Moved:
			moved = append(moved, key)
		case item.Leaves():
			leaving = append(leaving, key)
		default:
			shared = append(shared, key)
		}
	}
	for _, item := range plan.Left {
		left = append(left, item.Key())
	}
	for _, o := range plan.Bystanders {
		bystanders = append(bystanders, o.Key())
	}
	var problems []string
	for _, problem := range plan.Problems {
		problems = append(problems, problem.Rule+": "+strings.Replace(problem.Object, objecttest.Namespace+"/", "", 1))
	}
	slices.Sort(problems)
	var broken []string
	for _, warning := range plan.Warnings {
		if subject, _, _ := strings.Cut(warning, " refers in "); strings.Contains(warning, "does not exist") {
			broken = append(broken, strings.Replace(subject, objecttest.Namespace+"/", "", 1))
		}
	}
	return outcome{
		Moved: names(moved...), Shared: names(shared...), SharedAndLeaving: names(leaving...), Left: names(left...),
		Bystanders: names(bystanders...), Omitted: names(object.SortedKeys(plan.Omitted)...), Problems: strings.Join(problems, ", "),
		Broken: strings.Join(broken, ", "),
	}
}

type selectCases map[string]struct {
	objects []string
	scope   Scope
	want    outcome
}

func (cases selectCases) run(t *testing.T) {
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, outcomeOf(Select(inventoryOf(test.objects...), test.scope))); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}
