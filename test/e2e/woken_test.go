package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// awaitingAController is a verified move whose Cluster had a controller on the source, and so never comes to rest in the lab.
func awaitingAController(t *testing.T) (*lab.Case, *lab.Proxy) {
	t.Helper()
	c, _ := worldCase(t, func(c *lab.Case) { smallCluster(c) }) // An audit of another test would take its record for a sign of controllers.
	proxy := c.Proxy()
	c.Steps("pause")
	c.Source.Patch("manager", "Cluster", "c0",
		`{status: {conditions: [{type: Paused, status: "True", reason: Paused, message: "", observedGeneration: 2, lastTransitionTime: "2026-01-01T00:00:00Z"}]}}`, "status")
	c.Steps("copy", "reown", "patch-fields", "verify")
	return c, proxy
}

func TestUnpause_ThePauseEndsAtATakeoversWake(t *testing.T) {
	c, proxy := awaitingAController(t)
	lose(proxy, "source")
	unpause := []string{"unpause", "--source-lost", "--name", c.Namespace, "-o", "json"}

	woken := reportOf(t, c.Pivot(append(unpause, "--wait=2s")...).Expect(75, "come to rest")).PausedSeconds

	expectEqual(t, "the pause at the close", reportOf(t, c.Pivot(append(unpause, "--close")...).Expect(0)).PausedSeconds, woken)
}

func TestUnpause_ThePauseEndsAtTheWake(t *testing.T) {
	c, _ := awaitingAController(t)
	c.Steps("release")

	woken := reportOf(t, c.Pivot("unpause", "--wait=2s", "-o", "json").Expect(75, "come to rest")).PausedSeconds

	var status struct {
		Moves []struct{ PausedSeconds float64 }
	}
	lab.Must(t, json.Unmarshal([]byte(c.Pivot("status", "--name", c.Namespace, "-o", "json").Expect(0).Stdout), &status))
	expectEqual(t, "the pause in status", status.Moves[0].PausedSeconds, woken)
	metrics := c.Pivot("status", "--name", c.Namespace, "--fail-if-paused-over", "1ms", "-o", "prometheus").Expect(0).Stdout
	expectEqual(t, "whether the alert's metric is there", strings.Contains(metrics, "paused_since"), false)
	expectEqual(t, "the pause at the close", reportOf(t, c.Pivot("unpause", "--close", "-o", "json").Expect(0)).PausedSeconds, woken)
}
