package attempt

import (
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

func TestScope_NamesTheFlagThatIsWrong(t *testing.T) {
	for want, asked := range map[string]record.Selection{
		`--include-kind: the source serves no kind "nope"`:   {Include: []string{"nope"}},
		"is given to both --include-kind and --abandon-kind": {Include: []string{"Deployment"}, Abandon: []string{"deployments.apps"}},
		`--exclude: "a" is neither Kind/name`:                {Exclude: []string{"a"}},
		`--ignore-field: the source serves no kind "Nope"`:   {IgnoreFields: []string{"Nope:spec.x"}},
	} {
		_, err := (&Attempt{Selection: asked}).Scope(objecttest.Kinds())
		if fault.Code(err) != fault.CodeUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestScope_KnowsWhoMayHaveDeletedOriginals(t *testing.T) {
	deleted, kept := objecttest.Key("Secret deleted"), objecttest.Key("Secret kept")
	a := &Attempt{Record: &record.Record{State: plan.State{Phase: plan.Committed}, Entries: map[object.Key]*record.Entry{deleted: {}, kept: {}}}}
	a.NoteDeleted(deleted)
	for _, here := range []bool{false, true} {
		a.CommittedHere = here
		scope, err := a.Scope(objecttest.Kinds())
		if err != nil || !scope.Fixed || scope.Resumed == here || !scope.Listed[deleted].Released || scope.Listed[kept].Released {
			t.Errorf("committed here is %t, and the scope is %+v (%v)", here, scope, err)
		}
	}
}
