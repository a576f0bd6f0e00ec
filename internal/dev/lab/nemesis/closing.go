package nemesis

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// waysOn returns the commands that a run has printed for this fleet, but for those that only look or have a blank to fill in.
// pivot status also finds the holds of other tests' moves.
func (n *Nemesis) waysOn(result lab.Result) []string {
	own := append(result.Commands("--name "+n.c.Namespace), result.Commands("--name restore."+n.c.Namespace)...)
	return slices.DeleteFunc(own, func(line string) bool {
		return strings.HasPrefix(line, "pivot status") || strings.Contains(line, "BACKUP_FILE")
	})
}

// closeAll acts as a person who runs what pivot prints, picking any way that it offers, until no move out of a side is open.
func (n *Nemesis) closeAll(source, target lab.Space) {
	const maxCommands = 14
	var offered []string
	tried := map[string]int{}
	for range maxCommands {
		if len(offered) == 0 {
			status := n.c.Pivot("status", "--kubeconfig", n.kubeconfig(source.Side), "--to-kubeconfig", n.kubeconfig(target.Side)).Expect(0)
			offered = n.waysOn(status)
			if len(offered) == 0 {
				return
			}
		}
		n.dice.Shuffle(len(offered), func(i, j int) { offered[i], offered[j] = offered[j], offered[i] })
		line := slices.MinFunc(offered, func(a, b string) int { return tried[a] - tried[b] })
		tried[line]++
		n.note("%s", n.describe(line))
		n.observer.begin(printed(line))
		result := n.c.Shell(line + " --wait 5s")
		n.ended(result)
		if result.Code == 4 {
			n.fail("a printed command does not run as printed")
		}
		if n.removeNamesakes(result, target) {
			offered = []string{line}
			continue
		}
		offered = slices.DeleteFunc(n.waysOn(result), func(line string) bool { return result.Code == 0 || tried[line] > 1 })
	}
	n.fail("what pivot prints does not close every move")
}

var namesakeOnTarget = regexp.MustCompile(`(Cluster|BareMetalHost) \S+/(\S+): it appeared on the target during the move`)

// removeNamesakes takes the one way on that is no command, and reports whether the result has asked for it.
func (n *Nemesis) removeNamesakes(result lab.Result, target lab.Space) bool {
	if !strings.Contains(result.Stderr, "remove it from the target") {
		return false
	}
	for _, match := range namesakeOnTarget.FindAllStringSubmatch(result.Stderr, -1) {
		n.note("remove the namesake of %s on the %s", match[2], target.Side.Name)
		target.RemoveAlone(match[1], match[2])
	}
	return true
}
