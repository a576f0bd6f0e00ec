package catalog

import (
	"slices"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

func TestGroupsOf_LeavesOutWhatIsAlwaysRefused(t *testing.T) {
	own, err := profile.Load(nil, "{format: 1, name: acme, kinds: {A.z.example: {}, B.z.example: {}, C.never.example: {refuse: hosted}, "+
		"D.a.example: {refuse: {reason: busy, if: status.task}}}}")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := groupsOf(own[0]), []string{"a.example", "z.example"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
