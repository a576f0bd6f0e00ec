package restored

import (
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

func TestCompareNodes(t *testing.T) {
	parse := func(kind, name, id, metadata string) *object.Object {
		o := &object.Object{}
		if err := yaml.Unmarshal([]byte("{apiVersion: v1, kind: "+kind+", metadata: {name: "+name+", "+
			strings.ReplaceAll(metadata, "$", "cluster.x-k8s.io/")+"}, spec: {providerID: '"+id+"'}}"), o); err != nil {
			t.Fatal(err)
		}
		return o
	}
	const before, after = "creationTimestamp: '2026-01-01T00:00:00Z'", "creationTimestamp: '2026-03-01T00:00:00Z'"
	machines := []*object.Object{parse("Machine", "same", "1", ""), parse("Machine", "gone", "2", ""), parse("Machine", "starting", "", "")}
	pool := parse("MachinePool", "pool", "", "")
	pool.SetField([]any{"6", "9"}, "spec", "providerIDList")
	machines = append(machines, pool)
	nodes := []*object.Object{
		parse("Node", "same", "1", after),
		parse("Node", "successor", "3", before+", annotations: {$machine: m, $cluster-name: c, $cluster-namespace: ns}"),
		parse("Node", "just-joined", "4", after),
		parse("Node", "never-had-one", "5", before),
		parse("Node", "pooled", "6", after+", annotations: {$owner-kind: MachinePool}"),
		parse("Node", "scaled-up", "8", before+", annotations: {$owner-kind: MachinePool}"),
		parse("Node", "of-another", "7", after+", annotations: {$machine: m, $cluster-name: d}"),
	}
	var named []string
	for _, problem := range compareNodes(object.KeyOf(object.Cluster, "ns", "c"), machines, nodes, &record.Record{Source: record.Side{Time: time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)}}) {
		named = append(named, problem.Object.String())
	}
	if got := strings.Join(named, ", "); got != "Machine gone, MachinePool pool, Node successor, Node just-joined, Node scaled-up" {
		t.Errorf("got %s", got)
	}
}
