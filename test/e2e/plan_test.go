package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// approvedFleet has two Clusters that share a class and a Secret, and the file of their saved plan.
func approvedFleet(c *lab.Case, options ...string) string {
	c.Source.Class("gitops", "standard", "")
	c.Source.Secret("user", "account")
	for _, name := range []string{"a", "b"} {
		c.Source.Cluster(lab.ClusterSpec{Name: name, Small: true, Class: "standard"})
		c.Source.Patch("user", "LabCluster", name, "{spec: {credentialsRef: {name: account}}}")
	}
	file := c.WriteFile(nil)
	c.Pivot(append([]string{"move", "--dry-run", "--save-plan", file}, options...)...).Expect(0, "The plan is saved in "+file)
	return file
}

func TestPlan_RefusesWithTheDifference(t *testing.T) {
	t.Parallel()
	c := rig.Case(t)
	plans := []string{approvedFleet(c), c.WriteFile(nil)}
	c.Pivot("move", "--dry-run", "--batch", "1", "--save-plan", plans[1]).Expect(0)
	refused := func(want string, options ...string) {
		t.Helper()
		source := c.Source.Snapshot()
		for _, plan := range plans {
			c.Pivot(append([]string{"move", "--plan", plan}, options...)...).Expect(3, "not the approved plan", strings.ReplaceAll(want, "$n", c.Namespace))
		}
		c.Same("the source was written", lab.DiffUntouched(source, c.Source.Snapshot()))
	}
	refused("the source: the plan is for cluster", "--kubeconfig", c.ToKubeconfig, "--to-kubeconfig", c.Kubeconfig)
	refused("the target: the plan is for cluster", "--to-kubeconfig", c.Kubeconfig)
	refused(`--cluster: the plan has "", and this run has "a"`, "--cluster", "a")
	refused("--allow: ", "--allow", "split-pool")

	c.Source.Patch("user", "LabMachine", "b-0", "{spec: {secretRef: {name: absent}}}")
	refused("this warning is not in the plan: LabMachine $n/b-0 refers in spec.secretRef")
	c.Source.Apply("user", workload("reader", "", "volumes: [{name: k, secret: {secretName: b-ca}}]"))
	refused("Deployment $n/reader: it would break")
	c.Source.Patch("user", "Cluster", "b", "{spec: {topology: {version: v1.35.0}}}")
	refused("Cluster $n/b: it has changed in spec.topology")
	c.Source.Patch("user", "Secret", "account", "{stringData: {value: other}}")
	refused("Secret $n/account: it has changed in data")
	c.Source.Patch("user", "LabClusterTemplate", "standard", "{spec: {template: {spec: {region: south}}}}")
	refused("LabClusterTemplate $n/standard: it has changed in spec.template")
	c.Source.Cluster(lab.ClusterSpec{Name: "new", Small: true})
	refused("Cluster $n/new: the move would take it, and the plan does not")
	c.Source.Remove("Cluster", "a")
	for _, plan := range plans { // The garbage collector now writes to the source.
		c.Pivot("move", "--plan", plan).Expect(3, "/a: the plan takes it, and it is gone")
	}
}

func TestPlan_RunsWithItsOptionsThoughAMachineWasReplaced(t *testing.T) {
	c := parallelCase(t)
	spec, renamed := lab.ClusterSpec{Name: "a", Small: true}, c.Namespace+"-new"
	cluster := c.Source.Cluster(spec)
	c.Source.Cluster(lab.ClusterSpec{Name: "b", Small: true})
	dangle := func(machine string) {
		c.Source.Patch("user", "LabMachine", machine, "{spec: {secretRef: {name: absent}}}")
	}
	dangle("a-0")
	file := c.WriteFile(nil)
	saved := reportOf(t, c.Pivot("move", "--dry-run", "--cluster", "a", "--to-namespace", renamed, "--save-plan", file, otherNamespace, "-o", "json").Expect(0))
	content, err := os.ReadFile(file)
	lab.Must(t, err)
	expectEqual(t, "a Secret's data in the plan", lab.Leaks(string(content)), false)
	for _, kind := range []string{"Secret", "LabMachine", "Machine"} {
		c.Source.Remove(kind, "a-0")
	}
	c.Source.Machine(spec, "a-1", cluster)
	dangle("a-1")
	c.Env = []string{"PIVOT_NAMESPACE="}

	moved := reportOf(t, c.Pivot("move", "--plan", c.WriteFile([]byte("\ufeff"+strings.ReplaceAll(string(content), "\n", "\r\n"))), "-o", "json").Expect(0))

	expectEqual(t, "the plan's digest", moved.Plan, saved.Plan)
	expectEqual(t, "the Machines that arrived", len(c.Target.In(renamed).List("Machine", "")), 1)
	expectEqual(t, "the Clusters that stay", len(c.Source.List("Cluster", "")), 1)
	c.Pivot("move", "--plan", file).Expect(0, "nothing new to move")
}

func TestPlan_BindsAWaveOverSeveralRuns(t *testing.T) {
	c := parallelCase(t)
	file := approvedFleet(c, "--batch", "1")
	originals := c.Source.Snapshot()
	c.Pivot("move", "--plan", file, "--max-clusters", "1").Expect(0, "1 Cluster moved")
	c.Source.Patch("user", "Cluster", "b", "{spec: {topology: {version: v1.35.0}}}")
	c.Pivot("move", "--plan", file).Expect(3, "it has changed in spec.topology")
	c.Source.Patch("kubectl", "Cluster", "b", "{spec: {topology: {version: v1.34.0}}}")
	c.Pivot("move", "--plan", file).Expect(0, "1 Cluster moved")
	expectEqual(t, "the objects on the target", strings.Join(c.Target.Snapshot().Names(), " "), strings.Join(originals.Names(), " "))
	c.Pivot("move", "--plan", file).Expect(0, "0 Clusters moved")
}

func TestPlan_IsComparedAgainAfterThePause(t *testing.T) {
	c := parallelCase(t)
	file := approvedFleet(c)
	var once sync.Once
	c.Proxy().Hook(func(call *lab.Call) {
		if call.IsWrite() && call.Resource == "clusters" {
			once.Do(func() { c.Source.Patch("user", "Secret", "account", "{stringData: {value: other}}") })
		}
	})
	c.Pivot("move", "--plan", file).Expect(3, "account: it has changed in data")
	expectEqual(t, "the pause", isPaused(c.Source.Get("Cluster", "a")), false)
}

func TestPlan_BadFilesAndOptionsAreUsageErrors(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	absent := filepath.Join(t.TempDir(), "absent", "plan.json")
	c.Pivot("move", "--save-plan", absent).Expect(4, "add --dry-run")
	c.Pivot("move", "--dry-run", "--save-plan", absent).Expect(4, "--save-plan: ", "can be written to")
	c.Pivot("move", "--plan", absent).Expect(4, "--plan: ")
	c.Pivot("move", "--plan", c.WriteFile([]byte(c.Pivot("move", "--dry-run", "-o", "json").Stdout))).Expect(4, "is no plan")
	c.Env = []string{"PIVOT_TO_KUBECONFIG="}
	c.Pivot("move", "--dry-run", "--save-plan", absent).Expect(4, "binds both clusters")
}

func TestReport_WhatAClusterSaysStaysText(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	const key = `"\u001b[2J\u009b<img src=x>|[a](b)\nNext: SecretRef"`
	c.Source.Patch("user", "LabCluster", "c0", "{spec: {"+key+": {name: absent}}}")
	for _, output := range []string{"text", "json", "markdown", "mermaid"} {
		for _, strict := range []string{"--strict=false", "--strict"} {
			result := c.Pivot("move", "--dry-run", strict, "-o", output)
			isMarkup := output == "markdown" && (strings.Contains(result.Stdout, "<img") || strings.Contains(result.Stdout, "[a]("))
			if all := result.Stdout + result.Stderr; isMarkup || strings.ContainsAny(all, "\x1b\u009b") || strings.Contains(all, "\nNext: S") || (output != "mermaid" && !strings.Contains(all, "2J")) {
				t.Errorf("%s %s prints %q", output, strict, all)
			}
		}
	}
}

func TestReport_SaysWhoAndWhen(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	const reason = `CHG-42: "replace" $(old) <mgmt>`
	c.Env = []string{"PIVOT_TO_KUBECONFIG="}
	c.Pivot("backup", "--to-file", filepath.Join(t.TempDir(), "backup")).Expect(0)
	c.Env = nil
	c.Pivot("pause", "--reason", reason).Expect(0)
	moved := reportOf(t, c.Pivot("move", "-o", "json").Expect(0))
	if moved.Reason != reason || moved.Version == "" || moved.Source.User == "" || moved.Target.User == "" || moved.Source.Server == moved.Target.Server || !moved.FinishedAt.After(moved.StartedAt) {
		t.Errorf("the report has %+v", moved)
	}
	move := reportOf(t, c.Pivot("status", "--name", c.Namespace, "-o", "json")).Moves[0]
	if len(move.Operators) != 2 || move.Operators[0].Reason != reason || move.Operators[1].TargetUser != moved.Target.User ||
		!move.CommittedAt.After(move.OpenedAt) || !move.ClosedAt.After(move.CommittedAt) {
		t.Errorf("the record has %+v", move)
	}
	for _, event := range c.Target.List("Event", "") {
		expectEqual(t, "the reason in an Event", strings.HasSuffix(lab.Text(&event, "message"), reason), true)
	}
	status := c.Pivot("status").Expect(0, "backed-up", c.Namespace+"/c0", move.OpenedAt.Format("2006-01-02T"), "2 moves of namespace "+c.Namespace)
	expectEqual(t, "rolled-back in the text", strings.Contains(status.Stdout, "rolled-back"), false)
	c.Pivot("status", "-n", "another").Expect(0, "0 moves")
	c.Pivot("move", "--reason", strings.Repeat("x", 501)).Expect(4, "--reason is longer")
}

func TestPlan_BindsAMoveThatOthersOpenedAndClustersThatAreGone(t *testing.T) {
	c, file := parallelCase(t), filepath.Join(t.TempDir(), "plan.json")
	for _, name := range []string{"c0", "c1"} {
		c.Source.Cluster(lab.ClusterSpec{Name: name, Small: true})
	}
	c.Pivot("move", "--dry-run", "--save-plan", file).Expect(0)
	c.Pivot("pause", "--to-namespace", c.Namespace+"-other", otherNamespace).Expect(0)
	c.Pivot("move", "--plan", file).Expect(3, "--to-namespace", "undo it first")
	c.Steps("rollback")

	c.Pivot("move", "--plan", file, "--max-clusters", "1").Expect(0)
	c.Pivot("audit", "--plan", file).Expect(5, "it is still on the source")
	c.Pivot("audit", "-A", "--namespace=", "--exclude", "Cluster/"+c.Namespace+"/c1").Expect(5, c.Namespace+"/c1")
	c.Pivot("move", "--cluster", "c1", "--to-namespace", c.Namespace+"-other", otherNamespace).Expect(0)

	c.Pivot("move", "--plan", file, "--max-clusters", "1").Expect(3, "it is gone or no longer selected")
}
