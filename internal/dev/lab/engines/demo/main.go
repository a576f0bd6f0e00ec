// Command demo moves a small fleet through the front door, on the engine that its argument names.
package main

import (
	"fmt"
	"os"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"
)

func main() { lab.Script("demo", demo) }

func demo(t lab.T) {
	engine := map[string]engines.Engine{"argo": &engines.Argo{}, "tekton": &engines.Tekton{}}[os.Args[len(os.Args)-1]]
	if engine == nil {
		t.Fatalf("usage: demo argo|tekton")
	}
	rig, err := engines.Start(t.Context(), engines.Setup{}, engine)
	lab.Must(t, err)
	t.Cleanup(rig.Stop)
	c := rig.Case(t)
	c.Source.Fleet(3, 2)
	originals := c.Source.Snapshot()

	run := engine.Submit(t, engines.FrontDoor, map[string]any{"namespace": c.Namespace, "reason": "CHG-1234", "options": "--all"})
	fmt.Printf("Submitted %s %s to the front door.\n", run.Kind, run.Name)
	engine.Answer(t, run, true)
	fmt.Print("It has printed its plan, and waited while the Clusters still ran. The plan is now approved.\n\n")
	fmt.Println(run.Expect(true).Logs())

	c.ExpectMoved(originals)
	fmt.Printf("Compared all %d objects with their originals, managedFields included. Stopping the lab.\n", len(originals))
}
