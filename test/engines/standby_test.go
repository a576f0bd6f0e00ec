//go:build engines

package engines

import (
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestStandby_IsKeptByItsScheduleAndTakenByTheFrontDoor(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		f.runSchedule("capi-pivot-stage", 0, "", "YOUR-NAMESPACE", f.Namespace)
		f.Same("an original was written", lab.DiffUntouched(f.originals, f.Source.Snapshot()))
		staged := f.Target.Get("Cluster", "c0").GetUID()

		f.frontDoor(parameters{"cluster": "", "options": "--all"}).Expect(true)

		f.ExpectMoved(f.originals)
		if f.Target.Get("Cluster", "c0").GetUID() != staged {
			t.Error("the staged copy was made anew")
		}
	})
}
