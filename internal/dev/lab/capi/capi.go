// Package capi runs Cluster API's real controllers and webhooks on both sides of a lab, with two infrastructure providers.
// One is the lab's own, for which one more API server plays the workload clusters. The other is Cluster API's in-memory one.
package capi

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/cert"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

var managers = []string{"core", "bootstrap/kubeadm", "controlplane/kubeadm"}

// Rig is a lab whose sides are working management clusters.
type Rig struct {
	*lab.Lab
	Workload *lab.Side
	Ledger   *Ledger
	Cloud    *Cloud

	stopProviders context.CancelFunc
}

func toolsDir(ctx context.Context) (string, error) {
	root, err := lab.Root(ctx)
	return filepath.Join(root, "internal", "dev", "lab", "tools"), err
}

// Tool builds one of Cluster API's programs, named by its package within the module.
func Tool(ctx context.Context, pkg string) (string, error) {
	tools, err := toolsDir(ctx)
	if err != nil {
		return "", err
	}
	return lab.Tool(ctx, tools, "capi-"+strings.ReplaceAll(pkg, "/", "-"), lab.Builder(ctx, tools, "sigs.k8s.io/cluster-api/"+pkg))
}

// Build does all that needs the network, and returns the managers' programs by name.
func Build(ctx context.Context) (map[string]string, error) {
	_, err := lab.Binaries(ctx)
	_, downloadErr := lab.Go(ctx, "", nil, "mod", "download")
	_, oldErr := lab.V1beta1Dir(ctx)
	_, cloudErr := cloudSource(ctx)
	err = errors.Join(err, downloadErr, oldErr, cloudErr)
	programs := map[string]string{}
	for _, manager := range managers {
		if err == nil {
			programs[manager], err = Tool(ctx, manager)
		}
	}
	if err == nil {
		programs[cloudName], err = buildCloud(ctx)
	}
	return programs, err
}

// Start builds the managers, moves this program into a network of its own, and starts everything there.
func Start(ctx context.Context) (*Rig, error) {
	programs, err := Build(ctx)
	if err != nil {
		return nil, err
	}
	if err := lab.Isolate(); err != nil {
		return nil, err
	}
	r := &Rig{Ledger: &Ledger{}, Cloud: &Cloud{}}
	if r.Cloud.source, err = cloudSource(ctx); err != nil {
		return nil, err
	}
	crds, err := r.Cloud.manifests(lab.ReadCRDs, "config/crd/bases/*_")
	if err != nil {
		return nil, err
	}
	if r.Lab, err = lab.Start(ctx, crds...); err != nil {
		return nil, err
	}
	providing, stop := context.WithCancel(ctx)
	r.stopProviders = stop
	var starting errgroup.Group
	for _, side := range []*lab.Side{r.Source, r.Target} {
		starting.Go(func() error { return r.Manage(providing, side) })
	}
	r.Workload, err = r.BareSide(ctx, "workload")
	if err = errors.Join(err, starting.Wait()); err == nil {
		err = r.Cloud.start(ctx, programs[cloudName], r.Source, r.Target)
	}
	if err != nil {
		r.Stop()
		return nil, err
	}
	return r, nil
}

// Manage runs Cluster API's managers and the lab's own provider on a side that has their CRDs. The provider ends with ctx.
func (r *Rig) Manage(ctx context.Context, side *lab.Side) error {
	own, err := Managers(ctx)
	for _, manager := range own {
		if err := manager.Start(ctx, side); err != nil {
			return err
		}
	}
	go provider{side: side, ledger: r.Ledger}.run(ctx)
	return err
}

// Stop ends the providers and the lab.
func (r *Rig) Stop() {
	r.stopProviders()
	r.Lab.Stop()
}

// webhookServer is where a manager serves its webhooks to a side.
type webhookServer struct {
	side          *lab.Side
	name, certDir string
	port          int
	certificate   []byte
}

func newWebhookServer(side *lab.Side, name string) (webhookServer, error) {
	certDir := filepath.Join(side.Dir, name)
	certificate, key, certErr := cert.GenerateSelfSignedCertKey("localhost", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	port, portErr := lab.FreePort()
	return webhookServer{side: side, name: name, certDir: certDir, port: port, certificate: certificate},
		errors.Join(certErr, portErr, os.MkdirAll(certDir, 0o700), os.WriteFile(filepath.Join(certDir, "tls.crt"), certificate, 0o600),
			os.WriteFile(filepath.Join(certDir, "tls.key"), key, 0o600))
}

// install waits for the server, and does what the kustomization in the manager's source would: it names its webhooks, and has it convert its CRDs.
func (s webhookServer) install(ctx context.Context, source string, conversions []*lab.Object) error {
	address := fmt.Sprint("127.0.0.1:", s.port)
	if err := lab.Poll(ctx, func() error {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return fmt.Errorf("%s does not serve: %w", s.name, err)
		}
		return connection.Close()
	}); err != nil {
		return err
	}
	clientConfig := func(path string) map[string]any {
		return map[string]any{"url": "https://" + address + path, "caBundle": base64.StdEncoding.EncodeToString(s.certificate)}
	}
	configurations, err := lab.ReadManifests(filepath.Join(source, "config/webhook/manifests.yaml"))
	for _, configuration := range configurations {
		configuration.SetName(s.name)
		hooks, _ := configuration.Object["webhooks"].([]any)
		for _, hook := range hooks {
			fields, _ := hook.(map[string]any)
			fields["clientConfig"] = clientConfig(lab.Text(&lab.Object{Object: fields}, "clientConfig", "service", "path"))
		}
	}
	for _, conversion := range conversions {
		err = errors.Join(err, unstructured.SetNestedMap(conversion.Object, clientConfig("/convert"), "spec", "conversion", "webhook", "clientConfig"))
		_, applyErr := s.side.Apply(ctx, conversion, metav1.ApplyOptions{FieldManager: "conversion", Force: true})
		err = errors.Join(err, applyErr)
	}
	return errors.Join(err, s.side.Install(ctx, configurations...))
}
