// Package e2e tests the pivot binary against two real control planes.
//
// A test that needs a whole cluster to itself, for a restart or a cluster-scoped object, does not call t.Parallel.
package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

var (
	rig        *lab.Lab
	eightSteps = []string{"preflight", "pause", "copy", "reown", "patch-fields", "verify", "release", "unpause"}
	// untilVerified are the steps before the commit.
	untilVerified = eightSteps[:6]
)

const (
	pausedAnnotation = "cluster.x-k8s.io/paused"
	// The lab's Clusters have no Nodes to compare a backup with, and its provider has no profile that allows another namespace.
	noNodes        = "--allow=outdated-backup"
	otherNamespace = "--allow=other-namespace"
)

func TestMain(m *testing.M) {
	// Every check moves objects between real servers, so rapid's 100 are too many, and its 30 seconds of shrinking too few.
	// The command line is parsed later, and overrides these.
	err := errors.Join(flag.Set("rapid.checks", cmp.Or(os.Getenv("RAPID_CHECKS"), "2")), flag.Set("rapid.shrinktime", "3m"))
	if err == nil {
		rig, err = lab.Start(context.Background())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer rig.Stop()
	defer stopStore()
	m.Run()
}

func parallelCase(t *testing.T) *lab.Case {
	t.Helper()
	t.Parallel()
	return rig.Case(t)
}

// smallCluster makes the Cluster c0, of six objects, whose spec.paused has an owner.
func smallCluster(c *lab.Case) *lab.Object {
	return c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true, Manager: "gitops", Spec: "paused: false"})
}

// jsonReport spells out the public fields apart from the product's own type, so that renaming one fails a test.
type jsonReport struct {
	Format, ExitCode, ClusterCount, ObjectCount int
	Command, Move, Phase, Message, Next         string
	PausedSeconds                               float64
	Clusters, Warnings                          []string
	Steps                                       []struct{ Name string }
	Kinds                                       []struct {
		Kind                   string
		Moved, Shared, Adopted int
	}
	Objects []struct {
		Kind, Namespace, Name, Fate, Reason string
		Actions, AlsoServes                 []string
	}
	Problems []struct{ Rule, Object, Cause, Remedy string }
	Moves    []struct {
		Name, Phase, Next               string
		Open                            bool
		OpenedAt, CommittedAt, ClosedAt time.Time
		Clusters                        []string
		Operators                       []struct{ Command, Version, SourceUser, TargetUser, Reason string }
	}
	StartedAt, FinishedAt time.Time
	Version, Reason, Plan string
	Source, Target        struct{ Server, ID, User string }
	Breaks                []struct {
		Object, Uses struct{ Kind, Name string }
		Remedy       string
	}
	Audit struct {
		Verdict   string
		Findings  []struct{ Rule, Object, Cause string }
		Leftovers []struct {
			Kind, Name string
			Blocks     bool
		}
	}
	Wave struct {
		Batches []struct {
			Move     string
			Clusters []string
		}
		Skipped                  []struct{ Cluster, Reason string }
		Moved, Failed, Remaining []string
	}
}

func reportOf(t lab.T, result lab.Result) jsonReport {
	t.Helper()
	var report jsonReport
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("standard output is not JSON: %v\n%s%s", err, result.Stdout, result.Stderr)
	}
	return report
}

func expectEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func isPaused(o *lab.Object) bool {
	_, annotated := o.GetAnnotations()[pausedAnnotation]
	return annotated || lab.Text(o, "spec", "paused") == "true"
}

func phaseOf(c *lab.Case) string {
	c.T.Helper()
	for _, move := range reportOf(c.T, c.Pivot("status", "--name", c.Namespace, "-o", "json")).Moves {
		return move.Phase
	}
	return "none"
}

func expectPhase(t *testing.T, c *lab.Case, phase string) {
	t.Helper()
	expectEqual(t, "the phase", phaseOf(c), phase)
}
