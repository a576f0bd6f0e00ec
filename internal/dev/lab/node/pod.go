package node

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
)

// pod is one pod's life on the node.
type pod struct {
	*corev1.Pod
	node     *Node
	dir      string
	inits    []*container
	mains    []*container
	reported corev1.PodStatus
	stopping time.Time
}

func (p *pod) run(ctx context.Context) {
	p.dir = filepath.Join(p.node.Side.Dir, "pods", string(p.UID))
	defer func() { _ = os.RemoveAll(p.dir) }() // Each pod leaves its engine's binary behind.
	for _, spec := range p.Spec.InitContainers {
		p.inits = append(p.inits, &container{Container: spec, pod: p})
	}
	for _, spec := range p.Spec.Containers {
		p.mains = append(p.mains, &container{Container: spec, pod: p})
	}
	pods := p.node.Side.Typed.CoreV1().Pods(p.Namespace)
	p.Status.StartTime, p.Status.Phase = new(metav1.Now()), corev1.PodFailed
	err := pods.Bind(ctx, &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: p.Name, UID: p.UID}, Target: corev1.ObjectReference{Name: "lab"}}, metav1.CreateOptions{})
	if err == nil {
		err = p.writeVolumes(ctx)
	}
	if err == nil {
		err = p.runContainers(ctx)
	}
	if err != nil {
		p.Status.Phase, p.Status.Message = corev1.PodFailed, "the lab's node: "+err.Error()
	}
	p.report(ctx)
	if !p.stopping.IsZero() {
		// It may be gone already.
		_ = pods.Delete(ctx, p.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &p.UID}})
	}
}

func (p *pod) runContainers(ctx context.Context) error {
	p.Status.Phase = corev1.PodPending
	for _, init := range p.inits {
		if succeeded, err := p.runTogether(ctx, init); !succeeded {
			p.Status.Phase = corev1.PodFailed
			return err
		}
	}
	p.Status.Phase = corev1.PodRunning
	succeeded, err := p.runTogether(ctx, p.mains...)
	p.Status.Phase = corev1.PodFailed
	if succeeded {
		p.Status.Phase = corev1.PodSucceeded
	}
	return err
}

func (p *pod) runTogether(ctx context.Context, containers ...*container) (bool, error) {
	signal := func(signal syscall.Signal) {
		for _, c := range containers {
			c.signal(signal)
		}
	}
	defer signal(syscall.SIGKILL)
	for _, c := range containers {
		if err := c.start(ctx); err != nil {
			return false, err
		}
	}
	for ; slices.ContainsFunc(containers, (*container).running); time.Sleep(tick / 4) {
		latest := p.node.latest(p.UID)
		switch {
		case latest == nil || ctx.Err() != nil:
			signal(syscall.SIGKILL)
			continue
		case latest.DeletionTimestamp != nil && p.stopping.IsZero():
			p.stopping = time.Now()
			for _, c := range containers {
				go c.terminate(latest)
			}
		case latest.Annotations[TerminateAnnotation] != p.Annotations[TerminateAnnotation]:
			for i, c := range containers {
				time.AfterFunc(time.Duration(i+1)*execTime, func() { c.terminate(latest) })
			}
		case latest.DeletionTimestamp != nil && time.Now().After(latest.DeletionTimestamp.Time):
			signal(syscall.SIGKILL)
		case p.Spec.ActiveDeadlineSeconds != nil && time.Since(p.Status.StartTime.Time).Seconds() > float64(*p.Spec.ActiveDeadlineSeconds):
			// As a kubelet does, it leaves them their grace period.
			p.Status.Reason = "DeadlineExceeded"
			if p.stopping.IsZero() {
				p.stopping = time.Now()
				signal(syscall.SIGTERM)
			} else if time.Since(p.stopping) > corev1.DefaultTerminationGracePeriodSeconds*time.Second {
				signal(syscall.SIGKILL)
			}
		}
		if !equality.Semantic.DeepEqual(latest.Annotations, p.Annotations) {
			p.Annotations = latest.Annotations
			if err := p.writeDownwardVolumes(); err != nil {
				return false, err
			}
		}
		p.report(ctx)
	}
	return p.stopping.IsZero() && !slices.ContainsFunc(containers, func(c *container) bool { return c.status().State.Terminated.ExitCode != 0 }), nil
}

// report writes the pod's status if it has changed. A failure is tried again at the next change, or means that the pod is gone.
func (p *pod) report(ctx context.Context) {
	status := p.Status.DeepCopy()
	for _, c := range p.inits {
		status.InitContainerStatuses = append(status.InitContainerStatuses, c.status())
	}
	for _, c := range p.mains {
		status.ContainerStatuses = append(status.ContainerStatuses, c.status())
	}
	// A kubelet sorts these, and Argo takes a pod's message from the first that failed.
	slices.SortFunc(status.ContainerStatuses, func(a, b corev1.ContainerStatus) int { return cmp.Compare(a.Name, b.Name) })
	if equality.Semantic.DeepEqual(*status, p.reported) {
		return
	}
	pods := p.node.Side.Typed.CoreV1().Pods(p.Namespace)
	if retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		fresh, err := pods.Get(ctx, p.Name, metav1.GetOptions{})
		if err != nil || fresh.UID != p.UID {
			return err
		}
		fresh.Status = *status
		_, err = pods.UpdateStatus(ctx, fresh, metav1.UpdateOptions{})
		return err
	}) == nil {
		p.reported = *status
	}
}
