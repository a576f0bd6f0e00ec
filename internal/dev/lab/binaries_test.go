package lab

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func archiveOf(t *testing.T, names ...string) []byte {
	t.Helper()
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	files := tar.NewWriter(compressor)
	for _, name := range names {
		Must(t, files.WriteHeader(&tar.Header{Name: name, Size: int64(len(name))}))
		_, err := files.Write([]byte(name))
		Must(t, err)
	}
	Must(t, files.Close())
	Must(t, compressor.Close())
	return packed.Bytes()
}

func TestDownload(t *testing.T) {
	content := map[string][]byte{
		"/etcd":       archiveOf(t, "etcd-v3/etcd", "etcd-v3/etcdctl"),
		"/kubernetes": archiveOf(t, "kubernetes/server/bin/kube-apiserver", "kubernetes/server/bin/kube-controller-manager"),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(content[r.URL.Path]) }))
	defer server.Close()
	etcd := release{server.URL + "/etcd", fmt.Sprintf("%x", sha256.Sum256(content["/etcd"]))}
	kubernetes := release{server.URL + "/kubernetes", fmt.Sprintf("%x", sha512.Sum512(content["/kubernetes"]))}

	t.Run("unpacks the three servers and nothing else", func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "servers")
		Must(t, download(t.Context(), dir, []release{etcd, kubernetes}))
		if entries, _ := os.ReadDir(dir); len(entries) != 3 || !holds(dir, servers) {
			t.Errorf("got %v, want %v", entries, servers)
		}
	})
	t.Run("keeps nothing of an archive with another checksum", func(t *testing.T) {
		parent := t.TempDir()
		err := download(t.Context(), filepath.Join(parent, "servers"), []release{etcd, {kubernetes.url, strings.Repeat("0", 128)}})
		if entries, _ := os.ReadDir(parent); err == nil || !strings.Contains(err.Error(), "checksum") || len(entries) > 0 {
			t.Errorf("got error %v and files %v", err, entries)
		}
	})
}

func TestBinaries_NamesAFolderThatLacksThem(t *testing.T) {
	t.Setenv(BinariesVariable, t.TempDir())
	if _, err := Binaries(t.Context()); err == nil || !strings.Contains(err.Error(), BinariesVariable) {
		t.Errorf("got %v", err)
	}
}
