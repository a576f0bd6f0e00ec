package restored

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// outdated compares a backup's Machines with the Nodes that their Cluster has now. Woken from a backup that is
// out of date, a Cluster would replace a machine that was replaced already, and disown its successor.
func (c *Checker) outdated(ctx context.Context, cluster object.Key, copies map[object.Key]*object.Object) ([]plan.Objection, error) {
	var machines []*object.Object
	for _, key := range object.SortedKeys(copies) {
		// A pool answers for its Machines, which only follow its instances.
		if machine := copies[key]; !c.Attempt.Selection.Profiles.HasNoNode(machine) && (machine.Is(object.MachinePool) || machine.Meta.Labels[clusterv1.MachinePoolNameLabel] == "") {
			machines = append(machines, machine)
		}
	}
	restored := c.Attempt.Relocation().Key(cluster)
	secret, err := c.Endpoints.Target.Get(ctx, object.KeyOf(object.Secret, restored.Namespace, restored.Name+"-kubeconfig"))
	if err != nil || (secret == nil && len(machines) == 0) {
		return nil, err
	}
	nodes, err := c.Endpoints.NodesOf(ctx, secret)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err == nil {
		return compareNodes(cluster, machines, nodes, c.Attempt.Record), nil
	}
	cause := "its Nodes cannot be read, so nothing shows that the " + c.Attempt.Record.Origin() + " is up to date: " + err.Error()
	return []plan.Objection{plan.Doubt(plan.OutdatedBackup, cluster, cluster, cause)}, nil
}

// compareNodes names each Machine or MachinePool whose Node is gone, and each Node that is the Cluster's and has neither.
// A Node that Cluster API has never annotated, and that is older than the backup, had none then either.
func compareNodes(cluster object.Key, machines, nodes []*object.Object, of *record.Record) (doubts []plan.Objection) {
	find := func(subject object.Key, format string, args ...any) {
		doubts = append(doubts, plan.Doubt(plan.OutdatedBackup, cluster, subject, fmt.Sprintf(format, args...)))
	}
	providerID := func(o *object.Object) string { return o.Text("spec", "providerID") }
	ofNodes, ofMachines := sets.New[string](), sets.New[string]()
	for _, node := range nodes {
		ofNodes.Insert(providerID(node))
	}
	for _, machine := range machines {
		for _, id := range providerIDs(machine) {
			if ofMachines.Insert(id); !ofNodes.Has(id) {
				find(machine.Key(), "%s has no Node with its provider ID %s", cluster, id)
			}
		}
	}
	for _, node := range nodes {
		marks := node.Meta.Annotations
		isOthers := cmp.Or(marks[clusterv1.ClusterNameAnnotation], cluster.Name) != cluster.Name
		isAnnotated := marks[clusterv1.MachineAnnotation] != "" || marks[clusterv1.OwnerKindAnnotation] == object.MachinePool.Kind
		isClusterAPIs := isAnnotated && cmp.Or(marks[clusterv1.ClusterNamespaceAnnotation], cluster.Namespace) == cluster.Namespace
		isNew := !isAnnotated && len(machines) > 0 && !node.Meta.CreationTimestamp.Time.Before(of.Source.Time)
		if id := providerID(node); (id == "" || !ofMachines.Has(id)) && !isOthers && (isClusterAPIs || isNew) {
			find(object.Key{Kind: "Node", Name: node.Meta.Name}, "it is in %s, and the %s has no Machine or MachinePool for it", cluster, of.Origin())
		}
	}
	return doubts
}
