package record

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// maxEntryBytes bounds what a damaged record can inflate to. 100,000 entries take a twentieth of it.
const maxEntryBytes = 1 << 30

// ErrNewer says that a later pivot has written the record.
var ErrNewer = errors.New("newer format")

// Encoded is a record as it is stored: a head that people can read, and the entries compressed.
type Encoded struct {
	Head    string
	Entries []byte
}

// Checksum covers the head and the entries.
func (e Encoded) Checksum() string { return Digest(append([]byte(e.Head), e.Entries...)) }

// Digest returns a SHA-256 sum as text.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Encode returns the stored form.
func Encode(r *Record) (Encoded, error) {
	head, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return Encoded{}, err
	}
	var plain bytes.Buffer
	lines := json.NewEncoder(&plain)
	for _, key := range object.SortedKeys(r.Entries) {
		if err := lines.Encode(r.Entries[key]); err != nil {
			return Encoded{}, err
		}
	}
	// Most saves change only the head, and compressing is the larger part of the work.
	if sum := sha256.Sum256(plain.Bytes()); sum != r.packedSum {
		var packed bytes.Buffer
		compressor, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // The level is a valid one.
		_, err := plain.WriteTo(compressor)
		if err = errors.Join(err, compressor.Close()); err != nil {
			return Encoded{}, err
		}
		r.packed, r.packedSum = packed.Bytes(), sum
	}
	return Encoded{Head: string(head), Entries: r.packed}, nil
}

// DecodeHead looks at the format first, because nothing else can be trusted to keep its shape.
func DecodeHead(head string) (*Record, error) {
	var version struct {
		Format int `json:"format"`
	}
	if json.Unmarshal([]byte(head), &version) != nil || version.Format < 1 {
		return nil, errors.New("its head is not a record's")
	}
	if version.Format > Format {
		return nil, fmt.Errorf("%w %d", ErrNewer, version.Format)
	}
	r := &Record{Entries: map[object.Key]*Entry{}}
	if json.Unmarshal([]byte(head), r) != nil || !r.Phase.Known() || r.Name == "" || r.Attempt == "" {
		return nil, errors.New("its head lacks a name, an attempt or a known phase")
	}
	return r, nil
}

// DecodeEntries completes a record that DecodeHead has returned.
func DecodeEntries(r *Record, compressed []byte) error {
	inflated, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return fmt.Errorf("its object list cannot be read: %w", err)
	}
	for lines := json.NewDecoder(io.LimitReader(inflated, maxEntryBytes)); ; {
		entry := &Entry{}
		if err := lines.Decode(entry); errors.Is(err, io.EOF) {
			r.migrate()
			return nil
		} else if err != nil {
			return fmt.Errorf("its object list cannot be read: %w", err)
		}
		r.Entries[entry.Key] = entry
	}
}

// migrate brings a record that has just been read up to Format.
func (r *Record) migrate() {
	if r.Format == Format {
		return
	}
	r.Format = Format
	// Format 1 kept these as standing rights. The command now stops again, and names what they are needed for.
	r.Selection.Allow = slices.DeleteFunc(r.Selection.Allow, plan.Destroys)
	if r.Listed || (!r.Mirrored && !r.Phase.Reached(plan.Paused)) {
		return
	}
	// Its first records do not say which Clusters need a shared object, so all do.
	r.Listed = true
	clusters := slices.DeleteFunc(object.SortedKeys(r.Entries), func(key object.Key) bool { return !key.Is(object.Cluster) })
	for _, entry := range r.Entries {
		for _, cluster := range clusters {
			if !entry.IsMember() {
				entry.Need(cluster)
			}
		}
	}
}
