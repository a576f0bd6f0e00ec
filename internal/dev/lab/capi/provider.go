package capi

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const finalizer = "lab.test/provider"

// Ledger is every machine that the provider has created or destroyed, on either side.
type Ledger struct {
	mutex   sync.Mutex
	entries []string
}

func (l *Ledger) note(entry string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.entries = append(l.entries, entry)
}

// Of returns the entries of one namespace, each as "NAMESPACE/NAME created" or "... destroyed".
func (l *Ledger) Of(namespace string) []string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(l.entries), func(entry string) bool { return !strings.HasPrefix(entry, namespace+"/") })
}

// provider follows Cluster API's contract for LabClusters and LabMachines. Like a real one it knows a machine by
// its provider ID alone, and it takes no notice of delete-for-move: only a pause keeps it from destroying one.
type provider struct {
	side   *lab.Side
	ledger *Ledger
	// old says that it follows the v1beta1 contract.
	old bool
}

// run reconciles each namespace in which something has changed, or failed the last time.
func (p provider) run(ctx context.Context) {
	queue := workqueue.NewTypedDelayingQueue[string]()
	context.AfterFunc(ctx, queue.ShutDown)
	enqueue := func(namespace string) { queue.AddAfter(namespace, 300*time.Millisecond) }
	for _, kind := range []string{"Cluster", "Machine", "LabCluster", "LabMachine"} {
		go p.watch(ctx, kind, enqueue)
	}
	for namespace, ended := queue.Get(); !ended; namespace, ended = queue.Get() {
		if errors.Join(p.reconcileAll(ctx, "LabCluster", namespace), p.reconcileAll(ctx, "LabMachine", namespace)) != nil {
			enqueue(namespace)
		}
		queue.Done(namespace)
	}
}

// watch tells the namespace of each object of a kind, and then of each that changes.
func (p provider) watch(ctx context.Context, kind string, changed func(namespace string)) {
	for ; ctx.Err() == nil; time.Sleep(300 * time.Millisecond) {
		client, err := p.side.Client(kind, "")
		if err != nil {
			continue
		}
		events, err := client.Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
		if err != nil {
			continue
		}
		for event := range events.ResultChan() {
			if o, is := event.Object.(*lab.Object); is {
				changed(o.GetNamespace())
			}
		}
	}
}

func (p provider) reconcileAll(ctx context.Context, kind, namespace string) error {
	client, err := p.side.Client(kind, namespace)
	if err != nil {
		return err
	}
	list, err := client.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for i := range list.Items {
		err = errors.Join(err, p.reconcile(ctx, &list.Items[i]))
	}
	return err
}

func (p provider) get(ctx context.Context, kind, namespace, name string) (*lab.Object, error) {
	client, err := p.side.Client(kind, namespace)
	if err != nil {
		return nil, err
	}
	return client.Get(ctx, name, metav1.GetOptions{})
}

func (p provider) reconcile(ctx context.Context, o *lab.Object) error {
	cluster, err := p.get(ctx, "Cluster", o.GetNamespace(), o.GetLabels()[clusterv1.ClusterNameLabel])
	if err != nil || len(o.GetOwnerReferences()) == 0 {
		return err
	}
	client, err := p.side.Client(o.GetKind(), o.GetNamespace())
	if err != nil {
		return err
	}
	options, before := metav1.UpdateOptions{FieldManager: "lab-provider"}, o.DeepCopy()
	_, paused := o.GetAnnotations()[clusterv1.PausedAnnotation]
	paused = paused || lab.Text(cluster, "spec", "paused") == "true"
	if !paused {
		if err := p.provision(ctx, o); err != nil {
			return err
		}
	}
	if fmt.Sprint(o.Object["spec"], o.GetFinalizers()) != fmt.Sprint(before.Object["spec"], before.GetFinalizers()) {
		_, err := client.Update(ctx, o, options)
		return err
	}
	state := map[bool]string{true: "True", false: "False"}[paused]
	err = unstructured.SetNestedSlice(o.Object, []any{map[string]any{
		"type": clusterv1.PausedCondition, "status": state, "reason": "Observed", "observedGeneration": o.GetGeneration(), "lastTransitionTime": "2026-01-01T00:00:00Z",
	}}, "status", "conditions")
	if err == nil && fmt.Sprint(o.Object["status"]) != fmt.Sprint(before.Object["status"]) {
		_, err = client.UpdateStatus(ctx, o, options)
	}
	return err
}

// provision changes o as the provider's work requires.
func (p provider) provision(ctx context.Context, o *lab.Object) error {
	name := o.GetNamespace() + "/" + o.GetName()
	switch has := slices.Contains(o.GetFinalizers(), finalizer); {
	case o.GetDeletionTimestamp() != nil:
		if has {
			p.ledger.note(name + " destroyed")
		}
		o.SetFinalizers(nil)
		return nil
	case !has:
		o.SetFinalizers([]string{finalizer})
		return nil
	case o.GetKind() == "LabCluster":
		if err := unstructured.SetNestedMap(o.Object, map[string]any{"host": "127.0.0.1", "port": int64(1)}, "spec", "controlPlaneEndpoint"); err != nil {
			return err
		}
	case lab.Text(o, "spec", "providerID") == "":
		return p.createMachine(ctx, o, name)
	}
	if p.old {
		return unstructured.SetNestedField(o.Object, true, "status", "ready")
	}
	return unstructured.SetNestedField(o.Object, true, "status", "initialization", "provisioned")
}

// createMachine makes a Node join, once the Machine has its bootstrap data.
func (p provider) createMachine(ctx context.Context, o *lab.Object, name string) error {
	owner := metav1.GetControllerOf(o)
	if owner == nil || owner.Kind != "Machine" {
		return nil
	}
	machine, err := p.get(ctx, "Machine", o.GetNamespace(), owner.Name)
	if lab.Text(machine, "spec", "bootstrap", "dataSecretName") == "" {
		return err
	}
	secret, err := p.get(ctx, "Secret", o.GetNamespace(), o.GetLabels()[clusterv1.ClusterNameLabel]+"-kubeconfig")
	kubeconfig, decodeErr := base64.StdEncoding.DecodeString(lab.Text(secret, "data", "value"))
	config, configErr := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err := errors.Join(err, decodeErr, configErr); err != nil {
		return err
	}
	workload, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: string(o.GetUID())}, Spec: corev1.NodeSpec{ProviderID: "lab://" + string(o.GetUID())},
		Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}}},
	}
	// Without these a Machine is never available, and a rollout never ends.
	for _, pressure := range []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure} {
		node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: pressure, Status: corev1.ConditionFalse})
	}
	if _, isControlPlane := machine.GetLabels()[clusterv1.MachineControlPlaneLabel]; isControlPlane && p.old {
		node.Labels = map[string]string{controlPlaneRole: ""}
	}
	if _, err := workload.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); err == nil {
		p.ledger.note(name + " created")
	} else if !apierrors.IsAlreadyExists(err) {
		return err
	}
	if !p.old { // AwaitOldRest does it for the old release.
		if err := initialize(ctx, workload); err != nil {
			return err
		}
	}
	return unstructured.SetNestedField(o.Object, node.Spec.ProviderID, "spec", "providerID")
}

// initialize leaves what kubeadm does, and what tells the control plane's controller that it is initialized.
func initialize(ctx context.Context, workload kubernetes.Interface) error {
	_, err := workload.CoreV1().ConfigMaps(metav1.NamespaceSystem).Create(ctx, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "kubeadm-config"},
		Data:       map[string]string{"ClusterConfiguration": "{apiVersion: kubeadm.k8s.io/v1beta4, kind: ClusterConfiguration}"},
	}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}
