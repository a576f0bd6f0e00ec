package archive

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"filippo.io/age"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

const (
	manifestFile = "manifest.json"
	objectsDir   = "objects/"
)

// WriteFile writes a backup as one file, which appears whole or not at all.
func WriteFile(name string, b *Backup, recipients []age.Recipient) error {
	prefix := "." + filepath.Base(name) + ".unfinished"
	_ = removeLeftovers(filepath.Dir(name), prefix, time.Hour) // They only take up room.
	return writeWhole(name, prefix, func(file *os.File) error { return Write(file, b, recipients) })
}

// Write writes a backup as a compressed tar stream, encrypted if there are recipients.
func Write(out io.Writer, b *Backup, recipients []age.Recipient) error {
	if len(recipients) == 0 {
		return pack(out, b)
	}
	encrypted, err := age.Encrypt(out, recipients...)
	if err != nil {
		return err
	}
	return errors.Join(pack(encrypted, b), encrypted.Close())
}

func pack(out io.Writer, b *Backup) error {
	compressor := gzip.NewWriter(out)
	files := tar.NewWriter(compressor)
	add := func(name string, value any) error {
		content, err := json.Marshal(value)
		err = errors.Join(err, files.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(content)), ModTime: b.CreatedAt}))
		_, writeErr := files.Write(content)
		return errors.Join(err, writeErr)
	}
	err := add(manifestFile, b.Manifest)
	for i := 0; err == nil && i < len(b.Entries); i++ {
		err = add(objectsDir+b.Entries[i].File, b.Objects[b.Entries[i].Key])
	}
	return errors.Join(err, files.Close(), compressor.Close())
}

// ReadFile reads a backup's single file. identities is the text of an age key file, and may be empty.
func ReadFile(path, identities string) (*Backup, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Usage("--from-file: %w; give the path of a backup", err)
	}
	defer func() { _ = file.Close() }()
	return Read(path, file, identities)
}

func damaged(path string) error {
	return fault.Usage("%s is cut short, altered, or not a backup; use another copy", path)
}

// Read reads what Write has written, or a folder that was packed with tar and gzip. name is for messages.
func Read(name string, in io.Reader, identities string) (_ *Backup, err error) {
	in, isEncrypted := unarmored(in)
	if isEncrypted {
		if in, err = decrypted(name, in, identities); err != nil {
			return nil, err
		}
	}
	inflated, err := gzip.NewReader(in)
	if err != nil {
		return nil, damaged(name)
	}
	u := unpacker{folder: newFolder()}
	u.backup.Encrypted = isEncrypted
	// The limit also covers what the tar reader skips by itself.
	for files := tar.NewReader(io.LimitReader(inflated, 2*MostTotalBytes)); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, damaged(name)
		}
		if err := u.takeEntry(fmt.Sprintf("%s: %q", name, header.Name), header, files); err != nil {
			return nil, err
		}
	}
	// gzip and age verify their checksums only at the end of the stream.
	if extra, err := io.Copy(io.Discard, io.LimitReader(inflated, 1<<20)); err != nil || extra == 1<<20 {
		return nil, damaged(name)
	}
	if u.listed != nil && len(u.pending) > len(u.backup.Entries) {
		return nil, damaged(name)
	}
	return u.finish(name)
}

type unpacker struct {
	*folder
	// listed are the files still to come, if the first was a manifest. Otherwise it is a packed folder.
	listed map[string]bool
	begun  bool
}

func (u *unpacker) takeEntry(where string, header *tar.Header, content io.Reader) error {
	name, isLink := path.Clean(header.Name), header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeLink
	switch isInside := fs.ValidPath(name); {
	case header.Typeflag == tar.TypeXGlobalHeader:
		return nil
	case isInside && (header.Typeflag == tar.TypeDir || slices.ContainsFunc(strings.Split(name, "/"), isHidden) || (!isLink && !isRead(name))):
		return nil
	case isInside && isLink:
		return fault.Usage("%s is a link, and none is followed; pack the files themselves, as `tar czhf` does", where)
	case !isInside || header.Typeflag != tar.TypeReg:
		return fault.Usage("%s is a link, or points outside the backup; do not trust this file", where)
	case u.listed != nil && !u.listed[name]:
		return fault.Usage("%s is not in the backup's manifest, or comes twice; do not trust this file", where)
	}
	isFirst := !u.begun
	u.begun = true
	delete(u.listed, name)
	if err := u.take(where, header.ModTime, content); err != nil {
		return err
	}
	if isFirst && name == manifestFile && u.backup.Format > 0 {
		u.listed = map[string]bool{}
		for _, entry := range u.backup.Entries {
			u.listed[objectsDir+entry.File] = true
		}
	}
	return nil
}

// writeWhole writes a file atomically, readable only by its owner. Its temporary name begins with prefix, and is no other writer's.
func writeWhole(path, prefix string, write func(*os.File) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), prefix+"*")
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

// removeLeftovers removes the temporary files of writers that were killed at least this long ago.
func removeLeftovers(dir, prefix string, age time.Duration) error {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), prefix) {
			continue
		}
		if info, statErr := file.Info(); statErr == nil && time.Since(info.ModTime()) >= age {
			err = errors.Join(err, os.Remove(filepath.Join(dir, file.Name())))
		}
	}
	return err
}
