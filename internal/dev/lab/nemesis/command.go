package nemesis

import (
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// command is one run of pivot, and what sets it apart for the observer.
type command struct {
	args []string
	// lost is the side that does not answer while it runs, and unseen one that it has no reason to read.
	lost, unseen *lab.Side
	// restores is the archive that it reads.
	restores *archive
}

// printed returns the command of a line that pivot has printed.
func printed(line string) command { return command{args: strings.Fields(line)[1:]} }

func (c command) sees(side *lab.Side) bool { return side != c.lost && side != c.unseen }

// givesUp reports whether its --allow last-copy covers an object, as the bare risk or by the object's unit.
func (c command) givesUp(key string) bool {
	return slices.ContainsFunc(c.args, func(arg string) bool {
		subject, isNamed := strings.CutPrefix(arg, "last-copy=")
		path := strings.Split(subject, "/")
		return arg == "last-copy" || (isNamed && isOfUnit(key, path[0]+"/"+path[len(path)-1]))
	})
}
