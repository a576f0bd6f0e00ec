package e2e

import (
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func expectNarrow(t *testing.T, result lab.Result) string {
	t.Helper()
	for line := range strings.Lines(result.Stdout) {
		if len([]rune(line)) > 121 {
			t.Errorf("this line is wider than 120 columns:\n%s", line)
		}
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(result.Stdout, continuation, " ")), " ")
}

const continuation = "\\\n"

func TestWave_StatusSaysWhatRemains(t *testing.T) {
	c, _ := waveCase(t, "aa", "bb", "cc", "dd")
	mend := failCopyOf(c, "bb")
	c.Pivot("move", "--batch=1", "--reason=CHG-7").Expect(5)

	printed := strings.ReplaceAll(expectNarrow(t, c.Pivot("status").Expect(0)), c.Namespace+"/", "")

	for _, text := range []string{
		"to " + rig.Target.Config.Host + ": 1 Cluster moved, 3 remaining", "Done: aa Remaining: bb cc dd", "(bb) was rolled back", "out of quota", "CHG-7", "1 open.",
	} {
		expectEqual(t, "whether it says "+text+" in "+printed, strings.Contains(printed, text), true)
	}
	mend()
	c.Pivot("move", "--batch=1", "--max-clusters=1").Expect(0)
	expectEqual(t, "whether the reason outlives its run", strings.Contains(expectNarrow(t, c.Pivot("status").Expect(0, "2 remaining")), "out of quota"), true)
	c.Pivot("move").Expect(0)
	c.Pivot("status").Expect(0, "0 remaining", "0 open.")
}

func TestWorld_TheWatchdogGoesByTheClusters(t *testing.T) {
	watch := []string{"status", "--fail-if-paused-over=1ms"}
	t.Run("without a record", func(t *testing.T) {
		c, _ := worldCase(t, plainCluster)
		c.Steps("pause", "copy")
		c.Source.In(records(c)).Wipe()
		c.Target.In(records(c)).Wipe()

		onSource(c).Pivot(watch...).Expect(5, "Cluster "+c.Namespace+"/c0", "has left it paused on the source")
		onSource(c).Pivot(append(watch, "--kubeconfig", c.ToKubeconfig)...).Expect(5, "it was arriving here")
		c.Pivot("status", "--fail-if-paused-over=1h", "-o", "prometheus").Expect(0, `move_paused_since_timestamp_seconds{incoming="false",move="`+c.Namespace)
		expectNarrow(t, c.Pivot("status").Expect(0, "1 open."))
		c.Steps("rollback")
		c.Pivot(watch...).Expect(0)
	})
	t.Run("with its record in another namespace", func(t *testing.T) {
		c, _ := worldCase(t, plainCluster)
		c.Steps("pause")
		c.Pivot(append(watch, "--record-namespace=elsewhere")...).Expect(5, "Cluster "+c.Namespace+"/c0")
	})
	t.Run("without the right to list Clusters", func(t *testing.T) {
		c, _ := worldCase(t, plainCluster)
		user := c.Source.Account("{apiGroups: ['', apiextensions.k8s.io], resources: [configmaps, namespaces, customresourcedefinitions], verbs: [get, list]}")
		onSource(c).Pivot(append(watch, "--kubeconfig", user)...).Expect(3, "clusters")
	})
	t.Run("after a move that has ended without waking it", func(t *testing.T) {
		c, _ := worldCase(t, plainCluster)
		c.Steps(eightSteps[:7]...)
		c.Target.Remove("Secret", "c0-ca")
		c.Pivot("unpause", "--allow=stay-paused").Expect(0)

		c.Pivot(watch...).Expect(5, "a move has left it paused on the target")
		c.Target.Patch("user", "Cluster", "c0", "{spec: {paused: null}}")
		c.Target.Patch("user", "Cluster", "c0", "{spec: {paused: true}}")
		c.Pivot(watch...).Expect(0)
	})
}

func TestLease_AWaitSaysForWhatAndHowLong(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Steps("pause")
	c.Source.In("capi-pivot").Patch("dead", "Lease", "move-"+c.Namespace, "{spec: {holderIdentity: dead, leaseDurationSeconds: 2}}")
	c.Pivot("rollback").Expect(0, "waiting 2s for a step's Lease to run out")
}
