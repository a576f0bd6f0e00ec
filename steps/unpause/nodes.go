package unpause

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
)

// nodeCheck compares a backup's Machines with the Nodes that their Cluster has now. Woken from a backup that is
// out of date, a Cluster would replace a machine that was replaced already, and disown its successor.
type nodeCheck struct {
	options *config.Config
	attempt *attempt.Attempt
	sides   *endpoint.Endpoints
	out     *report.Observer

	mutex sync.Mutex
	// judged has each Cluster's findings, by its key in the backup, so that a command asks it once.
	judged map[object.Key][]fault.Problem
}

// outdated returns the findings of those Clusters that have any.
func (n *nodeCheck) outdated(ctx context.Context, clusters []object.Key) (map[object.Key][]fault.Problem, error) {
	isAccepted := slices.Contains(n.options.Allow, config.AllowOutdatedBackup)
	machines := map[object.Key][]object.Key{}
	for key, entry := range n.attempt.Record.Entries {
		if key.Is(object.Machine) || key.Is(object.MachinePool) {
			machines[entry.Cluster] = append(machines[entry.Cluster], n.attempt.Relocation().Key(key))
		}
	}
	unjudged := slices.DeleteFunc(slices.Clone(clusters), func(cluster object.Key) bool {
		_, isJudged := n.judged[cluster]
		return isJudged
	})
	err := kube.Each(ctx, n.options.Concurrency, unjudged, func(ctx context.Context, cluster object.Key) error {
		problems, err := n.judge(ctx, cluster, machines[cluster])
		n.mutex.Lock()
		defer n.mutex.Unlock()
		n.judged[cluster] = problems
		return err
	})
	found := map[object.Key][]fault.Problem{}
	for _, cluster := range clusters {
		for _, problem := range n.judged[cluster] {
			if isAccepted {
				n.out.Warn(problem.Object + ": " + problem.Cause)
			} else {
				found[cluster] = append(found[cluster], problem)
			}
		}
	}
	return found, err
}

func (n *nodeCheck) judge(ctx context.Context, cluster object.Key, machineKeys []object.Key) ([]fault.Problem, error) {
	copies, err := n.sides.Target.GetAll(ctx, machineKeys)
	if err != nil {
		return nil, err
	}
	var machines []*object.Object
	for _, key := range object.SortedKeys(copies) {
		// A pool answers for its Machines, which only follow its instances.
		if machine := copies[key]; !n.attempt.Selection.Profiles.HasNoNode(machine) && (machine.Is(object.MachinePool) || machine.Meta.Labels[clusterv1.MachinePoolNameLabel] == "") {
			machines = append(machines, machine)
		}
	}
	restored := n.attempt.Relocation().Key(cluster)
	secret, err := n.sides.Target.Get(ctx, object.KeyOf(object.Secret, restored.Namespace, restored.Name+"-kubeconfig"))
	if err != nil || (secret == nil && len(machines) == 0) {
		return nil, err
	}
	nodes, err := n.sides.NodesOf(ctx, secret)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err == nil {
		return compareNodes(cluster, machines, nodes, n.attempt.Record.Source.Time), nil
	}
	cause := "its Nodes cannot be read, so nothing shows that the backup is up to date: " + err.Error()
	return []fault.Problem{{Rule: config.AllowOutdatedBackup, Object: cluster.String(), Cause: cause}}, nil
}

// compareNodes names each Machine or MachinePool whose Node is gone, and each Node that is the Cluster's and has neither.
// A Node that Cluster API has never annotated, and that is older than the backup, had none then either.
func compareNodes(cluster object.Key, machines, nodes []*object.Object, backedUp time.Time) (problems []fault.Problem) {
	find := func(subject, format string, args ...any) {
		problems = append(problems, fault.Problem{Rule: config.AllowOutdatedBackup, Object: subject, Cause: fmt.Sprintf(format, args...)})
	}
	providerID := func(o *object.Object) string { return o.Text("spec", "providerID") }
	ofNodes, ofMachines := sets.New[string](), sets.New[string]()
	for _, node := range nodes {
		ofNodes.Insert(providerID(node))
	}
	for _, machine := range machines {
		ids, _ := object.Field[[]any](machine, "spec", "providerIDList")
		for _, value := range append(slices.Clip(ids), providerID(machine)) {
			id, _ := value.(string)
			if ofMachines.Insert(id); id != "" && !ofNodes.Has(id) {
				find(machine.Key().String(), "%s has no Node with its provider ID %s", cluster, id)
			}
		}
	}
	for _, node := range nodes {
		marks := node.Meta.Annotations
		isOthers := cmp.Or(marks[clusterv1.ClusterNameAnnotation], cluster.Name) != cluster.Name
		isAnnotated := marks[clusterv1.MachineAnnotation] != "" || marks[clusterv1.OwnerKindAnnotation] == object.MachinePool.Kind
		isClusterAPIs := isAnnotated && cmp.Or(marks[clusterv1.ClusterNamespaceAnnotation], cluster.Namespace) == cluster.Namespace
		isNew := !isAnnotated && len(machines) > 0 && !node.Meta.CreationTimestamp.Time.Before(backedUp)
		if id := providerID(node); (id == "" || !ofMachines.Has(id)) && !isOthers && (isClusterAPIs || isNew) {
			find("Node "+node.Meta.Name, "it is in %s, and the backup has no Machine or MachinePool for it", cluster)
		}
	}
	return problems
}
