package archive

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

var errUnfinished = errors.New("the backup was not finished")

// ReadDirectory reads the YAML and JSON files in and below a folder, but for hidden ones. No link may lead out of it.
// If the last backup into it did not finish, it reads the one before.
func ReadDirectory(dir string) (*Backup, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fault.Usage("--from-directory: %w; give the folder of a backup", err)
	}
	defer func() { _ = root.Close() }()
	b, err := readFolder(root.FS(), dir)
	if _, absent := root.Stat(earlierDir); !errors.Is(err, errUnfinished) || absent != nil {
		return b, err
	}
	f := newFolder()
	isBelow := func(name string) bool { return strings.Contains(name, "/") }
	earlier, err := fs.Sub(root.FS(), earlierDir)
	if err = cmp.Or(err, f.walk(earlier, filepath.Join(dir, earlierDir), isRead)); err != nil {
		return nil, err
	}
	if err := f.walk(root.FS(), dir, func(name string) bool { return isBelow(name) && isRead(name) }); err != nil {
		return nil, err
	}
	f.backup.Warnings = append(f.backup.Warnings, "the last backup into "+dir+" was not finished, so this is the one before it")
	return f.finish(dir)
}

func readFolder(files fs.FS, dir string) (*Backup, error) {
	f := newFolder()
	if err := f.walk(files, dir, isRead); err != nil {
		return nil, err
	}
	return f.finish(dir)
}

func isHidden(part string) bool { return part != "." && strings.HasPrefix(part, ".") }

// isRead reports whether a path in a folder is that of a file with objects.
func isRead(name string) bool {
	base := strings.ToLower(path.Base(name))
	return !slices.ContainsFunc(strings.Split(name, "/"), isHidden) && (isPreferred(name) || !strings.HasPrefix(base, "kustomization.")) &&
		slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(base))
}

// folder makes a Backup of the files of a folder, on disk or packed.
type folder struct {
	*collector
	backup *Backup
	newest time.Time
}

func newFolder() *folder { return &folder{collector: newCollector(), backup: &Backup{}} }

func (f *folder) walk(files fs.FS, dir string, reads func(name string) bool) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fault.Usage("%s: %w", dir, err)
		case entry.IsDir() && isHidden(path.Base(name)):
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink && !isHidden(path.Base(name)) && !isFile(files, name):
			return fault.Usage("%s is not a plain file inside the folder; put the file or the folder itself there", filepath.Join(dir, name))
		case entry.IsDir() || !reads(name):
			return nil
		}
		where := filepath.Join(dir, name)
		info, err := fs.Stat(files, name)
		if err != nil || !info.Mode().IsRegular() {
			return fault.Usage("%s is not a plain file inside the folder; put the file itself there", where)
		}
		file, err := files.Open(name)
		if err != nil {
			return fault.Usage("%s: %w", dir, err)
		}
		return errors.Join(f.take(where, info.ModTime(), file), file.Close())
	})
}

func isFile(files fs.FS, name string) bool {
	info, err := fs.Stat(files, name)
	return err == nil && info.Mode().IsRegular()
}

func (f *folder) take(where string, changed time.Time, content io.Reader) error {
	if changed.After(f.newest) {
		f.newest = changed
	}
	text, err := f.read(where, content)
	if err != nil {
		return err
	}
	if isUnfinished(text) {
		return fault.Usage("%s: %w; run it again", where, errUnfinished)
	}
	if isManifest(text) { // That of a single file which has been unpacked.
		return f.join(where, text)
	}
	if encoded := manifestIn(text); encoded != nil {
		if err := f.join(where, encoded); err != nil {
			return err
		}
	}
	return f.add(where, text)
}

// isManifest tells one from an object, however it has been laid out.
func isManifest(text []byte) bool {
	var head struct {
		Format int    `json:"format"`
		Kind   string `json:"kind"`
	}
	return bytes.Contains(text, []byte(`"format"`)) && json.Unmarshal(text, &head) == nil && head.Format != 0 && head.Kind == ""
}

// join adds the manifest of one more backup that shares the folder. The oldest gives the age.
func (f *folder) join(where string, encoded []byte) error {
	manifest, err := f.manifest(where, encoded)
	if err != nil {
		return err
	}
	b := f.backup
	b.Format, b.Profiles = manifest.Format, b.Profiles.With(manifest.Profiles)
	if b.CreatedAt.IsZero() || manifest.CreatedAt.Before(b.CreatedAt) {
		b.CreatedAt = manifest.CreatedAt
	}
	b.Entries, b.Namespaces = append(b.Entries, manifest.Entries...), append(b.Namespaces, manifest.Namespaces...)
	b.Providers, b.Lacks = append(b.Providers, manifest.Providers...), append(b.Lacks, manifest.Lacks...)
	return nil
}

func (f *folder) finish(where string) (*Backup, error) {
	if err := f.collector.finish(); err != nil {
		return nil, err
	}
	b := f.backup
	if b.Objects, b.Unselected = f.objects, f.ofVelero; f.ofVelero {
		b.setScaffoldingAside()
		b.warnOfOldVersions(f.stored)
	}
	if b.CreatedAt.IsZero() {
		b.CreatedAt = f.newest
	}
	return b, b.check(where, "use another copy or, if that is meant, delete the manifest, which in a folder is the file capi-pivot_*.yaml")
}
