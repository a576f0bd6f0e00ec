package archive

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"
)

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
