package release

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// heldBack is the Clusters that cannot go on in this run.
type heldBack struct {
	// stuck has the reason for each. The zero key stands for what belongs to no Cluster.
	stuck      map[object.Key]error
	objections []plan.Objection
	// protected are the shared objects that the source will not let go. They hold nothing back.
	protected sets.Set[object.Key]
}

func newHeldBack() *heldBack {
	return &heldBack{stuck: map[object.Key]error{}, protected: sets.New[object.Key]()}
}

func (h *heldBack) isNew(finding snapshot.Finding) bool { return h.stuck[finding.Cluster] == nil }

// add holds back each objection's Cluster, and the one with whose members its object would be deleted.
func (h *heldBack) add(s *snapshot.Snapshot, objections []plan.Objection) {
	known := sets.KeySet(h.stuck)
	for _, objection := range objections {
		clusters := sets.New(objection.Cluster)
		if item := s.Plan.Items[objection.Object]; item != nil && item.IsMember() {
			clusters.Insert(item.Cluster)
		}
		for cluster := range clusters {
			h.hold(cluster, advice.ErrHalted)
		}
		if !known.IsSuperset(clusters) {
			h.objections = append(h.objections, objection)
		}
	}
}

// hold holds a Cluster back, unless it has a reason already.
func (h *heldBack) hold(cluster object.Key, why error) {
	h.stuck[cluster] = cmp.Or(h.stuck[cluster], why)
}

// explain is hold for a reason that is also worth naming beside a guard's objections.
func (h *heldBack) explain(cluster object.Key, why error) {
	if errors.Is(h.stuck[cluster], advice.ErrHalted) {
		delete(h.stuck, cluster)
	}
	h.hold(cluster, why)
}

// problems words the reasons that are not a guard's, and returns the exit code that they amount to.
func (h *heldBack) problems() (problems []fault.Problem, code int) {
	code = fault.CodeTemporary
	for _, cluster := range object.SortedKeys(h.stuck) {
		why := h.stuck[cluster]
		if errors.Is(why, advice.ErrHalted) {
			continue
		}
		problem := fault.Problem{Rule: "stuck", Cause: why.Error()}
		if !cluster.IsZero() {
			problem.Object = cluster.String()
		}
		problems = append(problems, problem)
		if fault.Code(why) != fault.CodeTemporary {
			code = fault.CodeFailed
		}
	}
	return problems, code
}

// failure returns the error for what is held back, or nil if nothing is.
func (o *originals) failure(s *snapshot.Snapshot) error {
	problems, code := o.held.problems()
	if len(o.held.objections) > 0 || len(problems) == 0 {
		return o.guard.Halt(o.held.objections, problems...)
	}
	headline := "the move is committed, but some originals are still on the source, paused"
	if !o.attempt.Record.Taken {
		headline += " like their copies"
	}
	left := clustersLeft(s)
	if slices.ContainsFunc(o.attempt.Clusters(), func(cluster *record.Entry) bool { return !left.Has(cluster.Key) }) {
		headline += fmt.Sprintf("; `%s` wakes the other Clusters", o.adviser.Command("unpause"))
	}
	return fault.WithProblems(code, headline, problems)
}

// holdBackLaterChanges stands in for the comparison once the copies are live, and may have changed:
// an original may go if it equals its copy, or is as it was when it last did.
func (o *originals) holdBackLaterChanges(s *snapshot.Snapshot) {
	changed := map[object.Key][]object.Key{}
	for _, item := range s.Items() {
		entry, paired := o.attempt.Entry(item.Key()), s.Transfer.Items[item.Key()]
		unchanged := entry.Verified == item.Meta.ResourceVersion || pausing.IsMarkedForDeletion(item.Object, o.attempt.Mover())
		isEqual := paired.Copy != nil && len(paired.Differences) == 0
		// Where a stranger has replaced the copy, the original may be the last. An equal host still lacks its status.
		isLast := paired.Ownership == transfer.Foreign || (paired.Exclusive && o.attempt.IsReplaced(entry, paired.Copy))
		if item.Fate == object.Moved && (isLast || (!unchanged && !isEqual)) {
			changed[item.Cluster] = append(changed[item.Cluster], item.Key())
		}
	}
	for cluster, keys := range changed {
		others := ""
		if len(keys) > 1 {
			others = " (as with " + selection.List(keys[1:]) + ")"
		}
		o.held.hold(cluster, fault.Fail("%s was written after the target took over, or its copy was%s; carry over by hand what the copy lacks, and then run `%s`",
			keys[0], others, o.adviser.MoveAccepting(plan.LiveCopy)))
	}
}
