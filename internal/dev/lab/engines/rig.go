// Package engines runs the real Argo Workflows and Tekton controllers on the lab's source, with the published files
// installed as a user installs them, and the steps running from the built image.
package engines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab/guest"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/node"
	"github.com/capi-pivot/capi-pivot/internal/dev/release"
)

const (
	// Namespace is where the templates are installed and run.
	Namespace = "capi-pivot"
	// Repository is the image's name in the lab. Only a file that the install has pointed at it can run.
	Repository = "registry.invalid/platform/pivot"
	// InstallerImage stands for a user's step that installs providers.
	InstallerImage = "registry.invalid/installer"
	// FrontDoor is the flow that has no name but the product's.
	FrontDoor = ""
)

// Rig is a lab with a node and one or both engines.
type Rig struct {
	*lab.Lab
	Node *node.Node
	// Image is the built image's name in the lab, and PublishedImage that in the published files.
	Image, PublishedImage string

	// Release is the folder with the release that was installed, if one was.
	Release string

	setup               Setup
	engines             []Engine
	kubectl, bubblewrap string
	// pods is the stand-in node, or the real one that was built in guestDir.
	pods      podKeeper
	guestDir  string
	stopNode  func()
	schedules sync.Map
}

type podKeeper interface {
	Started(prefix string) []*corev1.Pod
	Log(pod *corev1.Pod, container string) string
}

// Setup says how the engines are run.
type Setup struct {
	// FromRelease builds a release, and installs from its files alone.
	FromRelease bool
	// StockTiming leaves the engines as slow as they come.
	StockTiming bool
	// RealNode runs the pods in a QEMU guest, and not on the stand-in.
	RealNode bool
}

// Engine is what the tests need of a workflow engine.
type Engine interface {
	Name() string
	// Submit starts a published flow: FrontDoor, move, bootstrap, or one that only this engine has.
	Submit(t lab.T, flow string, parameters map[string]any) Run
	// SubmitWithin is Submit with a deadline for all but the exit handler.
	SubmitWithin(t lab.T, deadline time.Duration, flow string, parameters map[string]any) Run
	// Answer waits until the front door asks for its approval, and gives or refuses it.
	Answer(t lab.T, run Run, approves bool)
	// Stop ends a run in the way that still runs its exit handler.
	Stop(t lab.T, run Run)
	// Example starts the example with a user's own step.
	Example(t lab.T, parameters map[string]any) Run
	// Schedule resumes a published schedule, with texts replaced in pairs, and returns the first run that it starts.
	Schedule(t lab.T, name string, edits ...string) Run

	build(ctx context.Context, root string) error
	start(ctx context.Context, rig *Rig) error
}

// Start builds what is needed, moves this program into a network of its own, and starts everything there.
func Start(ctx context.Context, setup Setup, engines ...Engine) (*Rig, error) {
	r, err := Prepare(ctx, setup, engines...)
	if err != nil {
		return nil, err
	}
	if err := lab.Isolate(); err != nil {
		return nil, err
	}
	var serverArgs []string
	if setup.RealNode {
		serverArgs = guest.ServerArgs
	}
	l, err := lab.StartWithServerArgs(ctx, serverArgs)
	if err != nil {
		return nil, err
	}
	if err := r.Join(ctx, l); err != nil {
		r.Stop()
		return nil, err
	}
	return r, nil
}

// Prepare does all that needs the network, and returns a rig that has no lab yet.
func Prepare(ctx context.Context, setup Setup, engines ...Engine) (_ *Rig, err error) {
	r := &Rig{setup: setup, engines: engines, stopNode: func() {}}
	r.bubblewrap, err = r.fetch(ctx, engines)
	return r, err
}

// Join starts the node and the engines in a lab that has a network of its own.
func (r *Rig) Join(ctx context.Context, l *lab.Lab) error {
	r.Lab = l
	r.Node = &node.Node{Side: r.Source, Images: map[string]string{}, Bubblewrap: r.bubblewrap}
	err := errors.Join(r.unpackImage(ctx), r.installerImage(ctx))
	for _, engine := range r.engines {
		if err == nil {
			err = engine.start(ctx, r)
		}
	}
	if err == nil {
		err = errors.Join(r.installRoles(ctx), r.Enforce(ctx, "restricted"))
	}
	if err != nil {
		return err
	}
	if r.pods = r.Node; r.setup.RealNode {
		r.pods, err = guest.Start(ctx, r.Source, r.guestDir, r.Node.Images)
		return err
	}
	running, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		r.Node.Run(running)
	}()
	r.stopNode = func() {
		cancel()
		<-stopped
	}
	return nil
}

// Build fetches and builds what Start would, and starts nothing.
func Build(ctx context.Context, engines ...Engine) error {
	_, err := Prepare(ctx, Setup{FromRelease: true}, engines...)
	return err
}

// fetch does all that needs the network, and returns the path of bubblewrap.
func (r *Rig) fetch(ctx context.Context, engines []Engine) (string, error) {
	root, err := lab.Root(ctx)
	if err != nil {
		return "", err
	}
	_, serversErr := lab.Binaries(ctx)
	_, modulesErr := lab.Go(ctx, root, nil, "mod", "download")
	bubblewrap, bubblewrapErr := lab.Program(ctx, "bwrap", "bubblewrap")
	r.kubectl, err = lab.Program(ctx, "kubectl", "kubernetes-client")
	err = errors.Join(serversErr, modulesErr, bubblewrapErr, err)
	if err == nil && r.setup.RealNode {
		r.guestDir, err = guest.Fetch(ctx)
	}
	if err == nil && r.setup.FromRelease {
		_, err = release.FetchTools(ctx)
	}
	for _, engine := range engines {
		if err == nil {
			err = engine.build(ctx, root)
		}
	}
	return bubblewrap, err
}

// Stop ends the pods, and then the lab.
func (r *Rig) Stop() {
	r.stopNode()
	r.Lab.Stop()
}

// Home is the namespace in which the engines run the steps.
func (r *Rig) Home(t lab.T) lab.Space { return lab.Space{T: t, Side: r.Source, Namespace: Namespace} }

// Kubectl runs kubectl as a side's administrator.
func (r *Rig) Kubectl(ctx context.Context, side *lab.Side, args ...string) error {
	_, err := r.shell(ctx, side, r.kubectl, args...)
	return err
}

func (r *Rig) shell(ctx context.Context, side *lab.Side, program string, args ...string) (string, error) {
	var complaints strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Stderr = cmp.Or(r.Release, r.Root), &complaints
	command.Env = []string{"KUBECONFIG=" + side.Kubeconfig, "HOME=" + r.Dir, "PATH=" + filepath.Dir(r.kubectl) + ":" + os.Getenv("PATH")}
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %v: %w\n%s", program, args, err, &complaints)
	}
	return string(output), nil
}

// published reads a published run, with the lab's image in it.
func (r *Rig) published(t lab.T, pattern string) *lab.Object {
	t.Helper()
	objects, err := lab.ReadManifests(filepath.Join(r.Root, pattern))
	lab.Must(t, err)
	encoded, err := objects[0].MarshalJSON()
	lab.Must(t, err)
	objects, err = lab.Parse(strings.ReplaceAll(string(encoded), r.PublishedImage, r.Image))
	lab.Must(t, err)
	return objects[0]
}

// controllerKubeconfig returns the path of a kubeconfig for an engine's own ServiceAccount.
func (r *Rig) controllerKubeconfig(ctx context.Context, namespace, account string) (string, error) {
	token, err := r.shell(ctx, r.Source, r.kubectl, "create", "token", account, "--namespace", namespace, "--duration", "24h")
	path := filepath.Join(r.Dir, account+".kubeconfig")
	return path, errors.Join(err, os.WriteFile(path, lab.KubeconfigFor(r.Source.Config.Host, r.Source.Config.CAData, strings.TrimSpace(token)), 0o600))
}

func fullName(flow string) string { return strings.TrimSuffix("capi-pivot-"+flow, "-") }
