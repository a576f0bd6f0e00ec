// Command demo moves a small fleet between two real control planes, and shows that the move leaves no trace.
package main

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func main() { lab.Script("demo", demo) }

func demo(t lab.T) {
	heading("Building pivot, and starting two control planes")
	l, err := lab.Start(t.Context())
	lab.Must(t, err)
	t.Cleanup(l.Stop)
	c := l.Case(t)
	c.Source.Cluster(lab.ClusterSpec{Name: "edge", Machines: 1, Manager: "gitops", Spec: "paused: false"})
	c.Source.Cluster(lab.ClusterSpec{Name: "prod", Machines: 3})
	c.Source.Cluster(lab.ClusterSpec{Name: "staging", Machines: 2})
	c.Source.Addon("cni", "edge", "prod", "staging")
	before := c.Source.Snapshot()

	heading("Before: the Cluster edge on the source")
	show(t, before)
	pivot(c, "move", "--dry-run", "--cluster", "edge")
	pivot(c, "move")
	heading("After: the Cluster edge on the target")
	show(t, c.Target.Snapshot())

	c.ExpectMoved(before)
	heading(fmt.Sprintf("Compared all %d objects with their originals, managedFields included. Stopping the lab", len(before)))
}

func heading(text string) { fmt.Printf("\n== %s\n\n", text) }

func pivot(c *lab.Case, args ...string) {
	heading("pivot " + strings.Join(args, " "))
	command := c.Command(args...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	lab.Must(c.T, command.Run())
}

func show(t lab.T, snapshot lab.Snapshot) {
	rows := []string{"OBJECT\tUID\tOWNERS\tFIELD MANAGERS"}
	for _, name := range snapshot.Only("edge").Names() {
		o := snapshot[name]
		var owners, managers []string
		for _, owner := range o.GetOwnerReferences() {
			owners = append(owners, fmt.Sprintf("%s %.8s", owner.Kind, owner.UID))
		}
		for _, entry := range o.GetManagedFields() {
			managers = append(managers, strings.TrimSuffix(entry.Manager+"/"+entry.Subresource, "/"))
		}
		rows = append(rows, fmt.Sprintf("%s\t%.8s\t%s\t%s", name, o.GetUID(), strings.Join(owners, ", "), strings.Join(managers, ", ")))
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintln(table, strings.Join(rows, "\n"))
	lab.Must(t, err)
	lab.Must(t, table.Flush())
}
