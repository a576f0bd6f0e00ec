package nemesis

import (
	"regexp"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

var namedObject = regexp.MustCompile(`(\w+) [\w-]+/([\w-]+): `)

// consent has the objects that a stop has named. They go by UID, since a later namesake is not what the person saw.
type consent struct{ named sets.Set[types.UID] }

// noteStop remembers what a command has named in a stop that offers to give up last copies.
func (c consent) noteStop(result lab.Result, sides ...lab.Space) {
	if len(result.Commands("last-copy")) == 0 {
		return
	}
	for _, side := range sides {
		objects := survey(side)
		for _, match := range namedObject.FindAllStringSubmatch(result.Stderr, -1) {
			if o := objects[match[1]+"/"+match[2]]; o != nil {
				c.named.Insert(o.GetUID())
			}
		}
	}
}

func (c consent) covers(running command, o *lab.Object) bool {
	return running.givesUp(keyOf(o)) && c.named.Has(o.GetUID())
}
