package main

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
)

// replace times the commands that replace a management cluster or rebase its fleet. Each size has servers of its own, since some read everything.
func replace(b *bench) {
	const inProportion = 10
	small := b.replaceFleet("1,000 objects with their tenants", 20)
	b.onNewServers(func(b *bench) {
		for i, large := range b.replaceFleet("10,000 objects with their tenants", 200) {
			b.ratio(large.mover.name+": time for 10,000 objects against 1,000", large.took, small[i].took, inProportion)
			b.targets = append(b.targets, target{large.mover.name + ": requests for 10,000 objects against 1,000", float64(large.requests) / float64(small[i].requests), inProportion})
		}
	}, thisCheckout)
}

// replaceFleet gives each five Clusters a tenant's namespace.
func (b *bench) replaceFleet(work string, clusters int) (runs []measurement) {
	const perTenant = 5
	c, repository := b.lab.Case(b.t), capi.NewRepository(b.t, b.lab)
	c.Env = []string{"PIVOT_NAMESPACE=", "PIVOT_ALL_NAMESPACES=true"}
	for _, class := range []string{"old", "new"} {
		c.Source.Class("gitops", class, "")
		c.Source.Patch("manager", "ClusterClass", class, "{status: {observedGeneration: 1}}", "status")
	}
	c.Source.Each(clusters/perTenant, func(tenant int) {
		space := c.Source.In(fmt.Sprint("tenant-", tenant)).Create()
		space.Tenant()
		for i := range perTenant {
			space.Cluster(lab.ClusterSpec{Name: fmt.Sprint("c", i), Machines: machines, Class: "old, namespace: " + c.Namespace})
		}
	})
	hideOurs, hideTheirs := repository.Show(b.lab.Source), repository.Show(b.lab.Target)
	run := func(args ...string) {
		command := func(c *lab.Case) *exec.Cmd { return c.Command(args...) }
		runs = append(runs, b.report(work, b.time(c, mover{name: "pivot " + strings.Join(args, " "), command: command}, clusters*50)))
	}
	run("providers")
	run("rebase", "--class-map=old=new")
	run("rollback", "--rebase")
	for _, class := range []string{"old", "new"} { // No controller on the target would reconcile the copies.
		c.Source.Patch("manager", "ClusterClass", class, "{status: null}", "status")
	}
	run("move", "--with-namespace", "--batch=5")
	run("status")
	hideOurs() // With providers, the audit would want the signs of their controllers.
	hideTheirs()
	run("audit")
	return runs
}
