// Command demo moves a small fleet with the published templates, on the engine that its argument names.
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

	run := engine.Submit(t, "move", map[string]any{"namespace": c.Namespace, "all": "true", "to-kubeconfig-secret": "capi-pivot-target"})
	fmt.Printf("Submitted %s %s. It runs one pod for each of the eight steps.\n\n", run.Kind, run.Name)
	fmt.Println(run.Expect(true).Logs())

	c.ExpectMoved(originals)
	fmt.Printf("Compared all %d objects with their originals, managedFields included. Stopping the lab.\n", len(originals))
}
