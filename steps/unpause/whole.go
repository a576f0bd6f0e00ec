package unpause

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/guard"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// inspector finds out which Clusters may be woken.
type inspector struct {
	attempt *attempt.Attempt
	reader  *snapshot.Reader
	guard   *guard.Guard
	// nodes is nil but in a restore.
	nodes *nodeCheck
}

// inspection is what a fresh reading of both sides says about waking the copies.
type inspection struct {
	copies map[object.Key]*object.Object
	// unreleased are the Clusters and hosts whose originals release has yet to delete.
	unreleased []object.Key
	objections []plan.Objection
	// outdated has the findings of each Cluster whose Nodes are not those of its backup.
	outdated map[object.Key][]fault.Problem
	// blocked are the Clusters that stay paused, for any of these.
	blocked sets.Set[object.Key]
}

func (i inspector) inspect(ctx context.Context) (*inspection, error) {
	entries := i.attempt.Record.Entries
	exclusive, wanted := []object.Key{}, i.attempt.EssentialKeys(func(object.Key) bool { return true })
	for key, entry := range entries {
		if i.attempt.IsExclusive(key) {
			exclusive = append(exclusive, key)
		}
		// A mirror from before the copies were listed does not know which are held.
		if entry.Held || entry.CopyUID == "" {
			wanted.Insert(key)
		}
		wanted.Insert(entry.Lacks...)
	}
	slices.SortFunc(exclusive, object.Key.Compare)
	sides, err := i.reader.Sides(ctx, i.attempt.Relocation(), exclusive, wanted.UnsortedList())
	if err != nil {
		return nil, err
	}
	strays, err := i.reader.Strays(ctx, i.attempt, sides.Copies)
	if err != nil {
		return nil, err
	}
	found, namesakes := &inspection{copies: sides.Copies, blocked: sets.New[object.Key]()}, map[object.Key][]object.Key{}
	clusters := i.guard.Clusters(snapshot.Sides{Copies: sides.Copies})
	for _, key := range exclusive {
		switch entry, original := entries[key], sides.Originals[key]; {
		case original == nil || entry.Fate != object.Moved:
		case original.Meta.UID == entry.UID:
			found.unreleased = append(found.unreleased, key)
			found.blocked.Insert(cmp.Or(entry.Cluster, key))
		case entry.Cluster.IsZero(): // A host that no Cluster consumes stands for itself.
			namesakes[key], clusters = []object.Key{key}, append(clusters, plan.Cluster{Key: key})
		default:
			namesakes[entry.Cluster] = append(namesakes[entry.Cluster], key)
		}
	}
	clusters = slices.DeleteFunc(clusters, func(cluster plan.Cluster) bool { return found.blocked.Has(cluster.Key) })
	for at, cluster := range clusters {
		clusters[at].Namesakes, clusters[at].Strays = namesakes[cluster.Key], strays[cluster.Key]
		// One that is awake already replaces its Machines as it pleases.
		if current := sides.Copies[cluster.Key]; current != nil && (!i.attempt.Mover().Holds(current) || !current.Paused()) {
			clusters[at].Essentials = slices.DeleteFunc(cluster.Essentials, func(pair plan.Pair) bool { return !entries[pair.Key].IsLasting() })
			continue
		}
		for _, key := range entries[cluster.Key].Lacks {
			if i.guard.PresenceOf(sides.Copies[key]).IsLost() {
				clusters[at].Essentials = append(clusters[at].Essentials, plan.Pair{Key: key, Copy: plan.NotInBackup})
			}
		}
	}
	found.objections = i.guard.Objections(plan.WakeTarget, clusters)
	for _, objection := range found.objections {
		found.blocked.Insert(objection.Cluster)
	}
	if i.nodes == nil {
		return found, nil
	}
	var sleeping []object.Key
	for _, entry := range i.attempt.Clusters() {
		current := sides.Copies[entry.Key]
		if current != nil && i.attempt.Mover().Holds(current) && current.Paused() && !found.blocked.Has(entry.Key) {
			sleeping = append(sleeping, entry.Key)
		}
	}
	found.outdated, err = i.nodes.outdated(ctx, sleeping)
	found.blocked.Insert(object.SortedKeys(found.outdated)...)
	return found, err
}

// replaced returns the essential objects that someone has put back on the target since their copies were compared.
func (found *inspection) replaced(a *attempt.Attempt, woken []*record.Entry) []object.Key {
	sleeping := sets.New[object.Key]()
	for _, entry := range woken {
		if a.Mover().Holds(found.copies[entry.Key]) {
			sleeping.Insert(entry.Key)
		}
	}
	return slices.DeleteFunc(object.SortedKeys(a.EssentialKeys(sleeping.Has)), func(key object.Key) bool {
		return !a.IsReplaced(a.Entry(key), found.copies[key])
	})
}

// outdatedProblems returns the findings of all outdated Clusters.
func (found *inspection) outdatedProblems() (problems []fault.Problem) {
	for _, cluster := range object.SortedKeys(found.outdated) {
		problems = append(problems, found.outdated[cluster]...)
	}
	return problems
}

// holdBack is the error of a command that has left outdated Clusters paused.
func (found *inspection) holdBack(a *attempt.Attempt, adviser *advice.Adviser) error {
	command := func(risk string) string { return "`" + adviser.Command("unpause", "--allow", risk) + "`" }
	ways := "undo this restore with `" + adviser.Command("rollback") + "`, and restore a newer backup"
	if a.Committed() {
		ways = "close the restore with " + command(plan.StayPaused) + ", and mend it by hand; the other Clusters are awake"
	}
	cause := fault.WithProblems(fault.CodeFailed, "the backup may be out of date, so "+selection.List(object.SortedKeys(found.outdated))+" stays paused", found.outdatedProblems())
	return fmt.Errorf("%w\n%s\n  - %s\n  - wake it as it is with %s, which may replace machines and leave others without an owner", cause, advice.WaysOn, ways, command(config.AllowOutdatedBackup))
}

// sortOut returns the copies to wake, those to keep paused, and the Clusters among the former.
// What Clusters share is woken only when the move closes, but for classes, which they cannot do without.
func (found *inspection) sortOut(a *attempt.Attempt, closes bool) (free, kept []snapshot.Found, woken []*record.Entry) {
	for _, entry := range a.Entries(func(entry *record.Entry) bool { return found.copies[entry.Key] != nil }) {
		one := snapshot.Found{Object: found.copies[entry.Key], Entry: entry}
		isBlocked := found.blocked.Has(cmp.Or(entry.Cluster, entry.Key)) && (entry.Fate == object.Moved || !closes)
		switch {
		case isBlocked || a.Mover().Marked(one.Object):
			kept = append(kept, one)
		case closes || !entry.Cluster.IsZero() || entry.Is(object.ClusterClass):
			free = append(free, one)
			if entry.Is(object.Cluster) {
				woken = append(woken, entry)
			}
		}
	}
	return free, kept, woken
}
