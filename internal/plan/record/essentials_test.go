package record

import (
	"slices"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

var clusterA, clusterB = objecttest.Key("Cluster a"), objecttest.Key("Cluster b")

func memberOfA(name string) *Entry {
	return &Entry{Key: objecttest.Key(name), Fate: object.Moved, Cluster: clusterA}
}

func sharedEntry(name string) *Entry { return &Entry{Key: objecttest.Key(name), Fate: object.Shared} }

func TestEssentialTo_DependsOnHowFarTheMoveHasCome(t *testing.T) {
	machine, class := memberOfA("Machine m"), sharedEntry("ClusterClass standard")
	machine.MarkEssential(clusterA)
	class.MarkEssential(clusterB)
	class.MarkEssential(clusterB)
	a, b := []object.Key{clusterA}, []object.Key{clusterB}
	for name, test := range map[string]struct {
		phase  plan.Phase
		marked bool
		entry  *Entry
		want   []object.Key
	}{
		"during the pause, the Cluster":          {plan.Pausing, false, memberOfA("Cluster a"), a},
		"during the pause, a certificate":        {plan.Pausing, false, memberOfA("Secret a-ca"), a},
		"during the pause, no Machine":           {plan.Pausing, false, machine, nil},
		"after it, the Cluster":                  {plan.Paused, true, memberOfA("Cluster a"), a},
		"after it, a marked member":              {plan.Paused, true, machine, a},
		"after it, no unmarked member":           {plan.Paused, true, memberOfA("ConfigMap notes"), nil},
		"after it, a class to those who need it": {plan.Paused, true, class, b},
		"during a rollback, still a Machine":     {plan.RollingBack, true, machine, a},
		"after a rollback, no Machine":           {plan.RolledBack, true, machine, nil},
		"in an old record, every member":         {plan.Copied, false, memberOfA("ConfigMap notes"), a},
		"in an old record, all that is shared":   {plan.Copied, false, sharedEntry("Secret s"), slices.Concat(a, b)},
	} {
		r := &Record{State: plan.State{Phase: test.phase}, Essentials: test.marked}
		if got := r.EssentialTo(test.entry, slices.Concat(a, b)); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
