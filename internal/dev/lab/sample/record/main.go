// Command record has a released pivot write the samples that later releases must be able to go on from.
//
//	go run ./internal/dev/lab/sample/record PROGRAM FOLDER SAMPLE...
package main

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/sample"
)

// A recipe runs the released pivot on a fleet. It returns the name of a file that pivot wrote in the lab's folder, or "".
type recipe func(*lab.Case) (file string)

var recipes = map[string]recipe{
	"pausing":   killedAfter(1, writes("source", http.MethodPatch, "clusters")),
	"copying":   killedAfter(1, writes("target", http.MethodPost, "machines")),
	"verified":  killedAfter(1, reaches("verified")),
	"committed": killedAfter(1, writes("source", http.MethodDelete, "labmachines")),
	"released":  killedAfter(1, reaches("released")),
	"wave":      killedAfter(2, reaches("verified"), "--batch", "1", "--run-id", "one"),
	"restored": func(c *lab.Case) string {
		const file = "backup.tar.gz"
		c.Pivot("backup", "--to-file", file, "--to-kubeconfig=").Expect(0)
		c.Source.Wipe()
		c.Pivot("restore", "--from-file", file, "--kubeconfig=").Expect(0)
		return file
	},
	"planned": func(c *lab.Case) string {
		const file = "plan.json"
		c.Pivot("move", "--dry-run", "--batch", "1", "--allow", "gitops", "--save-plan", file).Expect(0)
		return file
	},
	// The fence stays for all later samples, so name this one last.
	"fenced": func(c *lab.Case) string {
		c.Lab.Fence(c.T)
		c.Steps("move")
		return ""
	},
}

func main() { lab.Script("stored-sample", run) }

func run(t lab.T) {
	isUnknown := func(name string) bool { return recipes[name] == nil }
	if len(os.Args) < 4 || slices.ContainsFunc(os.Args[3:], isUnknown) {
		t.Fatalf("give a released pivot, a folder, and some of %v", slices.Sorted(maps.Keys(recipes)))
	}
	program, err := filepath.Abs(os.Args[1])
	lab.Must(t, err)
	folder := os.Args[2]
	lab.Must(t, os.MkdirAll(folder, 0o755))
	rig, err := lab.Start(t.Context())
	lab.Must(t, err)
	t.Cleanup(rig.Stop)
	for _, name := range os.Args[3:] {
		c := rig.Case(t)
		c.Program = program
		originals := fleet(c.Source)
		if file := recipes[name](c); file != "" {
			content, err := os.ReadFile(filepath.Join(rig.Dir, file))
			lab.Must(t, err)
			lab.Must(t, os.WriteFile(filepath.Join(folder, file), content, 0o644))
		}
		sample.Take(c, originals).Save(t, filepath.Join(folder, name+".json"))
	}
}

// fleet has a pause that a hold displaces, a pause of the user's own, a class, and an add-on that both Clusters share.
func fleet(source lab.Space) lab.Snapshot {
	source.Class("gitops", "standard", "")
	source.Cluster(lab.ClusterSpec{Name: "c0", Small: true, Class: "standard", Manager: "gitops", Spec: "paused: false"})
	source.Cluster(lab.ClusterSpec{Name: "c1", Small: true, Spec: "paused: true"})
	source.Addon("cni", "c0", "c1")
	return source.Snapshot()
}

func writes(side, method, resource string) func(*lab.Call) bool {
	return func(call *lab.Call) bool { return call.Is(side, method, resource) }
}

func reaches(phase string) func(*lab.Call) bool {
	return func(call *lab.Call) bool {
		return call.Is("source", http.MethodPut, "configmaps") && call.Sends(`\"phase\": \"`+phase+`\"`)
	}
}

// killedAfter kills a move once the server has the nth request that matches.
func killedAfter(n int64, matches func(*lab.Call) bool, flags ...string) recipe {
	return func(c *lab.Case) string {
		var seen atomic.Int64
		proxy := c.Proxy()
		if !c.KillAt(proxy, func(call *lab.Call) bool { return matches(call) && seen.Add(1) == n }, true, append([]string{"move"}, flags...)...) {
			c.T.Fatalf("the move ended before the request at which it was to be killed")
		}
		proxy.Drain()
		return ""
	}
}
