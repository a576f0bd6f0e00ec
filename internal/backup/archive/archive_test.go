package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"filippo.io/age"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

const secretDocument = `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a", "namespace": "ns", "uid": "1"}, "stringData": {"key": "hunter2"}}`

// sample has two kinds of one name in different groups.
func sample(t testing.TB) *Backup {
	t.Helper()
	c := newCollector()
	lab.Must(t, c.add("sample", []byte(secretDocument+`
---
{apiVersion: one.test/v1, kind: Pool, metadata: {name: p, namespace: ns, uid: "2"}, spec: {big: 9007199254740993}}
---
{apiVersion: two.test/v1, kind: Pool, metadata: {name: p, namespace: ns, uid: "3"}}`)))
	lab.Must(t, c.finish())
	return New(Manifest{Providers: []Provider{{Label: "cluster-api", Version: "v1.14.2"}}}, c.objects, nil)
}

func expectSample(t *testing.T, got *Backup, err error) {
	t.Helper()
	lab.Must(t, err)
	pool := got.Objects[object.Key{Group: "one.test", Kind: "Pool", Namespace: "ns", Name: "p"}]
	if summary := fmt.Sprint(len(got.Objects), len(got.Entries), pool.Body, len(got.Providers), got.Providers[0].Version); summary != "3 3 map[spec:map[big:9007199254740993]] 1v1.14.2" {
		t.Errorf("got %s", summary)
	}
}

func expectRefused(t *testing.T, what string, err error, want string) {
	t.Helper()
	if fault.Code(err) != fault.CodeUsage || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("%s: got %v, want %q", what, err, want)
	}
}

func TestFormat1_StaysReadable(t *testing.T) {
	got, err := ReadDirectory("testdata/format-1")
	expectSample(t, got, err)
	got, err = ReadFile("testdata/format-1.tar.gz", "")
	expectSample(t, got, err)
}

func TestDirectory_KindsOfOneNameKeepTheirFiles(t *testing.T) {
	dir := t.TempDir()
	lab.Must(t, WriteDirectory(dir, "ns", sample(t)))
	got, err := ReadDirectory(dir)
	expectSample(t, got, err)
}

func TestDirectory_NoObjectIsDroppedInSilence(t *testing.T) {
	other := strings.NewReplacer(`"a"`, `"b"`, `"1"`, `"2"`).Replace(secretDocument)
	for name, content := range map[string]string{
		"a last line that just fills a buffer": fmt.Sprintf("%s\n---\n%4096s", secretDocument, other),
		"bare CR":                              secretDocument + "\r---\r" + other,
	} {
		if got, err := readFolder(fstest.MapFS{"a.yaml": {Data: []byte(content)}}, "dir"); err != nil || len(got.Objects) != 2 {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	for _, between := range []string{"\n", "\n...\n"} {
		_, err := readFolder(fstest.MapFS{"a.json": {Data: []byte(secretDocument + between + other)}}, "dir")
		expectRefused(t, "no separator", err, "a.json: document 1 goes on after its end")
	}
}

func TestDirectory_Refusals(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for want, files := range map[string]map[string]string{
		"Secret ns/a (Secret_ns_a.yaml) has been altered": {"Secret_ns_a.yaml": strings.Replace(secretDocument, "hunter2", "other", 1)},
		"Secret_ns_a.yaml: document 1":                    {"Secret_ns_a.yaml": secretDocument[:len(secretDocument)-4]},
		"lacks Secret ns/a":                               {"Secret_ns_a.yaml": ""},
		"Secret ns/a is in":                               {"copy.json": secretDocument},
		"have the same uid":                               {"copy.json": strings.Replace(secretDocument, `"a"`, `"b"`, 1)},
		"notes.yaml holds something other":                {"notes.yaml": "password: hunter2"},
		"deep.json: document 1 is nested deeper":          {"deep.json": strings.Repeat("[", 101) + strings.Repeat("]", 101)},
		"deeper.yaml: document 1":                         {"deeper.yaml": strings.Repeat("[", 1<<20)},
		"bomb.yaml: document 1":                           {"bomb.yaml": bomb},
		"huge.yaml is over the limit":                     {"huge.yaml": strings.Repeat(" ", MostFileBytes+1)},
		"has the newer format 2":                          {"capi-pivot_ns.yaml": manifestMark + `{"format": 2}`},
	} {
		dir := t.TempDir()
		lab.Must(t, WriteDirectory(dir, "ns", sample(t)))
		for name, content := range files {
			lab.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		}
		_, err := ReadDirectory(dir)
		expectRefused(t, want, err, want)
	}
	dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "secret.yaml")
	lab.Must(t, os.WriteFile(outside, []byte(secretDocument), 0o600))
	lab.Must(t, os.Symlink(outside, filepath.Join(dir, "link.yaml")))
	_, err := ReadDirectory(dir)
	expectRefused(t, "a link that leads outside", err, "link.yaml is not a plain file inside the folder")
}

func packed(t testing.TB, recipients ...age.Recipient) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "backup")
	lab.Must(t, WriteFile(path, sample(t), recipients))
	content, err := os.ReadFile(path)
	lab.Must(t, err)
	return content
}

func TestFile_AnyCutOrChangeIsRefused(t *testing.T) {
	key, keyErr := age.GenerateX25519Identity()
	other, otherErr := age.GenerateX25519Identity()
	lab.Must(t, errors.Join(keyErr, otherErr))
	encrypted := packed(t, key.Recipient())
	for _, whole := range [][]byte{packed(t), encrypted} {
		got, err := Read("it", bytes.NewReader(whole), key.String())
		expectSample(t, got, err)
		for i := range whole {
			_, err := Read("it", bytes.NewReader(whole[:i]), key.String())
			expectRefused(t, fmt.Sprint("cut at ", i), err, "it")
			changed := bytes.Clone(whole)
			changed[i] ^= 0x10
			// A few bits of gzip's own mean nothing, and then all must still be there.
			if got, err := Read("it", bytes.NewReader(changed), key.String()); fault.Code(err) != fault.CodeUsage {
				expectSample(t, got, err)
			}
		}
	}
	_, err := Read("it", bytes.NewReader(encrypted), other.String())
	expectRefused(t, "the wrong key", err, "encrypted for another key")
	_, err = Read("it", bytes.NewReader(encrypted), "")
	expectRefused(t, "no key", err, "--identity")
}

type zeros struct{}

func (zeros) Read(buffer []byte) (int, error) {
	clear(buffer)
	return len(buffer), nil
}

func TestFile_ForeignEntriesAreRefused(t *testing.T) {
	for want, header := range map[string]tar.Header{
		`"../../etc/cron.d/x" is a link, or points outside`: {Name: "../../etc/cron.d/x"},
		`"/etc/passwd" is a link, or points outside`:        {Name: "/etc/passwd"},
		`"objects/Secret_ns_a.yaml" is a link`:              {Name: "objects/Secret_ns_a.yaml", Typeflag: tar.TypeSymlink, Linkname: "/etc/passwd"},
		`"objects/extra.yaml" is not in the backup's`:       {Name: "objects/extra.yaml"},
		"is over the limit":                                 {Name: "objects/Secret_ns_a.yaml", Size: 2 * MostFileBytes},
	} {
		var content bytes.Buffer
		compressor := gzip.NewWriter(&content)
		files := tar.NewWriter(compressor)
		manifest, err := json.Marshal(sample(t).Manifest)
		lab.Must(t, errors.Join(err, files.WriteHeader(&tar.Header{Name: manifestFile, Size: int64(len(manifest))})))
		_, err = files.Write(manifest)
		lab.Must(t, errors.Join(err, files.WriteHeader(&header)))
		_, err = io.CopyN(files, zeros{}, header.Size)
		lab.Must(t, errors.Join(err, files.Close(), compressor.Close()))

		_, err = Read("it", &content, "")

		expectRefused(t, want, err, want)
	}
}

func expectWholeOrRefused(t *testing.T, got *Backup, err error) {
	t.Helper()
	if err != nil && fault.Code(err) != fault.CodeUsage {
		t.Fatalf("an unclassified error: %v", err)
	} else if err == nil && (len(got.Objects) == 0 || got.check("", "") != nil) {
		t.Fatalf("accepted %+v", got)
	}
}

func FuzzReadFolder(f *testing.F) {
	for _, seed := range []string{secretDocument, "kind: List\nitems: [" + secretDocument + "]", manifestMark + `{"format": 1, "objects": [{"kind": "A"}]}`, "\xff\xfea\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		got, err := readFolder(fstest.MapFS{"a.yaml": {Data: content}}, "dir")
		expectWholeOrRefused(t, got, err)
	})
}

// The input is compressed here, or no change would get past gzip's checksum.
func FuzzReadFile(f *testing.F) {
	inflated, err := gzip.NewReader(bytes.NewReader(packed(f)))
	lab.Must(f, err)
	seed, err := io.ReadAll(inflated)
	lab.Must(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, content []byte) {
		var compressed bytes.Buffer
		compressor, _ := gzip.NewWriterLevel(&compressed, gzip.NoCompression)
		_, err := compressor.Write(content)
		lab.Must(t, errors.Join(err, compressor.Close()))
		got, err := Read("it", &compressed, "")
		expectWholeOrRefused(t, got, err)
	})
}
