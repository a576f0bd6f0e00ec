// Package lab is the rig behind the tests and the demos: real control planes with Cluster API's own CRDs,
// a generator of fleets, a proxy for faults, and checks that share no code with the mover. It needs Linux, and is not shipped.
//
// Start one Lab per test binary, and give each test a Case, which is a namespace of its own on both sides.
package lab

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// Lab is a source and a target, and the pivot binary built from this checkout.
type Lab struct {
	Source, Target *Side
	// Root is the checkout, Dir the lab's scratch folder, and Pivot the binary.
	Root, Dir, Pivot string

	binaries   string
	serverArgs []string
	sides      []*Side
}

// T is the part of testing.T that the lab uses, so that a demo can use the lab too.
type T interface {
	Helper()
	Name() string
	Context() context.Context
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Must ends the test on an error.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Eventually waits until check succeeds.
func Eventually(t T, check func() error) {
	t.Helper()
	Must(t, Poll(t.Context(), check))
}

// Settles is Eventually for a state that lasts and is costly to read. It leaves the CPU to those who bring that state about.
func Settles(t T, check func() error) {
	t.Helper()
	Must(t, pollEvery(t.Context(), 500*time.Millisecond, check))
}

// Root returns the folder of the checkout that the working directory is in.
func Root(ctx context.Context) (string, error) {
	return Go(ctx, "", nil, "list", "-m", "-f", "{{.Dir}}", "github.com/capi-pivot/capi-pivot")
}

// Start builds pivot and starts both sides, with any more CRDs that are given. PIVOT_LAB_RACE=1 builds it with the race detector.
func Start(ctx context.Context, crds ...*Object) (*Lab, error) {
	standIns, err := providerManifests()
	if err != nil {
		return nil, err
	}
	return StartWithoutStandIns(ctx, append(standIns, crds...)...)
}

// StartWithoutStandIns is Start without the lab's own kinds, some of which have the names of real providers' kinds.
func StartWithoutStandIns(ctx context.Context, crds ...*Object) (*Lab, error) {
	return start(ctx, nil, crds)
}

// StartWithSource is Start for a source that has these CRDs in place of CoreCRDs.
func StartWithSource(ctx context.Context, sourceCore []*Object) (*Lab, error) {
	standIns, err := providerManifests()
	if err != nil {
		return nil, err
	}
	return start(ctx, sourceCore, standIns)
}

// StartWithServerArgs is Start with more arguments for the API servers.
func StartWithServerArgs(ctx context.Context, args []string) (*Lab, error) {
	standIns, err := providerManifests()
	if err != nil {
		return nil, err
	}
	return start(ctx, nil, standIns, args...)
}

func start(ctx context.Context, sourceCore, crds []*Object, serverArgs ...string) (_ *Lab, err error) {
	l := &Lab{serverArgs: serverArgs}
	defer func() {
		if err != nil {
			l.Stop()
		}
	}()
	if l.Root, err = Root(ctx); err != nil {
		return nil, err
	}
	if l.binaries, err = Binaries(ctx); err != nil {
		return nil, err
	}
	if l.Dir, err = os.MkdirTemp("", "capi-pivot-lab-"); err != nil {
		return nil, err
	}
	l.Pivot = filepath.Join(l.Dir, "pivot")
	build := []string{"build", "-o", l.Pivot}
	if os.Getenv("PIVOT_LAB_RACE") != "" {
		build = append(build, "-race")
	}
	if _, err := Go(ctx, l.Root, nil, append(build, "./images/pivot")...); err != nil {
		return nil, err
	}
	core, err := l.CoreCRDs(ctx)
	if err != nil {
		return nil, err
	}
	if sourceCore == nil {
		sourceCore = core
	}
	installed := [][]*Object{slices.Concat(sourceCore, crds), slices.Concat(core, crds)}
	var starting errgroup.Group
	l.sides = make([]*Side, 2)
	for i, name := range []string{"source", "target"} {
		starting.Go(func() (err error) {
			if l.sides[i], err = startSide(ctx, name, filepath.Join(l.Dir, name), l.binaries, l.serverArgs...); err != nil {
				return err
			}
			return errors.Join(l.sides[i].Install(ctx, installed[i]...), l.sides[i].StartControllers())
		})
	}
	err = starting.Wait()
	l.Source, l.Target = l.sides[0], l.sides[1]
	return l, err
}

// BareSide starts one more API server, without CRDs or controllers.
func (l *Lab) BareSide(ctx context.Context, name string) (*Side, error) {
	side, err := startSide(ctx, name, filepath.Join(l.Dir, name), l.binaries, l.serverArgs...)
	l.sides = append(l.sides, side)
	return side, err
}

// Stop ends all that the lab has started, and removes its files.
func (l *Lab) Stop() {
	for _, side := range l.sides {
		side.Stop()
	}
	_ = os.RemoveAll(l.Dir) // Nothing can be done about a scratch folder that stays.
}
