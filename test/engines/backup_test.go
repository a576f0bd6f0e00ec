//go:build engines

package engines

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"filippo.io/age"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"
)

// artifactStore is an artifact repository of the plain HTTP kind, which holds one file.
func artifactStore(t *testing.T) (url string, content *atomic.Pointer[[]byte]) {
	t.Helper()
	content = &atomic.Pointer[[]byte]{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			body, _ := io.ReadAll(r.Body)
			content.Store(&body)
		} else {
			_, _ = w.Write(*content.Load())
		}
	}))
	t.Cleanup(server.Close)
	rig.Home(t).Temporary("{kind: Secret, metadata: {name: store}, stringData: {login: lab}}")
	return server.URL, content
}

// The schedules back up every namespace, so this must not run beside other tests' moves.
func TestBackup_OnAScheduleAndBackAgain(t *testing.T) {
	key, home := backupKey(t), rig.Home(t)
	url, artifact := artifactStore(t)
	home.Temporary(fmt.Sprintf(`{kind: ConfigMap, metadata: {name: artifact-repositories, annotations: {workflows.argoproj.io/default-artifact-repository: it}},
  data: {it: "artifactory: {repoURL: '%s', usernameSecret: {name: store, key: login}, passwordSecret: {name: store, key: login}}"}}`, url))
	for _, engine := range []engines.Engine{argo, tekton} {
		t.Run(engine.Name(), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, engine)
			f.Source.Patch("manager", "Machine", "c0-0", "{status: {nodeRef: null}}", "status")
			originals := f.Source.Snapshot()

			run := f.Schedule(t, "capi-pivot-backup", "YOUR-AGE-PUBLIC-KEY", key.Recipient().String()).Expect(true, "Wrote ")

			f.Same("the backup wrote to the source", lab.DiffUntouched(originals, f.Source.Snapshot()))
			var stored []byte
			if engine == argo {
				stored = *artifact.Load()
				argo.SubmitManifest(t, fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: {generateName: restore-}, spec: {entrypoint: it, templates: [{name: it,
  steps: [[{name: restore, templateRef: {name: capi-pivot-steps, template: restore}, arguments: {artifacts: [{name: backup, http: {url: %q}}],
    parameters: [{name: namespace, value: %s}, {name: cluster, value: c0}, {name: to-kubeconfig-secret, value: capi-pivot-target}]}}]]}]}}`, url+"/it", f.Namespace)).Expect(true)
			} else {
				var err error
				stored, err = os.ReadFile(filepath.Join(rig.Node.ClaimDir(engines.BackupClaim), run.Name+".tar.gz.age"))
				lab.Must(t, err)
				tekton.SubmitTask(t, "restore", f.whole(parameters{"file": run.Name + ".tar.gz.age", "all": "", "cluster": "c0"})).Expect(true)
			}
			if !strings.HasPrefix(string(stored), "age-encryption.org/") {
				t.Error("the backup is not encrypted")
			}
			f.Source.Patch("someone", "Cluster", "c0", "{spec: {paused: true}}")
			f.Pivot("unpause", "--name", "restore."+f.Namespace+".c0", "--allow=outdated-backup").Expect(0)
			f.Same("the restored objects differ", lab.DiffMoved(originals, f.Target.Snapshot()))
		})
	}
}

func TestRebase_IsPublished(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		for _, class := range []string{"old", "new"} {
			f.Source.Class("gitops", class, "")
			f.Source.Patch("manager", "ClusterClass", class, "{status: {observedGeneration: 1}}", "status")
		}
		f.Source.Apply("gitops", "{kind: Cluster, metadata: {name: classy}, spec: {topology: {classRef: {name: old}, version: v1.34.0, variables: [{name: size, value: 1}]}}}")
		f.alone("rebase", f.whole(parameters{"to-kubeconfig-secret": "", "class-map": "old=new", "conversion-yaml": "# \"size\" is gone\ndrop:\n  - size\n"})).Expect(true, "Rebased 1 Cluster")

		if got := lab.Text(f.Source.Get("Cluster", "classy"), "spec", "topology"); got != "map[classRef:map[name:new] version:v1.34.0]" {
			t.Errorf("the topology is %s", got)
		}
	})
}

var newKey = sync.OnceValues(age.GenerateX25519Identity)

// backupKey returns the key that the templates find in their Secret.
func backupKey(t *testing.T) *age.X25519Identity {
	t.Helper()
	key, err := newKey()
	lab.Must(t, err)
	rig.Home(t).Apply("lab", "{kind: Secret, metadata: {name: capi-pivot-backup-key}, stringData: {identity: "+key.String()+"}}")
	return key
}
