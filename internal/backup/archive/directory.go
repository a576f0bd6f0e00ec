package archive

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// clusterctl parses every file of a folder, so the manifest is kept in a comment.
	manifestMark = "# capi-pivot backup "
	// unfinishedMark is not YAML, so that clusterctl refuses a half-written folder too.
	unfinishedMark = "]this backup is unfinished["
	temporaryFile  = ".capi-pivot-unfinished"
	// earlierDir has the folder's files as they were, for as long as a backup in it is unfinished.
	earlierDir = ".capi-pivot-earlier"
)

// WriteDirectory writes a backup into a folder, in clusterctl's format. It replaces an earlier one of the same name.
func WriteDirectory(dir, name string, b *Backup) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	manifestPath := filepath.Join(dir, manifestName(name))
	write := func(path string, content []byte) error {
		return writeWhole(path, temporaryFile, func(file *os.File) error {
			_, err := file.Write(content)
			return err
		})
	}
	writeManifest := func(manifest Manifest, tail string) error {
		encoded, err := json.Marshal(manifest)
		return errors.Join(err, write(manifestPath, []byte(manifestMark+string(encoded)+"\n"+tail)))
	}
	if err := keepEarlier(dir); err != nil {
		return err
	}
	stale := staleEntries(dir, manifestPath, b)
	unfinished := b.Manifest
	unfinished.Entries = slices.Concat(b.Entries, stale)
	if err := writeManifest(unfinished, unfinishedMark+"\n"); err != nil {
		return err
	}
	for _, entry := range b.Entries {
		content, err := b.Objects[entry.Key].MarshalJSON()
		if err = errors.Join(err, write(filepath.Join(dir, entry.File), content)); err != nil {
			return err
		}
	}
	for _, entry := range stale {
		if err := os.Remove(filepath.Join(dir, filepath.Base(entry.File))); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := writeManifest(b.Manifest, ""); err != nil || hasUnfinished(dir) {
		return err
	}
	return errors.Join(removeLeftovers(dir, temporaryFile, 0), os.RemoveAll(filepath.Join(dir, earlierDir)))
}

// keepEarlier copies a whole folder's files aside, because replacing them one by one may stop halfway.
func keepEarlier(dir string) error {
	files, err := os.ReadDir(dir)
	files = slices.DeleteFunc(files, func(file fs.DirEntry) bool { return !file.Type().IsRegular() || !isRead(file.Name()) })
	if err != nil || len(files) == 0 || hasUnfinished(dir) {
		return err
	}
	earlier := filepath.Join(dir, earlierDir)
	staged := earlier + ".unfinished"
	if err := errors.Join(os.RemoveAll(earlier), os.RemoveAll(staged), os.Mkdir(staged, 0o700)); err != nil {
		return err
	}
	for _, file := range files {
		err := writeWhole(filepath.Join(staged, file.Name()), temporaryFile, func(copied *os.File) error {
			content, err := os.ReadFile(filepath.Join(dir, file.Name()))
			_, writeErr := copied.Write(content)
			return errors.Join(err, writeErr)
		})
		if err != nil {
			return errors.Join(err, os.RemoveAll(staged))
		}
	}
	return os.Rename(staged, earlier)
}

// manifestsOf returns the content of a folder's manifests by their names. What cannot be read is left out.
func manifestsOf(dir string) map[string][]byte {
	manifests := map[string][]byte{}
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), "capi-pivot_") {
			manifests[file.Name()], _ = os.ReadFile(filepath.Join(dir, file.Name()))
		}
	}
	return manifests
}

func isUnfinished(text []byte) bool { return bytes.Contains(text, []byte("\n"+unfinishedMark)) }

func hasUnfinished(dir string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(manifestsOf(dir))), isUnfinished)
}

// HasWhole reports whether a folder has a backup of this name that is not known to lack anything.
func HasWhole(dir, name string) bool {
	if hasUnfinished(dir) {
		dir = filepath.Join(dir, earlierDir)
	}
	content, exists := manifestsOf(dir)[manifestName(name)]
	manifest, err := parseManifest(dir, manifestIn(content))
	return exists && (err != nil || len(manifest.Lacks) == 0)
}

func manifestName(name string) string { return "capi-pivot_" + name + ".yaml" }

// staleEntries are those of the earlier backup of this name that neither the new one nor another in the folder has.
func staleEntries(dir, manifestPath string, b *Backup) []Entry {
	wanted := map[string]bool{}
	for _, entry := range b.Entries {
		wanted[entry.File] = true
	}
	var earlier []Entry
	for file, content := range manifestsOf(dir) {
		manifest, _ := parseManifest(file, manifestIn(content)) // What cannot be read is not cleaned up.
		if file == filepath.Base(manifestPath) {
			earlier = manifest.Entries
			continue
		}
		for _, entry := range manifest.Entries {
			wanted[entry.File] = true
		}
	}
	return slices.DeleteFunc(earlier, func(entry Entry) bool { return wanted[entry.File] })
}

// manifestIn returns the manifest that a file has in a comment, or nil.
func manifestIn(text []byte) []byte {
	for line := range bytes.Lines(text) {
		if encoded, is := bytes.CutPrefix(line, []byte(manifestMark)); is {
			return encoded
		}
	}
	return nil
}
