package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"filippo.io/age"
	"filippo.io/age/armor"
	"filippo.io/age/plugin"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

func readText(text string) (*Backup, error) {
	return readFolder(fstest.MapFS{"a.yaml": {Data: []byte(text)}}, "dir")
}

func TestOwners_AreResolvedByKindAndName(t *testing.T) {
	got, err := readText(`{apiVersion: x.test/v1, kind: Pool, metadata: {name: a, namespace: ns}}
---
{apiVersion: x.test/v1, kind: Pool, metadata: {name: a, namespace: other}}
---
{apiVersion: x.test/v1, kind: Site, metadata: {name: a, uid: site}}
---
{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: ns, ownerReferences: [{apiVersion: x.test/v2, kind: Pool, name: a},
  {apiVersion: x.test/v1, kind: Site, name: a}, {apiVersion: x.test/v1, kind: Pool, name: absent}]}}`)
	lab.Must(t, err)
	owners := got.Objects[object.KeyOf(object.Secret, "ns", "s")].Meta.OwnerReferences
	pool := got.Objects[object.Key{Group: "x.test", Kind: "Pool", Namespace: "ns", Name: "a"}]
	if pool.Meta.UID == "" || owners[0].UID != pool.Meta.UID || owners[1].UID != "site" || owners[2].UID == "" || owners[2].UID == pool.Meta.UID {
		t.Errorf("got %+v", owners)
	}
}

func TestFile_AFolderPackedWithTar(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "backup")
	lab.Must(t, errors.Join(WriteDirectory(dir, "ns", sample(t)), os.WriteFile(filepath.Join(dir, "._Secret_ns_a.yaml"), []byte{0, 5, 22, 7}, 0o600),
		os.WriteFile(filepath.Join(dir, "README.md"), []byte("{"), 0o600), os.WriteFile(filepath.Join(parent, "one.tgz"), packed(t), 0o600)))
	for _, line := range []string{
		"tar czf - backup", "tar czf - -C backup .", "cd backup && tar czf - *", "tar --format=pax -czf - ./backup/",
		"mkdir again && tar xzf one.tgz -C again && tar czf - again", "tar czf - -C again manifest.json objects",
	} {
		command := exec.CommandContext(t.Context(), "sh", "-c", line)
		command.Dir = parent
		content, err := command.Output()
		lab.Must(t, err)
		got, err := Read(line, bytes.NewReader(content), "")
		expectSample(t, got, err)
	}
}

func TestFile_Armored(t *testing.T) {
	key, err := age.GenerateX25519Identity()
	lab.Must(t, err)
	var text strings.Builder
	armored := armor.NewWriter(&text)
	lab.Must(t, errors.Join(Write(armored, sample(t), []age.Recipient{key.Recipient()}), armored.Close()))
	for _, content := range []string{text.String(), "\ufeff\r\n" + strings.ReplaceAll(text.String(), "\n", "\r\n")} {
		got, err := Read("it", strings.NewReader(content), "\ufeff# created\r\n"+key.String()+"\r\n")
		expectSample(t, got, err)
	}
	_, err = Read("it", strings.NewReader(text.String()), plugin.EncodeIdentity("yubikey", []byte("hunter2")))
	expectRefused(t, "a plugin's key", err, "for an age plugin")
}

func TestRecipients_GetATrueMessage(t *testing.T) {
	classic, classicErr := age.GenerateX25519Identity()
	hybrid, err := age.GenerateHybridIdentity()
	lab.Must(t, errors.Join(classicErr, err))
	for want, keys := range map[string][]string{
		`for the age plugin "yubikey"`: {plugin.EncodeRecipient("yubikey", []byte("key"))},
		"SSH keys":                     {"ssh-ed25519 AAAA"},
		"a private key":                {classic.String()},
		"mistyped":                     {classic.Recipient().String()[:40]},
		"keys of one kind":             {classic.Recipient().String(), hybrid.Recipient().String()},
	} {
		_, err := ParseRecipients(keys)
		expectRefused(t, want, err, want)
	}
	_, err = ParseRecipients([]string{hybrid.Recipient().String()})
	lab.Must(t, err)
}

func TestObject_AWrongFieldIsNamed(t *testing.T) {
	for metadata, want := range map[string]string{
		`creationTimestamp: "hunter2"`:                            "metadata.creationTimestamp of Secret a is no time",
		`managedFields: [{manager: a}, {time: 2026-01-01 10:00}]`: "metadata.managedFields[1].time of Secret a is no time",
		`labels: {version: 1.5}`:                                  "metadata.labels.version of Secret a has a value of the wrong type",
		`finalizers: hunter2`:                                     "metadata.finalizers of Secret a has",
	} {
		_, err := readText("{apiVersion: v1, kind: Secret, metadata: {name: a, " + metadata + "}}")
		expectRefused(t, metadata, err, want)
	}
}

func TestLimits_TheWriterKeepsTheReaders(t *testing.T) {
	for depth := MostDepth - 2; depth <= MostDepth+1; depth++ {
		b := sample(t)
		key := object.KeyOf(object.Secret, "ns", "a")
		var nested any = "hunter2"
		for range depth {
			nested = []any{nested}
		}
		b.Objects[key].Body["spec"] = nested
		b = New(Manifest{}, b.Objects, nil)
		var content bytes.Buffer
		lab.Must(t, Write(&content, b, nil))
		_, readErr := Read("it", &content, "")
		err := b.CheckLimits()
		if depth >= MostDepth {
			expectRefused(t, "the writer", err, "Secret ns/a is nested deeper than the limit of 100")
			expectRefused(t, "the reader", readErr, "nested deeper")
		} else {
			lab.Must(t, errors.Join(err, readErr))
		}
	}
}

func TestLimits_SmallInputsThatWouldFillTheMemory(t *testing.T) {
	const head = `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "spec": `
	aliases := head + "[&a " + strings.Repeat("x", 400_000) + strings.Repeat(", *a", 45_000) + "]}"
	for want, text := range map[string]string{
		"has aliases that add more": aliases,
		"aliases that add":          strings.Repeat("---\n"+head+"[&a "+strings.Repeat("x", 10_000)+strings.Repeat(", *a", 200)+"]}\n", 50),
		"values for one YAML":       "a: [" + strings.Repeat("0,", 2_000_000) + "]",
		"for one object":            head + "[" + strings.Repeat("0,", 3_000_000) + "0]}",
		"MiB in memory":             `{"kind": "List", "items": [` + strings.Repeat("{},", 4_000_000) + "{}]}",
		"in memory; take it out":    manifestMark + `{"format": 1, "objects": [` + strings.Repeat("{},", 4_000_000) + "{}]}",
	} {
		_, err := readText(text)
		expectRefused(t, want, err, want)
	}
	var content bytes.Buffer
	compressor := gzip.NewWriter(&content)
	files, dense := tar.NewWriter(compressor), head+"["+strings.Repeat("{},", 500_000)+"{}]}"
	for i := range 10 {
		lab.Must(t, files.WriteHeader(&tar.Header{Name: fmt.Sprint(i, ".json"), Size: int64(len(dense))}))
		_, err := io.WriteString(files, dense)
		lab.Must(t, err)
	}
	lab.Must(t, errors.Join(files.Close(), compressor.Close()))
	_, err := Read("it", &content, "")
	expectRefused(t, "many dense objects", err, "over the limit of 1024 MiB in memory")
}

func TestDirectory_AnUnfinishedBackupLeavesTheOneBefore(t *testing.T) {
	dir, next := t.TempDir(), sample(t)
	lab.Must(t, WriteDirectory(dir, "ns", sample(t)))
	late := object.KeyOf(object.Secret, "ns", "z")
	for _, o := range next.Objects {
		o.Body["spec"] = "newer"
	}
	next.Objects[late] = next.Objects[object.KeyOf(object.Secret, "ns", "a")].Clone()
	next.Objects[late].Meta.Name, next.Objects[late].Meta.UID = "z", "z"
	next = New(Manifest{}, next.Objects, nil)
	obstacle := filepath.Join(dir, "Secret_ns_z.yaml")
	lab.Must(t, os.MkdirAll(filepath.Join(obstacle, "full"), 0o700))

	for range 2 {
		if WriteDirectory(dir, "ns", next) == nil {
			t.Fatal("the obstacle did not stop it")
		}
		got, err := ReadDirectory(dir)
		expectSample(t, got, err)
		if len(got.Warnings) != 1 || !HasWhole(dir, "ns") {
			t.Errorf("the warnings are %q", got.Warnings)
		}
	}

	lab.Must(t, errors.Join(os.RemoveAll(obstacle), WriteDirectory(dir, "ns", next)))
	got, err := ReadDirectory(dir)
	if files, _ := os.ReadDir(dir); err != nil || len(got.Objects) != 4 || len(files) != 5 {
		t.Errorf("the folder has %v (%v)", files, err)
	}
}

func TestDirectory_ALinkedFolderIsNotPassedOver(t *testing.T) {
	dir := t.TempDir()
	lab.Must(t, errors.Join(os.WriteFile(filepath.Join(dir, "manifest.json"), []byte(secretDocument), 0o600), os.Symlink(t.TempDir(), filepath.Join(dir, "secrets"))))
	pack := func(what string) io.Reader {
		content, err := exec.CommandContext(t.Context(), "tar", "czf", "-", "-C", dir, what).Output()
		lab.Must(t, err)
		return bytes.NewReader(content)
	}
	_, err := ReadDirectory(dir)
	expectRefused(t, "on disk", err, "secrets is not a plain file")
	_, err = Read("it", pack("."), "")
	expectRefused(t, "packed", err, "is a link")
	_, err = Read("it", pack("manifest.json"), "")
	lab.Must(t, err)
}
