// Command cloud runs Cluster API's in-memory infrastructure provider for several management clusters over one cloud.
// The stock manager keeps a cloud of its own and rebuilds it from the objects, so a move between two would prove little.
//
//	cloud LEDGER KUBECONFIG,WEBHOOK_PORT,CERT_DIR...
//
// The workload clusters listen on every address, so run it in a network namespace.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/cluster-api/feature"
	"sigs.k8s.io/cluster-api/test/infrastructure/container"
	infrav1beta1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta1" //nolint:staticcheck // Its CRDs still serve this version, so the webhook converts to it.
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/cluster-api/test/infrastructure/docker/controllers"
	"sigs.k8s.io/cluster-api/test/infrastructure/docker/webhooks"
	cloudv1 "sigs.k8s.io/cluster-api/test/infrastructure/inmemory/pkg/cloud/api/v1alpha1"
	inmemoryruntime "sigs.k8s.io/cluster-api/test/infrastructure/inmemory/pkg/runtime"
	inmemoryserver "sigs.k8s.io/cluster-api/test/infrastructure/inmemory/pkg/server"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

const loopback = "127.0.0.1"

func main() {
	ctrl.SetLogger(klog.Background())
	if len(os.Args) < 3 {
		klog.Exit("usage: cloud LEDGER KUBECONFIG,WEBHOOK_PORT,CERT_DIR...")
	}
	if err := run(ctrl.SetupSignalHandler(), os.Args[1], os.Args[2:]); err != nil {
		klog.Exit(err)
	}
}

func run(ctx context.Context, ledger string, sides []string) error {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, cloudv1.AddToScheme)
	if err := errors.Join(kinds.AddToScheme(scheme), feature.MutableGates.Set("ClusterTopology=true")); err != nil {
		return err
	}
	cloud, err := withLedger(ctx, inmemoryruntime.NewManager(scheme), ledger)
	if err != nil {
		return err
	}
	if err := cloud.Start(ctx); err != nil {
		return err
	}
	workloads, err := inmemoryserver.NewWorkloadClustersMux(cloud, loopback)
	if err != nil {
		return err
	}
	running, ctx := errgroup.WithContext(ctx)
	for _, side := range sides {
		manager, err := newManager(side)
		if err != nil {
			return err
		}
		if err := addProvider(ctx, manager, cloud, workloads); err != nil {
			return err
		}
		running.Go(func() error { return manager.Start(ctx) })
	}
	return running.Wait()
}

func newManager(side string) (ctrl.Manager, error) {
	fields := strings.Split(side, ",")
	if len(fields) != 3 {
		return nil, fmt.Errorf("%q is not KUBECONFIG,WEBHOOK_PORT,CERT_DIR", side)
	}
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, clusterv1.AddToScheme, infrav1beta1.AddToScheme, infrav1.AddToScheme)
	server, serverErr := clientcmd.BuildConfigFromFlags("", fields[0])
	port, portErr := strconv.Atoi(fields[1])
	if err := errors.Join(serverErr, portErr, kinds.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	server.QPS = -1
	return ctrl.NewManager(server, ctrl.Options{
		Scheme: scheme, Logger: klog.Background().WithValues("side", server.Host), Metrics: metricsserver.Options{BindAddress: "0"},
		WebhookServer: webhook.NewServer(webhook.Options{Host: loopback, Port: port, CertDir: fields[2]}),
		// Each side has controllers of the same names.
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
}

func addProvider(ctx context.Context, manager ctrl.Manager, cloud inmemoryruntime.Manager, workloads *inmemoryserver.WorkloadClustersMux) error {
	client, options := manager.GetClient(), controller.Options{MaxConcurrentReconciles: 10}
	clusters, err := clustercache.SetupWithManager(ctx, manager, clustercache.Options{
		SecretClient: client, Client: clustercache.ClientOptions{UserAgent: "cloud"},
	}, options)
	if err != nil {
		return err
	}
	// A real runtime would be called for every template, in-memory or not.
	noDocker := &container.FakeRuntime{}
	return errors.Join(
		(&controllers.DevClusterReconciler{
			Client: client, ContainerRuntime: noDocker, InMemoryManager: cloud, APIServerMux: workloads,
		}).SetupWithManager(ctx, manager, options),
		(&controllers.DevMachineReconciler{
			Client: client, ContainerRuntime: noDocker, InMemoryManager: cloud, APIServerMux: workloads, ClusterCache: clusters,
		}).SetupWithManager(ctx, manager, options),
		(&controllers.DevMachineTemplateReconciler{Client: client, ContainerRuntime: noDocker}).SetupWithManager(ctx, manager, options),
		(&webhooks.DevCluster{}).SetupWebhookWithManager(manager),
		(&webhooks.DevClusterTemplate{}).SetupWebhookWithManager(manager),
		(&webhooks.DevMachine{}).SetupWebhookWithManager(manager),
		(&webhooks.DevMachineTemplate{}).SetupWebhookWithManager(manager),
	)
}
