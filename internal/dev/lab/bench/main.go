// Command bench times pivot, the real clusterctl and a floor on equal fleets, in one run, and checks each result.
//
// Its arguments choose among the scenarios; without any, all run. "quick" leaves out clusterctl and the repeats,
// "verbose" shows each mover's own output, and "against=COMMIT" gives the pivot of that commit a turn in the moves.
// The run then fails if this checkout sends over 0.1 more requests for each object than that pivot.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/aws"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"
)

func main() {
	if len(os.Args) == 5 && os.Args[1] == floorCommand {
		if err := floor(os.Args[2], os.Args[3], os.Args[4]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	lab.Script("bench", run)
}

func run(t lab.T) {
	b := &bench{t: t, quick: slices.Contains(os.Args, "quick"), verbose: slices.Contains(os.Args, "verbose")}
	b.commits = []string{thisCheckout}
	b.alone = b.quick || slices.Contains(os.Args, "alone")
	known := []string{"quick", "alone", "verbose"}
	for _, s := range slices.Concat(scenarios, rigScenarios) {
		known = append(known, s.name)
	}
	for _, argument := range os.Args[1:] {
		if commit, is := strings.CutPrefix(argument, "against="); is {
			b.commits = append(b.commits, commit)
		} else if !slices.Contains(known, argument) {
			t.Fatalf("%q is unknown; choose among %v, or give against=COMMIT", argument, known)
		}
	}
	isNamed := func(s scenario) bool { return slices.Contains(os.Args, s.name) }
	runsAll := !slices.ContainsFunc(slices.Concat(scenarios, rigScenarios), isNamed)
	var err error
	b.clusterctl, err = capi.Tool(t.Context(), "cmd/clusterctl")
	lab.Must(t, err)
	if runsAll || slices.ContainsFunc(rigScenarios, isNamed) {
		_, capiErr := capi.Build(t.Context())
		_, storeErr := lab.FetchStore(t.Context())
		_, awsErr := aws.Build(t.Context())
		lab.Must(t, errors.Join(capiErr, storeErr, awsErr, engines.Build(t.Context(), &engines.Argo{}, &engines.Tekton{})))
		lab.Must(t, lab.Isolate())
	}
	fmt.Println(tableHead)
	for _, s := range scenarios {
		switch {
		case !runsAll && !isNamed(s):
		case s.versionsApart:
			for _, commit := range b.commits {
				b.onNewServers(s.run, commit)
			}
		default:
			b.onNewServers(s.run, b.commits...)
		}
	}
	for _, s := range rigScenarios {
		if runsAll || isNamed(s) {
			s.run(b)
		}
	}
	b.printTargets()
	b.printChart()
	b.compareBuilds()
}

const thisCheckout = ""

// bench is one run, and what it has found so far.
type bench struct {
	t              lab.T
	lab            *lab.Lab
	clusterctl     string
	quick, verbose bool
	// alone leaves out clusterctl.
	alone bool
	// commits are this checkout and the earlier ones to compare with. versions are those that have a turn on the present servers.
	commits  []string
	versions []version
	rows     []row
	targets  []target
	bars     []bar
}

// onNewServers keeps one scenario's objects out of another's listings. The first mover must not pay for cold servers.
func (b *bench) onNewServers(scenario func(*bench), commits ...string) {
	var err error
	b.lab, err = lab.Start(b.t.Context())
	lab.Must(b.t, err)
	defer b.lab.Stop()
	b.versions = make([]version, len(commits))
	for i, commit := range commits {
		if commit != thisCheckout {
			b.versions[i] = version{commit, b.lab.PivotAt(b.t, commit)}
		}
	}
	b.measure(fleet{clusters: 2}, theFloor)
	b.measure(fleet{clusters: 2}, pivot())
	scenario(b)
}
