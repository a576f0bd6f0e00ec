package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"filippo.io/age"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

var (
	stopStore  = func() {}
	startStore = sync.OnceValues(func() (*lab.Store, error) {
		store, err := rig.StartStore(context.Background())
		if err == nil {
			stopStore = store.Stop
		}
		return store, err
	})
)

// stored is a case with a key, and a prefix of its own in the store.
type stored struct {
	*lab.Case
	store                      *lab.Store
	prefix, address, recipient string
}

func storedCase(t *testing.T) stored {
	t.Helper()
	c := parallelCase(t)
	store, err := startStore()
	lab.Must(t, err)
	key, err := age.GenerateX25519Identity()
	lab.Must(t, err)
	c.Env = append(store.Env(), "PIVOT_IDENTITY_KEY="+key.String())
	prefix := c.Namespace + " ü+/"
	return stored{c, store, prefix, "s3://" + lab.Bucket + "/" + prefix, key.Recipient().String()}
}

// with returns the case with more variables, which replace earlier ones.
func (s stored) with(env ...string) stored {
	changed := *s.Case
	changed.Env, s.Case = slices.Concat(s.Env, env), &changed
	return s
}

func (s stored) startBackup(flags ...string) *lab.Run {
	return onSource(s.Case).Start(append([]string{"backup", "--to-file", s.address, "--recipient", s.recipient, shortLease}, flags...)...)
}

func (s stored) backUp(flags ...string) lab.Result { return s.startBackup(flags...).Result() }

func (s stored) read(command string, flags ...string) lab.Result {
	if !slices.Contains(flags, "--from-file") {
		flags = append([]string{"--from-file", s.address}, flags...)
	}
	return onTarget(s.Case).Pivot(append([]string{command}, flags...)...)
}

func (s stored) keys() []string { return s.store.Keys(s.T, s.prefix) }

// behind puts a TLS server before the store. handle gets each request, and the way to pass it on.
func (s stored) behind(handle func(w http.ResponseWriter, r *http.Request, store http.Handler)) stored {
	address, err := url.Parse(s.store.URL)
	lab.Must(s.T, err)
	// A signature covers the host, which this proxy leaves as it is.
	store := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = address.Scheme, address.Host }}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, store) }))
	s.T.Cleanup(server.Close)
	return s.with("AWS_ENDPOINT_URL="+server.URL, "AWS_CA_BUNDLE="+s.WriteFile(lab.CertificateOf(server)))
}

func TestStore_TheNewestRestoresAndOnlyOurOldOnesGo(t *testing.T) {
	s := storedCase(t)
	mixedFleet(s.Case)
	s.backUp("--cluster", "c1", "--name", s.Namespace).Expect(0)
	namesake := s.keys()[0]
	// They sort before the backups, and fill the first page of a listing.
	s.Source.Each(1001, func(i int) { s.store.Put(t, fmt.Sprintf("%s0-%d", s.prefix, i), []byte("x")) })
	for range 2 {
		s.backUp().Expect(0, "Wrote 2 Clusters", s.address)
	}
	oldest := s.keys()[1002]
	s.store.Put(t, oldest+".bak", []byte("x"))
	s.store.Put(t, strings.Replace(oldest, s.prefix, s.prefix+"monthly/", 1), []byte("x"))
	s.Source.Secret("someone", "late", s.Source.Get("Cluster", "c0"))
	originals := s.Source.Snapshot()

	s.backUp("--keep", "2").Expect(0, "Removed 1 older backup.")

	if keys := s.keys(); len(keys) != 1006 || slices.Contains(keys, oldest) || !slices.Contains(keys, namesake) {
		t.Errorf("the store has %q", keys[1001:])
	}
	var listed struct{ Backups []struct{ Address string } }
	lab.Must(t, json.Unmarshal([]byte(onTarget(s.Case).Pivot("backups", s.address, "-o", "json").Expect(0).Stdout), &listed))
	expectEqual(t, "the number of backups", len(listed.Backups), 3)
	s.with("PIVOT_IDENTITY_KEY=").read("check-backup").Expect(4, "is encrypted")
	s.read("move", noNodes).Expect(0)
	s.Same("the restored objects differ", lab.DiffMoved(originals, s.Target.Snapshot()))
	s.read("restore").Expect(0, "restored already")
	onTarget(s.Case).Pivot("restore", "--from-file", listed.Backups[1].Address).Expect(3, "this is another backup")
	s.backUp().Expect(0)
	s.read("restore").Expect(3, "this is another backup")
}

func TestStore_AWrongPlaceIsFoundBeforeThePause(t *testing.T) {
	s := storedCase(t)
	smallCluster(s.Case)
	s.Proxy().Hook(func(call *lab.Call) {
		if call.IsWrite() {
			t.Errorf("pivot sent %s %s", call.Method, call.URL.Path)
		}
	})
	wrong := s.with("AWS_SECRET_ACCESS_KEY=" + lab.StoreSecretKey + "x")
	wrong.backUp().Expect(4, "the store denies it", "AWS_SECRET_ACCESS_KEY")
	wrong.read("restore").Expect(4, "the store denies it")
	wrong.Pivot("move", "--backup", s.address, "--recipient", s.recipient).Expect(4, "the store denies it")
	s.with("AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=").backUp().Expect(4, "no credentials")
	s.Pivot("backup", "--to-file", "s3://absent/prefix/", "--recipient", s.recipient).Expect(4, "there is no bucket absent")
	s.read("restore").Expect(4, "there is no backup")
	s.read("restore", "--from-file", s.address+"mistyped").Expect(4, "there is no such file")
	s.with("AWS_ENDPOINT_URL=http://127.0.0.1:1").backUp().Expect(75, "try again")
	s.behind(func(w http.ResponseWriter, r *http.Request, store http.Handler) { store.ServeHTTP(w, r) }).with("AWS_CA_BUNDLE=").backUp().Expect(4, "AWS_CA_BUNDLE")
}

func TestStore_WorkloadIdentityAndAProfile(t *testing.T) {
	s := storedCase(t).with("AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=")
	smallCluster(s.Case)
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("WebIdentityToken") != "the-pods" {
			http.Error(w, `<ErrorResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><Error><Code>AccessDenied</Code></Error></ErrorResponse>`, http.StatusForbidden)
			return
		}
		_, _ = fmt.Fprintf(w, `<AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleWithWebIdentityResult><Credentials>
<AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey><Expiration>2100-01-01T00:00:00Z</Expiration>
</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`, lab.StoreAccessKey, lab.StoreSecretKey)
	}))
	defer sts.Close()
	as := func(token string) stored {
		return s.with("AWS_ENDPOINT_URL_STS="+sts.URL, "AWS_ROLE_ARN=arn:aws:iam::1:role/pivot", "AWS_WEB_IDENTITY_TOKEN_FILE="+s.WriteFile([]byte(token)))
	}

	as("another").backUp().Expect(4, "AWS_ROLE_ARN")
	as("the-pods").backUp().Expect(0)

	file := s.WriteFile(fmt.Appendf(nil, "[ops]\r\naws_access_key_id = %s\r\naws_secret_access_key = %s\r\n", lab.StoreAccessKey, lab.StoreSecretKey))
	s.with("AWS_SHARED_CREDENTIALS_FILE="+file, "AWS_PROFILE=ops").read("check-backup").Expect(0, "6 objects")
}

func TestStore_AKillOrALieInTheUploadCostsNoBackup(t *testing.T) {
	s := storedCase(t)
	smallCluster(s.Case)
	originals := s.Source.Snapshot()
	s.backUp().Expect(0)
	before := fmt.Sprint(s.keys())
	started, passed := make(chan *lab.Run, 1), make(chan struct{})
	run := s.behind(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.Method == http.MethodPut {
			defer close(passed)
			half, _ := io.ReadAll(io.LimitReader(r.Body, r.ContentLength/2))
			(<-started).Kill()
			r = r.WithContext(context.WithoutCancel(r.Context()))
			r.Body = io.NopCloser(bytes.NewReader(half))
		}
		store.ServeHTTP(w, r)
	}).startBackup("--keep", "1")
	started <- run
	run.Result()
	<-passed
	expectEqual(t, "the store after a kill", fmt.Sprint(s.keys()), before)

	s.behind(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, ".age") {
			w.Header().Set("Last-Modified", "Tue, 29 Dec 2026 01:00:00 GMT")
			_, _ = io.WriteString(w, "something else")
			return
		}
		store.ServeHTTP(w, r)
	}).backUp("--keep", "1").Expect(5, "differs from what was sent")

	expectEqual(t, "the store after a lie", fmt.Sprint(s.keys()), before)
	s.ExpectAsFound(originals, nil)
	s.read("check-backup").Expect(0)
}

func TestStore_TwoBackupsAtOnceLeaveAWholeOne(t *testing.T) {
	s := storedCase(t)
	smallCluster(s.Case)
	var written, read sync.WaitGroup
	written.Add(2)
	read.Add(2)
	together := s.behind(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		answer := httptest.NewRecorder()
		store.ServeHTTP(answer, r)
		if both := map[string]*sync.WaitGroup{http.MethodPut: &written, http.MethodGet: &read}[r.Method]; both != nil && strings.HasSuffix(r.URL.Path, ".age") {
			both.Done()
			both.Wait()
		}
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	})

	first, second := together.startBackup("--no-pause", "--keep", "1"), together.startBackup("--no-pause", "--keep", "1")

	first.Result().Expect(0)
	second.Result().Expect(0)
	expectEqual(t, "the number of backups", len(s.keys()), 1)
	s.read("check-backup").Expect(0, "6 of them match")
}

func TestStore_AnIncompleteBackupDisplacesNoWholeOne(t *testing.T) {
	s := storedCase(t)
	s.Source.Cluster(lab.ClusterSpec{Name: "c0", Machines: 1})
	source, dir := onSource(s.Case), t.TempDir()
	single := [][]string{{"--to-directory", t.TempDir()}, {"--to-file", dir + "/plain"}, {"--to-file", s.address + "one.age", "--recipient", s.recipient}}
	for _, place := range single {
		source.Pivot(append([]string{"backup", "--no-pause"}, place...)...).Expect(0)
	}
	s.backUp().Expect(0)
	s.Steps("pause")
	source.Pivot("backup", "--no-pause", "--to-file", dir+"/plain").Expect(3, "is in the middle of move")
	s.Steps("rollback")
	s.Source.Delete("LabMachineTemplate", "c0-control")
	source.Pivot("backup", "--no-pause", "--to-file", dir+"/plain").Expect(3, "LabMachineTemplate")
	s.Source.Apply("admin", "{kind: LabMachineTemplate, metadata: {name: c0-control}, spec: {template: {spec: {size: large}}}}")
	s.Source.Delete("Secret", "c0-ca")

	for _, place := range single {
		source.Pivot(append([]string{"backup"}, place...)...).Expect(3, "an incomplete backup would replace", "c0-ca")
	}
	source.Pivot("backup", "--to-file", dir+"/plain", "--allow", "incomplete-backup").Expect(0)
	s.read("drill", "--from-file", dir+"/plain").Expect(5, "the backup is incomplete")
	s.backUp("--keep", "1").Expect(0, "the backup is incomplete")
	s.backUp("--keep", "1").Expect(0, "Removed 1 older")

	s.read("check-backup").Expect(0, "passed over because it is incomplete")
	s.Source.Secret("kubectl", "c0-ca")
	s.backUp("--keep", "1").Expect(0, "Removed 2 older")
	if keys := fmt.Sprint(s.keys()); strings.Contains(keys, "_incomplete") || len(s.keys()) != 2 {
		t.Errorf("the store has %s", keys)
	}
}

func TestStore_EachBatchOfAWaveHasItsBackup(t *testing.T) {
	s, dir := storedCase(t), t.TempDir()
	move := func(backup string, names ...string) {
		for _, name := range names {
			s.Source.Cluster(lab.ClusterSpec{Name: name, Small: true})
		}
		s.Pivot("move", "--batch", "1", "--backup", backup, "--recipient", s.recipient, "--record-namespace", records(s.Case)).Expect(0)
	}

	move(s.address, "c0", "c1")
	move(dir+"/before.tar.gz.age", "c2", "c3")

	backups, _ := filepath.Glob(dir + "/before.*.tar.gz.age")
	for _, key := range s.keys() {
		backups = append(backups, "s3://"+lab.Bucket+"/"+key)
	}
	// Its receipts would keep the restored Clusters paused.
	s.Source.Wipe(records(s.Case))
	for _, backup := range backups {
		s.read("move", "--from-file", backup, "--to-kubeconfig", s.Kubeconfig, noNodes).Expect(0)
	}
	s.Same("the restored objects differ", lab.DiffMoved(s.Target.Snapshot(), s.Source.Snapshot()))
}

func TestStore_TheDrillWritesNothingAndFailsWithTheReason(t *testing.T) {
	s := storedCase(t)
	smallCluster(s.Case)
	s.read("drill").Expect(4, "there is no backup")
	s.backUp().Expect(0)
	s.Target.Create()
	s.Proxy().Hook(func(call *lab.Call) {
		if call.IsWrite() {
			t.Errorf("pivot sent %s %s", call.Method, call.URL)
		}
	})

	s.read("drill").Expect(0, "The drill has passed")
	s.read("drill", "--max-age", "1ms").Expect(5, "old, and --max-age is 1ms")
	s.Target.Secret("someone", "c0-ca")
	s.Target.Patch("someone", "Secret", "c0-ca", "{stringData: {value: other}}")
	s.read("drill").Expect(3, "c0-ca")
}
