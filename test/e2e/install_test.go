package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// The checkout is packed as a module proxy would pack it, and installed from a proxy on disk.
func TestInstall_ByVersion(t *testing.T) {
	t.Parallel()
	release := module.Version{Path: "github.com/capi-pivot/capi-pivot", Version: "v0.0.1-install"}
	proxy, bin, cache := t.TempDir(), t.TempDir(), t.TempDir()
	stem := filepath.Join(proxy, release.Path, "@v", release.Version)
	goMod, err := os.ReadFile(filepath.Join(rig.Root, "go.mod"))
	lab.Must(t, err)
	var packed bytes.Buffer
	lab.Must(t, modzip.CreateFromDir(&packed, release, rig.Root))
	for name, content := range map[string]string{
		stem + ".zip": packed.String(), stem + ".mod": string(goMod), stem + ".info": `{"Version":"` + release.Version + `"}`,
		filepath.Join(filepath.Dir(stem), "list"): release.Version,
	} {
		lab.Must(t, lab.WriteFile(name, strings.NewReader(content), 0o644))
	}
	downloads, err := lab.Go(t.Context(), rig.Root, nil, "env", "GOMODCACHE")
	lab.Must(t, err)

	// An install reads go.mod files that no build does, and takes the dependencies from the module cache alone.
	_, err = lab.Go(t.Context(), rig.Root, nil, "mod", "download")
	lab.Must(t, err)

	_, err = lab.Go(t.Context(), bin, []string{
		"GOPROXY=file://" + proxy + ",file://" + downloads + "/cache/download", "GOSUMDB=off", "GOBIN=" + bin, "GOMODCACHE=" + cache,
	}, "install", "-modcacherw", release.Path+"/images/pivot@"+release.Version)

	lab.Must(t, err)
	printed, err := exec.Command(filepath.Join(bin, "pivot"), "version").Output()
	lab.Must(t, err)
	expectEqual(t, "the version", string(printed), "pivot v0.0.1-install (record format 2)\n")
}
