// Package node stands in for a kubelet, so that real workflow engines can run real images in the lab.
//
// It runs each container under bubblewrap, as its own user on a read-only root, in the lab's network. It enforces
// neither file permissions, seccomp nor resource limits, and serves no exec or logs.
package node

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const (
	// TerminateAnnotation on a pod sends its containers SIGTERM, one at a time. It stands in for the exec with which Argo does that.
	TerminateAnnotation = "lab/terminate"
	execTime            = time.Second
	// SlowAnnotation on a pod leaves its containers without a CPU for a while after their SIGTERM, as a busy node does.
	SlowAnnotation = "lab/slow"
	stallTime      = 2 * time.Second
	// podMessageBytes is what a kubelet shares evenly among a pod's containers for their termination messages.
	podMessageBytes = 12 << 10
)

const tick = 100 * time.Millisecond

// Node runs the pods of one side.
type Node struct {
	Side *lab.Side
	// Images maps image names to unpacked root folders. A pod with any other image fails.
	Images     map[string]string
	Bubblewrap string

	mutex   sync.Mutex
	current map[types.UID]*corev1.Pod
	started []*corev1.Pod
}

// Run starts each new pod, until ctx ends and all are gone.
func (n *Node) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for ; ctx.Err() == nil; time.Sleep(tick) {
		// From the server's cache, or it would decode every finished pod at each tick.
		list, err := n.Side.Typed.CoreV1().Pods("").List(ctx, metav1.ListOptions{ResourceVersion: "0", FieldSelector: "status.phase!=Succeeded,status.phase!=Failed"})
		if err != nil {
			continue
		}
		current := map[types.UID]*corev1.Pod{}
		n.mutex.Lock()
		for _, spec := range list.Items {
			current[spec.UID] = &spec
			if n.current[spec.UID] == nil {
				n.started = append(n.started, &spec)
				running.Go(func() { (&pod{node: n, Pod: spec.DeepCopy()}).run(ctx) })
			}
		}
		n.current = current
		n.mutex.Unlock()
	}
}

// latest returns a pod as it was last listed, or nil if it is gone.
func (n *Node) latest(uid types.UID) *corev1.Pod {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.current[uid]
}

// Started returns, in order, every pod that has run whose name begins with prefix, deleted ones too.
func (n *Node) Started(prefix string) []*corev1.Pod {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	var pods []*corev1.Pod
	for _, started := range n.started {
		if strings.HasPrefix(started.Name, prefix) {
			pods = append(pods, started)
		}
	}
	return pods
}

func (n *Node) logFile(pod *corev1.Pod, container string) string {
	return filepath.Join(n.Side.Dir, fmt.Sprintf("pod-%s-%s.log", pod.UID, container))
}

// Log returns what a pod's container printed.
func (n *Node) Log(pod *corev1.Pod, container string) string {
	log, _ := os.ReadFile(n.logFile(pod, container)) // A container that never ran printed nothing.
	return string(log)
}
