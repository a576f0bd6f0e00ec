package fence

import (
	"fmt"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/sample"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

func TestMovedIn_ReadsAReleasedList(t *testing.T) {
	fenced := sample.Load(t, "../../../test/e2e/testdata/released/211e5e5/fenced.json")
	var moved []Moved
	for _, stored := range fenced.Source.State {
		if stored.GetName() == "moved-"+fenced.Namespace {
			list, err := object.From(stored.GroupVersionKind(), stored.Object)
			lab.Must(t, err)
			moved, err = movedIn(list)
			lab.Must(t, err)
		}
	}
	want := fmt.Sprintf("[{Cluster %[1]s/c0 %[1]s %[2]s} {Cluster %[1]s/c1 %[1]s %[2]s}]", fenced.Namespace, fenced.Target.Server)
	if got := fmt.Sprint(moved); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
