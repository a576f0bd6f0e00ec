package approval

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

// largestFile has room for 200,000 objects.
const largestFile = 128 << 20

const saveAgain = "give a file that --dry-run --save-plan has written"

// Save writes the plan, and sets its Digest.
func (p *Plan) Save(path string) error {
	p.Format = Format
	encoded, err := json.MarshalIndent(p, "", "  ")
	if err == nil {
		err = os.WriteFile(path, []byte(document.PrintableJSON(encoded)+"\n"), 0o644)
	}
	if err != nil {
		return fault.Usage("--save-plan: %w; give a path in a folder that can be written to", err)
	}
	p.Digest = digestOf(encoded)
	return nil
}

// digestOf is of the file's own fields, so that a later pivot, which knows more of them, finds the same.
func digestOf(encoded []byte) string {
	var content any
	_ = json.Unmarshal(encoded, &content) // It has been checked.
	canonical, _ := json.Marshal(content)
	return digest(canonical)
}

// Load reads a saved plan.
func Load(path string) (*Plan, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Usage("--plan: %w; %s", err, saveAgain)
	}
	defer func() { _ = file.Close() }()
	return Read(path, file)
}

// Read is Load for a file that is kept elsewhere.
func Read(path string, file io.Reader) (*Plan, error) {
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), largestFile+1))
	if err != nil {
		return nil, fault.Usage("--plan: %w; %s", err, saveAgain)
	} else if len(content) > largestFile {
		return nil, fault.Usage("--plan: %s is larger than %d MiB; %s", path, largestFile>>20, saveAgain)
	}
	plan, err := decode(path, content)
	if err == nil && (plan.Format < 1 || plan.Source.ID == "" || plan.Target.ID == "" || plan.Objects == nil) {
		return nil, fault.Usage("--plan: %s lacks a format, a side or its objects; %s", path, saveAgain)
	}
	return plan, err
}

func decode(path string, content []byte) (*Plan, error) {
	// The format comes first, because nothing else can be trusted to keep its shape.
	var head struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(content, &head); err != nil {
		return nil, fault.Usage("--plan: %s is damaged, or is no plan: %w; %s", path, err, saveAgain)
	} else if head.Format > Format {
		return nil, fault.Usage("--plan: %s has format %d, and this pivot reads up to %d; use the pivot that saved it, or a newer one", path, head.Format, Format)
	}
	plan, decoder := &Plan{Digest: digestOf(content)}, json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields() // What is not understood could not bind.
	if err := decoder.Decode(plan); err != nil {
		return nil, fault.Usage("--plan: %s is no plan that this pivot knows: %w; %s", path, err, saveAgain)
	}
	plan.Selection.Allow = slices.DeleteFunc(plan.Selection.Allow, isOfGuards)
	return plan, nil
}
