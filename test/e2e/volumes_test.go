package e2e

import (
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestVolumes_AClaimIsRefusedWhateverTheFlags(t *testing.T) {
	const claim = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
	c := parallelCase(t)
	cluster := smallCluster(c)
	c.Source.Apply("provider", "{kind: PersistentVolumeClaim, metadata: {name: owned}, "+claim+"}", cluster)
	c.Source.Apply("provider", "{kind: PersistentVolumeClaim, metadata: {name: ownerless}, "+claim+"}")
	c.Source.Apply("provider", strings.Replace(deployment("mounts", ""), "containers:", "volumes: [{name: data, persistentVolumeClaim: {claimName: ownerless}}], containers:", 1), cluster)
	c.Source.Apply("provider", strings.NewReplacer("Deployment", "StatefulSet", "replicas: 1", "volumeClaimTemplates: [{metadata: {name: data}, "+claim+"}]").Replace(deployment("etcd", "")), cluster)
	originals := c.Source.Snapshot("PersistentVolumeClaim", "StatefulSet")
	risks := "--allow=gitops,rollout,denied-delete,last-copy,lost-original"

	for _, flag := range []string{"--include-kind=", "--include-kind=pvc,sts,deploy", "--abandon-kind=pvc,sts,deploy"} {
		result := c.Pivot("move", flag, risks).Expect(3)

		expectNamed(c, "the refusal of "+flag, result.Stderr, "PersistentVolumeClaim/owned", "Deployment/mounts", "StatefulSet/etcd")
		if strings.Contains(result.Stderr, "--include-kind") || strings.Contains(result.Stderr, "--abandon-kind") {
			t.Errorf("the refusal advises a flag that would lose the data:\n%s", result.Stderr)
		}
	}

	c.Same("the source was written", lab.DiffUntouched(originals, c.Source.Snapshot("PersistentVolumeClaim", "StatefulSet")))
	expectNames(t, "what a refusal has copied", c.Target.Snapshot())
}
