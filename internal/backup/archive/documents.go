package archive

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

var (
	lineInError = regexp.MustCompile(`line \d+`)
	lineEnds    = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// collector gathers the objects of a backup's files. It decodes none until all are known to be within the limits.
type collector struct {
	budget
	pending []pendingObject
	objects map[object.Key]*object.Object
	files   map[object.Key]string
	// ofVelero says that the files are laid out as in Velero's archive.
	ofVelero bool
	// stored has the storage version of each kind whose CRD is among the objects.
	stored map[schema.GroupKind]string
}

type pendingObject struct {
	file     string
	document []byte
}

func newCollector() *collector {
	return &collector{objects: map[object.Key]*object.Object{}, files: map[object.Key]string{}}
}

// asUTF8 follows a byte-order mark, and leaves all else as it is.
func asUTF8(content io.Reader) io.Reader {
	return transform.NewReader(content, unicode.BOMOverride(transform.Nop))
}

// read returns a file's text, within the limits.
func (c *collector) read(file string, content io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(asUTF8(content), MostFileBytes+1))
	if err != nil {
		return nil, fault.Usage("%s cannot be read to its end: %w; use another copy of the backup", file, err)
	}
	return text, c.takeFile(file, len(text))
}

// manifest parses one, within the limits.
func (c *collector) manifest(file string, text []byte) (Manifest, error) {
	memory, _ := weigh(text, math.MaxInt)
	if err := c.takeMemory(file, memory); err != nil {
		return Manifest{}, err
	}
	return parseManifest(file, text)
}

// add takes a stream of YAML or JSON documents.
func (c *collector) add(file string, text []byte) error {
	if json.Valid(text) {
		return c.addDocument(file, file+": document 1", text)
	}
	// The YAML reader does not split lines at a bare CR. Without a final newline, it also drops a last line that exactly fills its buffer.
	documents := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(lineEnds.Replace(string(text)) + "\n")))
	for number := 1; ; number++ {
		what := fmt.Sprintf("%s: document %d", file, number)
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return unparsed(what, err)
		}
		if err := c.takeMemory(what, documentMemory); err != nil {
			return err
		}
		if !json.Valid(document) {
			if document, err = c.fromYAML(what, document); err != nil {
				return err
			}
		}
		if err := c.addDocument(file, what, document); err != nil {
			return err
		}
	}
}

// unparsed keeps only the line of a parser's error, which may quote a Secret.
func unparsed(what string, err error) error {
	place := strings.TrimSuffix(what+", "+lineInError.FindString(err.Error()), ", ")
	return fault.Usage("%s is cut short, nested too deeply, or neither YAML nor JSON; mend it, or take it out", place)
}

func (c *collector) fromYAML(what string, text []byte) ([]byte, error) {
	if err := checkValueCount(what, text); err != nil {
		return nil, err
	}
	var first, second yamlv3.Node
	documents := yamlv3.NewDecoder(bytes.NewReader(text))
	if err := documents.Decode(&first); errors.Is(err, io.EOF) {
		return []byte("null"), nil
	} else if err != nil {
		return nil, unparsed(what, err)
	}
	// Converting would pass over the rest in silence, such as JSON objects one after another.
	if !errors.Is(documents.Decode(&second), io.EOF) {
		return nil, fault.Usage("%s goes on after its end; put a line of --- between objects", what)
	}
	if err := c.takeAliases(what, &first); err != nil {
		return nil, err
	}
	converted, err := yaml.YAMLToJSONStrict(text)
	if err != nil {
		return nil, unparsed(what, err)
	}
	return converted, nil
}

func (c *collector) addDocument(file, what string, document []byte) error {
	if err := checkShape(what, document); err != nil {
		return err
	}
	// A List within Lists is copied at each level, and counts as often.
	for queue := []json.RawMessage{document}; len(queue) > 0; queue = queue[1:] {
		one := queue[0]
		queue[0] = nil
		if items, isList := itemsOf(one); isList {
			queue = append(queue, items...)
			if err := c.takeMemory(what, len(one)+len(items)*valueMemory); err != nil {
				return err
			}
		} else if trimmed := string(bytes.TrimSpace(one)); trimmed != "null" && trimmed != "{}" {
			if err := c.takeObject(what, one); err != nil {
				return err
			}
			c.pending = append(c.pending, pendingObject{file, one})
		}
	}
	return nil
}

func itemsOf(document []byte) (items []json.RawMessage, isList bool) {
	var head struct {
		Kind string `json:"kind"`
	}
	var list struct {
		Items []json.RawMessage `json:"items"`
	}
	isList = json.Unmarshal(document, &head) == nil && strings.HasSuffix(head.Kind, "List") && json.Unmarshal(document, &list) == nil
	return list.Items, isList && list.Items != nil
}

// filed is an object as one file has it.
type filed struct {
	*object.Object
	file string
}

func twice(earlier, later filed) error {
	return fault.Usage("%s is in %s and again in %s; remove one", earlier.Key(), earlier.file, later.file)
}

// finish decodes the objects.
func (c *collector) finish() error {
	copies := map[object.Key][]filed{}
	for at, one := range c.pending {
		c.pending[at].document = nil
		o, err := decode(one.file, one.document)
		if err != nil {
			return err
		}
		copies[o.Key()] = append(copies[o.Key()], filed{o, one.file})
		c.ofVelero = c.ofVelero || isPreferred(one.file)
	}
	c.stored = storedVersions(copies)
	for _, key := range object.SortedKeys(copies) {
		all := copies[key]
		if len(all) > 1 && !c.ofVelero {
			return twice(all[0], all[1])
		}
		picked, err := pickCopy(all, c.stored[key.GroupKind()])
		if err != nil {
			return err
		}
		c.objects[key], c.files[key] = picked.Object, picked.file
	}
	return c.linkOwners()
}
