package archive

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"

	yamlv3 "go.yaml.in/yaml/v3"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// The limits on what is read, which a writer keeps too.
const (
	MostFileBytes  = 32 << 20
	MostTotalBytes = 1 << 30
	// MostObjectBytes is more than an API server takes in one request.
	MostObjectBytes = 4 << 20
	MostDepth       = 100
	// MostMemory is what the decoded objects may take, by the estimate of weigh.
	MostMemory = 1 << 30

	// maxAliasMemory is what the aliases of all YAML files may add.
	maxAliasMemory = 16 << 20
	// maxYAMLValues bounds the values of one YAML document, whose parser takes some hundred bytes for each.
	maxYAMLValues = 1_500_000
)

// What a map, and any other value, takes once it is decoded.
const (
	mapMemory   = 350
	valueMemory = 40
	// documentMemory is charged for an empty document too, which takes no memory, but time.
	documentMemory = 4096
)

// budget counts what a backup has used of the limits.
type budget struct{ bytes, memory, aliasMemory int }

func (b *budget) takeFile(file string, size int) error {
	switch b.bytes += size; {
	case size > MostFileBytes:
		return fault.Usage("%s is over the limit of %d MiB for one file; split it, or take it out", file, MostFileBytes>>20)
	case b.bytes > MostTotalBytes:
		return fault.Usage("%s takes the backup over the limit of %d MiB; back up fewer Clusters at a time", file, MostTotalBytes>>20)
	}
	return nil
}

func (b *budget) takeMemory(what string, memory int) error {
	if b.memory += memory; b.memory > MostMemory {
		return fault.Usage("%s takes the backup over the limit of %d MiB in memory; take it out, or back up fewer Clusters at a time", what, MostMemory>>20)
	}
	return nil
}

// checkShape refuses JSON that is too deep or too dense to be looked into.
func checkShape(what string, document []byte) error {
	memory, depth := weigh(document, math.MaxInt)
	if depth > MostDepth {
		return fault.Usage("%s is nested deeper than the limit of %d; take it out", what, MostDepth)
	}
	return new(budget).takeMemory(what, memory)
}

func (b *budget) takeObject(what string, document []byte) error {
	if len(document) > MostObjectBytes {
		var compact bytes.Buffer
		if json.Compact(&compact, document) != nil || compact.Len() > MostObjectBytes {
			return fault.Usage("%s is over the limit of %d MiB for one object, which no API server takes; take it out", what, MostObjectBytes>>20)
		}
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(document, &fields) // What is no map is refused when it is decoded.
	total := len(document) + 2*mapMemory
	for name, value := range fields {
		decodedDepth := math.MaxInt
		if name == "metadata" {
			decodedDepth = 3 // The sets in managedFields stay text.
		}
		memory, _ := weigh(value, decodedDepth)
		total += 2*valueMemory + memory - len(value)
	}
	return b.takeMemory(what, total)
}

// weigh estimates the memory that JSON takes once it is decoded down to a depth, and returns how deep it goes.
func weigh(document []byte, decodedDepth int) (memory, deepest int) {
	memory = len(document)
	for at, depth, inText := 0, 0, false; at < len(document); at++ {
		cost := 0
		switch char := document[at]; {
		case inText && char == '\\':
			at++
		case char == '"':
			inText = !inText
		case inText:
		case char == '{':
			depth, cost = depth+1, mapMemory
		case char == '[':
			depth, cost = depth+1, valueMemory
		case char == '}' || char == ']':
			depth--
		case char == ',':
			cost = valueMemory
		}
		deepest = max(deepest, depth)
		if depth <= decodedDepth {
			memory += cost
		}
	}
	return memory, deepest
}

// checkValueCount comes before a YAML document is parsed. Every value but the first follows one of these signs.
func checkValueCount(what string, document []byte) error {
	signs := 0
	for _, sign := range []string{",", ":", "[", "{", "- ", "-\n", "-\t", "?"} {
		signs += bytes.Count(document, []byte(sign))
	}
	if signs > maxYAMLValues {
		return fault.Usage("%s is over the limit of %d values for one YAML document; split it, or save it as JSON", what, maxYAMLValues)
	}
	return nil
}

// takeAliases counts what a document's aliases stand for, before anything writes them out.
func (b *budget) takeAliases(what string, document *yamlv3.Node) error {
	var visit func(node *yamlv3.Node, isCopy bool)
	visit = func(node *yamlv3.Node, isCopy bool) {
		if isCopy {
			b.aliasMemory += valueMemory + len(node.Value)
		}
		if b.aliasMemory > maxAliasMemory {
			return
		}
		if node.Alias != nil {
			visit(node.Alias, true)
		}
		for _, child := range node.Content {
			visit(child, isCopy)
		}
	}
	if visit(document, false); b.aliasMemory > maxAliasMemory {
		return fault.Usage("%s has aliases that add more than the limit of %d MiB; write them out, or take it out", what, maxAliasMemory>>20)
	}
	return nil
}

// CheckLimits refuses a backup that could not be read again.
func (b *Backup) CheckLimits() error {
	var used budget
	manifest, err := json.Marshal(b.Manifest)
	if err != nil {
		return err
	}
	memory, _ := weigh(manifest, math.MaxInt)
	if used.takeFile("", len(manifestMark)+len(manifest)+1) != nil || used.takeMemory("", memory) != nil {
		return fault.Usage("the list of its %d objects is over the limit of %d MiB; back up fewer Clusters at a time", len(b.Entries), MostFileBytes>>20)
	}
	for _, entry := range b.Entries {
		content, err := b.Objects[entry.Key].MarshalJSON()
		if err != nil {
			return err
		}
		what := entry.String()
		if err := cmp.Or(checkShape(what, content), used.takeObject(what, content), used.takeFile(what, len(content))); err != nil {
			return fault.Usage("%w (--exclude %s/%s does that)", err, entry.Kind, entry.Path())
		}
	}
	return nil
}
