package cli

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// leastMemoryLimit leaves room for the binary's own pages within the templates' request.
const leastMemoryLimit = 220 << 20

// keepMemoryLow has the collector work harder near the templates' request, rather than let the heap double.
// The limit rises with a larger fleet, which a fixed one would bring to a crawl. A user's own setting wins.
func keepMemoryLow() {
	if os.Getenv("GOMEMLIMIT") != "" || os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(200)
	for live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}; ; time.Sleep(200 * time.Millisecond) {
		metrics.Read(live)
		debug.SetMemoryLimit(max(leastMemoryLimit, int64(live[0].Value.Uint64())*3/2))
	}
}
