package profile

import (
	"encoding/json"
	"io"
	"os"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// maxBytes is the limit for one file, and for all profiles together. They have to fit into a move's record.
const maxBytes = 128 << 10

// Load reads the files of --profile, and then the text of --profile-yaml.
func Load(paths []string, text string) (Set, error) {
	var own Set
	add := func(name, content string) error {
		if len(content) > maxBytes {
			return fault.Usage("%s is larger than %d KiB; check that it is a profile", name, maxBytes>>10)
		}
		parsed, err := Parse(name, content)
		own = append(own, parsed...)
		return err
	}
	for _, path := range paths {
		content, err := readStart(path)
		if err != nil {
			return nil, fault.Usage("--profile: %w; give the path of a profile's file", err)
		}
		if err := add(path, string(content)); err != nil {
			return nil, err
		}
	}
	if text != "" {
		if err := add("--profile-yaml", text); err != nil {
			return nil, err
		}
	}
	if stored, _ := json.Marshal(own); len(stored) > maxBytes { // Plain structs always encode.
		return nil, fault.Usage("the profiles together are larger than %d KiB; give only those that this move needs", maxBytes>>10)
	}
	return own, nil
}

func readStart(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, maxBytes+1))
}
