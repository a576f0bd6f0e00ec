package image

import (
	"archive/tar"
	"bytes"
	"crypto/x509"
	"debug/elf"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/capi-pivot/capi-pivot/internal/dev/catalog"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestPushedImageIsStaticAndNonRootWithCertificatesAndNothingElse(t *testing.T) {
	published, err := catalog.Load("../../..")
	lab.Must(t, err)
	built, err := Build(t.Context(), "../../..", published, runtime.GOARCH)
	lab.Must(t, err)
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()

	pushed, err := Push(t.Context(), strings.TrimPrefix(server.URL, "http://")+"/team/pivot", published.Version, []v1.Image{built})

	lab.Must(t, err)
	reference, err := name.ParseReference(pushed)
	lab.Must(t, err)
	pulled, err := remote.Image(reference, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	lab.Must(t, err)
	config, err := pulled.ConfigFile()
	lab.Must(t, err)
	if config.Config.User != "65532:65532" {
		t.Errorf("the user is %q", config.Config.User)
	}
	content := map[string][]byte{}
	for files := tar.NewReader(mutate.Extract(pulled)); ; {
		header, err := files.Next()
		if err != nil {
			break
		}
		if header.Typeflag == tar.TypeReg {
			content[fmt.Sprintf("%s %o", header.Name, header.Mode)], err = io.ReadAll(files)
			lab.Must(t, err)
		}
	}
	if len(content) != 2 || !x509.NewCertPool().AppendCertsFromPEM(content["etc/ssl/certs/ca-certificates.crt 444"]) {
		t.Errorf("the image has %d files, or no certificates that its user can read", len(content))
	}
	binary, err := elf.NewFile(bytes.NewReader(content["pivot 555"]))
	lab.Must(t, err)
	if slices.ContainsFunc(binary.Progs, func(program *elf.Prog) bool { return program.Type == elf.PT_INTERP }) {
		t.Error("the binary needs a dynamic loader")
	}
}

func TestPush_NeedsARegistry(t *testing.T) {
	if _, err := Push(t.Context(), "capi-pivot", "0.1.0", nil); err == nil || !strings.Contains(err.Error(), "give its registry") {
		t.Errorf("got %v", err)
	}
}
