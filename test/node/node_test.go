//go:build node

// Package node tests the image and the templates under a real kubelet, in a QEMU guest.
package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"filippo.io/age"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/guest"
)

var (
	rig    *engines.Rig
	argo   = &engines.Argo{}
	tekton = &engines.Tekton{}
)

func TestMain(m *testing.M) {
	var err error
	if rig, err = engines.Start(context.Background(), engines.Setup{RealNode: true}, argo, tekton); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer rig.Stop()
	m.Run()
}

func onEachEngine(t *testing.T, test func(*testing.T, *lab.Case, engines.Engine)) {
	t.Helper()
	for _, engine := range []engines.Engine{argo, tekton} {
		t.Run(engine.Name(), func(t *testing.T) {
			t.Parallel()
			test(t, rig.Case(t), engine)
		})
	}
}

func form(c *lab.Case) map[string]any {
	return map[string]any{"namespace": c.Namespace, "approval": "", "options": "--all"}
}

func TestFrontDoor_MovesWithinItsRequestAndWithoutAWarning(t *testing.T) {
	rig.Home(t).Temporary("{kind: LimitRange, metadata: {name: memory}, spec: {limits: [{type: Container, default: {memory: 320Mi}, defaultRequest: {memory: 32Mi}}]}}")
	onEachEngine(t, func(t *testing.T, c *lab.Case, engine engines.Engine) {
		const controlPlanesOwn = "kube-root-ca.crt"
		c.Source.Fleet(9, 10)
		originals := c.Source.Snapshot().Without(controlPlanesOwn)

		run := engine.Submit(t, engines.FrontDoor, form(c)).Expect(true)

		c.Same("the copies differ from the originals", lab.DiffMoved(originals, c.Target.Snapshot()))
		if left := c.Source.Snapshot().Without(controlPlanesOwn).Names(); len(left) > 0 {
			t.Errorf("the source still has %v", left)
		}
		pods := run.Pods("move")
		resources := pods[0].Spec.Containers[len(pods[0].Spec.Containers)-1].Resources
		if len(pods) != 1 || len(originals) < 414 || !resources.Limits.Memory().Equal(*resources.Requests.Memory()) {
			t.Errorf("%d objects moved in %d pods with %v", len(originals), len(pods), resources)
		}
		for _, event := range rig.Home(t).List("Event", "") {
			if lab.Text(&event, "type") == "Warning" && lab.Text(&event, "involvedObject", "kind") == "Pod" && strings.Contains(lab.Text(&event, "message"), "secret") {
				t.Errorf("a pod has the Warning %s", lab.Text(&event, "message"))
			}
		}
	})
}

func TestFrontDoor_StoppedDoesNotCommit(t *testing.T) {
	onEachEngine(t, func(t *testing.T, c *lab.Case, engine engines.Engine) {
		c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true})
		originals, copying, stopped := c.Source.Snapshot(), make(chan struct{}), make(chan struct{})
		reach := sync.OnceFunc(func() { close(copying) })
		c.Target.Webhook("labmachines", func(request *admissionv1.AdmissionRequest) lab.Verdict {
			if request.Operation == admissionv1.Create && !*request.DryRun {
				reach()
				<-stopped
			}
			return lab.Verdict{}
		})
		run := engine.Submit(t, engines.FrontDoor, form(c))
		<-copying

		engine.Stop(t, run)
		close(stopped)

		run.Expect(false)
		lab.Settles(t, func() error { // A PipelineRun can end before its last pod does.
			if !strings.Contains(run.Logs(), "is rolled back") {
				return errors.New("the run did not roll back:\n" + run.Logs())
			}
			return nil
		})
		c.ExpectAsFound(originals, nil)
	})
}

func TestOwnStep_ItsResultsFitIntoTheirShare(t *testing.T) {
	t.Parallel()
	c := rig.Case(t)
	tekton.Example(t, map[string]any{"namespace": c.Namespace, "cluster": engines.LongFailure}).Expect(false).ExpectWholeResults()
}

func TestBackup_StaysPrivateOnAVolume(t *testing.T) {
	t.Parallel()
	c, home := rig.Case(t), rig.Home(t)
	c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true})
	key, err := age.GenerateX25519Identity()
	lab.Must(t, err)
	home.Apply("lab", "{kind: Secret, metadata: {name: capi-pivot-backup-key}, stringData: {identity: "+key.String()+"}}")
	const size = "accessModes: [ReadWriteOnce], storageClassName: ''"
	home.Apply("lab", `{kind: PersistentVolume, metadata: {name: backups}, spec: {`+size+`, capacity: {storage: 1Gi}, local: {path: /volume},
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]}}}}`)
	home.Apply("lab", "{kind: PersistentVolumeClaim, metadata: {name: "+engines.BackupClaim+"}, spec: {"+size+", resources: {requests: {storage: 1Gi}}}}")

	tekton.SubmitTask(t, "backup", map[string]any{"namespace": c.Namespace, "cluster": "c0", "options": "--no-pause --recipient " + key.Recipient().String()}).Expect(true)
	tekton.SubmitTask(t, "restore", map[string]any{"namespace": c.Namespace, "cluster": "c0", "to-kubeconfig-secret": "capi-pivot-target"}).Expect(true)

	if c.Target.Get("Cluster", "c0") == nil {
		t.Error("the Cluster was not restored")
	}
	home.Apply("lab", `{kind: Pod, metadata: {name: mode}, spec: {restartPolicy: Never, serviceAccountName: capi-pivot,
  volumes: [{name: backups, persistentVolumeClaim: {claimName: `+engines.BackupClaim+`}}], containers: [{name: stat, image: "`+guest.ToolsImage+`", imagePullPolicy: Never,
    command: [/busybox, sh, -c, "/busybox stat -c mode=%a /backups/* >/dev/termination-log"], volumeMounts: [{name: backups, mountPath: /backups}],
    securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}}]}}`)
	var status string
	lab.Settles(t, func() error {
		if status = lab.Text(home.Get("Pod", "mode"), "status"); !strings.Contains(status, "exitCode") {
			return errors.New("the pod has not ended: " + status)
		}
		return nil
	})
	if !strings.Contains(status, "message:mode=600\n ") {
		t.Errorf("the backup is not its owner's alone: %s", status)
	}
}
