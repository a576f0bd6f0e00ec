//go:build engines

package engines

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/node"
)

func TestNode_AStoppedRunDoesNotCommitThoughNoSignalHasCome(t *testing.T) {
	t.Parallel()
	f := newFixture(t, argo)
	halfway, letGo := f.holdCopies()
	run := f.frontDoor(nil)
	<-halfway

	rig.Home(t).Patch("argo", run.Kind, run.Name, "{spec: {shutdown: Stop}}")
	letGo()

	run.Expect(false)
	lab.Eventually(t, func() error {
		if logs := run.Logs(); !strings.Contains(logs, "is rolled back") {
			return errors.New("the run did not roll back:\n" + logs)
		}
		return nil
	})
	f.ExpectAsFound(f.originals, nil)
}

func TestNode_AStepThatIsSlowToStopIsTriedAgain(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		halfway, letGo := f.holdCopies()
		run := f.frontDoor(nil)
		<-halfway
		victim := run.Pods("move")[0].Name
		rig.Home(t).Patch("lab", "Pod", victim, "{metadata: {annotations: {"+node.SlowAnnotation+": 'true'}}}")
		rig.Home(t).Delete("Pod", victim)
		lab.Eventually(t, func() error {
			if len(run.Pods("move")) < 2 {
				return fmt.Errorf("the pod was not started again: %s", run.Status())
			}
			return nil
		})
		letGo()

		run.Expect(true)
		f.ExpectMoved(f.originals)
	})
}

func TestNode_TheResultsOfAStepAmongEightFit(t *testing.T) {
	t.Parallel()
	tekton.Example(t, parameters{"namespace": newFixture(t, tekton).Namespace, "cluster": engines.LongFailure}).Expect(false).ExpectWholeResults()
}
