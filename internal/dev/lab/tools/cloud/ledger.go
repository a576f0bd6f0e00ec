package main

import (
	"context"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	cloudv1 "sigs.k8s.io/cluster-api/test/infrastructure/inmemory/pkg/cloud/api/v1alpha1"
	inmemoryruntime "sigs.k8s.io/cluster-api/test/infrastructure/inmemory/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ledger is a cloud that writes a line, "NAMESPACE/CLUSTER KIND NAME created" or "... destroyed", for each machine and
// etcd member. It follows events, because the provider silently makes again what is missing. The cloud delivers them
// within the write, so the file never lags.
type ledger struct {
	inmemoryruntime.Manager
	file *os.File
}

func withLedger(ctx context.Context, cloud inmemoryruntime.Manager, path string) (inmemoryruntime.Manager, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	l := &ledger{Manager: cloud, file: file}
	for _, kind := range []client.Object{&cloudv1.CloudMachine{}, &corev1.Pod{}} {
		informer, err := cloud.GetCache().GetInformer(ctx, kind)
		if err != nil {
			return nil, err
		}
		if err := informer.AddEventHandler(l); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// entry returns the kind and name of a machine or an etcd member, and "" for anything else.
// A member is its static pod, until etcd is told to remove it.
func entry(o client.Object) string {
	if _, isMachine := o.(*cloudv1.CloudMachine); isMachine {
		return "machine " + o.GetName()
	}
	if _, removed := o.GetAnnotations()[cloudv1.EtcdMemberRemoved]; !removed && o.GetLabels()["component"] == "etcd" {
		return "member " + o.GetName()
	}
	return ""
}

func (l *ledger) note(cluster, entry, event string) {
	if entry == "" {
		return
	}
	if _, err := fmt.Fprintln(l.file, cluster, entry, event); err != nil {
		klog.Exit(err) // A ledger with a gap would let a test pass.
	}
}

func (l *ledger) OnCreate(cluster string, o client.Object) { l.note(cluster, entry(o), "created") }
func (l *ledger) OnDelete(cluster string, o client.Object) { l.note(cluster, entry(o), "destroyed") }
func (l *ledger) OnGeneric(string, client.Object)          {}

func (l *ledger) OnUpdate(cluster string, before, after client.Object) {
	if entry(before) != entry(after) {
		l.OnDelete(cluster, before)
		l.OnCreate(cluster, after)
	}
}

// DeleteResourceGroup drops all that a Cluster has, and sends no events.
func (l *ledger) DeleteResourceGroup(cluster string) {
	l.note(cluster, "cluster "+cluster, "destroyed")
	l.Manager.DeleteResourceGroup(cluster)
}
