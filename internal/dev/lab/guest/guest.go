// Package guest is a real node for the lab: a kubelet, containerd and runc, in a QEMU guest under software emulation.
// Only the node is a guest. Its network is QEMU's own, which leads nowhere but to the lab's loopback.
package guest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const (
	qemu = "qemu-system-x86_64"
	// loopback is where the guest finds the lab's.
	loopback = "10.0.2.2"
)

// ServerArgs give an API server a certificate for the addresses by which the guest reaches it, and the way to the kubelet.
var ServerArgs = []string{
	"--advertise-address=" + loopback, "--service-cluster-ip-range=10.96.0.0/16", "--kubelet-preferred-address-types=Hostname", "--disable-admission-plugins=TaintNodesByCondition",
}

// Address returns a text with the lab's loopback as the guest sees it.
func Address(text string) string { return strings.ReplaceAll(text, "127.0.0.1", loopback) }

// Node is the guest, as the node localhost of one side.
type Node struct{ Side *lab.Side }

// Start boots what Fetch has built, with images that are given as their root folders, and waits until the node is ready. It ends with its side.
func Start(ctx context.Context, side *lab.Side, built string, images map[string]string) (*Node, error) {
	at := func(name string) string { return filepath.Join(side.Dir, name) }
	images, server := maps.Clone(images), Address(side.Config.Host)
	images[sandboxImage] = at("sandbox")
	given, packErr := pack(fstest.MapFS{
		"server": {Data: []byte(strings.TrimPrefix(server, "https://"))}, "kubeconfig": {Data: lab.KubeconfigFor(server, side.Config.CAData, side.Config.BearerToken)},
	})
	servers, err := lab.Binaries(ctx)
	if err = errors.Join(packErr, err, os.WriteFile(at("given.tar"), given, 0o600), os.Mkdir(at("sandbox"), 0o755), copyProgram(filepath.Join(built, "busybox"), at("sandbox/busybox")),
		saveImages(at("images.tar"), images)); err != nil {
		return nil, err
	}
	err = errors.Join(
		side.StartControllers("root-ca-certificate-publisher-controller", "persistentvolume-binder-controller"),
		side.Run("kube-scheduler", nil, filepath.Join(servers, "kube-scheduler"), "--kubeconfig="+side.Kubeconfig, "--leader-elect=false", "--secure-port=0"),
		side.Run("guest", []string{"TMPDIR=" + side.Dir}, qemu, "-machine", "q35", "-accel", "tcg", "-cpu", "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+aes,+pclmulqdq,+rdrand", "-smp", "2", "-m", "4096",
			"-nodefaults", "-display", "none", "-serial", "file:"+at("console.log"), "-no-reboot",
			"-kernel", filepath.Join(built, "kernel"), "-append", "root=/dev/nvme0n1 rootwait rw init=/init mitigations=off console=ttyS0 quiet panic=-1",
			"-drive", "if=none,id=root,format=raw,snapshot=on,file="+filepath.Join(built, "disk"), "-device", "nvme,serial=root,drive=root",
			"-drive", "if=virtio,format=raw,readonly=on,file="+at("given.tar"), "-drive", "if=virtio,format=raw,readonly=on,file="+at("images.tar"),
			"-netdev", "user,id=lab,hostfwd=tcp:127.0.0.1:10250-:10250", "-device", "virtio-net-pci,netdev=lab,romfile="))
	if err != nil {
		return nil, err
	}
	return &Node{side}, lab.Poll(ctx, func() error {
		node, err := side.Typed.CoreV1().Nodes().Get(ctx, "localhost", metav1.GetOptions{})
		if err != nil || !slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		}) {
			return fmt.Errorf("the guest's node is not ready:\n%s\n%s", side.LogTail("guest"), side.LogTail("console"))
		}
		return nil
	})
}

func copyProgram(from, to string) error {
	content, err := os.ReadFile(from)
	return errors.Join(err, os.WriteFile(to, content, 0o755))
}

// Started returns the pods whose name begins with prefix, in order. Unlike the stand-in, it forgets a deleted one.
func (n *Node) Started(prefix string) (pods []*corev1.Pod) {
	list, err := n.Side.Typed.CoreV1().Pods("").List(context.Background(), metav1.ListOptions{})
	for i := 0; err == nil && i < len(list.Items); i++ {
		if strings.HasPrefix(list.Items[i].Name, prefix) {
			pods = append(pods, &list.Items[i])
		}
	}
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	return pods
}

// Log returns what a pod's container has printed, or why that is not known.
func (n *Node) Log(pod *corev1.Pod, container string) string {
	log, err := n.Side.Typed.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: container}).DoRaw(context.Background())
	if err != nil {
		return err.Error() + "\n"
	}
	return string(log)
}
