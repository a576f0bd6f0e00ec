package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/guard"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/replicate"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
	"github.com/capi-pivot/capi-pivot/internal/write/deletion"
)

// maxRounds ends a release whose originals keep changing. Each round that meets no change deletes all that it can.
const maxRounds = 20

// originals deletes a committed move's originals.
type originals struct {
	attempt   *attempt.Attempt
	source    *kube.Cluster
	snapshots *snapshot.Cache
	reader    *snapshot.Reader
	verifier  *replicate.Verifier
	copier    *replicate.Copier
	deleter   *deletion.Deleter
	guard     *guard.Guard
	journal   *journal.Journal
	adviser   *advice.Adviser
	out       *report.Observer
	wait      time.Duration

	late *deletion.LateDependents
	held *heldBack
}

// deleteAll deletes in rounds, each from a snapshot that has just been compared: first the Clusters with their
// members, then whatever no Cluster on the source needs any more. s may be nil. It returns the last snapshot.
func (o *originals) deleteAll(ctx context.Context, s *snapshot.Snapshot) (_ *snapshot.Snapshot, err error) {
	o.held, o.late = newHeldBack(), deletion.NewLateDependents(o.source, o.attempt, o.out.Warn)
	o.snapshots.Remembered = o.late.AddTo
	defer func() {
		o.late.Stop()
		o.snapshots.Remembered = nil
	}()
	var lastChange error
	for range maxRounds {
		if s == nil {
			if s, err = o.compare(ctx); err != nil {
				return nil, err
			}
		}
		o.late.Watch(ctx, s)
		candidates, err := o.nextCandidates(ctx, s)
		if err != nil {
			return nil, err
		}
		if len(candidates) > 0 {
			lastChange = cmp.Or(o.delete(ctx, s, candidates), lastChange)
		} else if missed, err := o.late.CatchUp(ctx, o.wait); !missed || err != nil {
			return s, cmp.Or(err, o.failure(s))
		}
		s = nil
	}
	return nil, fault.Temporary("objects keep changing while the originals are deleted (%v); stop whatever writes to them, or give --ignore-field", lastChange)
}

// delete holds back each Cluster that fails, unless the reason is a change, which another round handles. It returns one such change.
func (o *originals) delete(ctx context.Context, s *snapshot.Snapshot, candidates []deletion.Candidate) (changed error) {
	confirmCopies := o.confirmCopies(s, candidates)
	options := deletion.Options{
		Abandons: func(dependent *object.Object) bool { return s.Scope.Abandon.Has(dependent.Kind.GroupKind()) },
		Confirm: func(ctx context.Context) (map[object.Key]error, error) {
			if err := o.findProtected(ctx, s, candidates); err != nil {
				return nil, err
			}
			return confirmCopies(ctx)
		},
	}
	s.DropCopies()
	for cluster, err := range o.deleter.Delete(ctx, o.source, s.Survey, candidates, options) {
		if errors.Is(err, deletion.ErrChanged) {
			changed = err
		} else {
			o.held.stuck[cluster] = err
		}
	}
	return changed
}

// nextCandidates returns the members that are left, or else the shared objects that nothing on the source needs.
func (o *originals) nextCandidates(ctx context.Context, s *snapshot.Snapshot) ([]deletion.Candidate, error) {
	stuck, taken := o.held.stuck, o.attempt.Record.Taken
	if stuck[object.Key{}] != nil {
		return nil, nil // Any Cluster may need what is stuck.
	}
	var members []deletion.Candidate
	common, givenUp := sets.New[object.Key](), o.givenUpWithHosts(s)
	for _, item := range s.Items() {
		switch paired := s.Transfer.Items[item.Key()]; {
		case stuck[cmp.Or(item.Cluster, item.Key())] != nil:
		case snapshot.IsRemembered(item.Object):
			o.late.Verified(item.Meta.UID)
		case item.IsMember():
			members = append(members, o.candidate(s, item, item.Cluster))
		case item.Fate != object.Moved && (!item.MayLeave || taken || o.held.protected.Has(item.Key())):
		case o.guard.PresenceOf(paired.Copy).IsLost() && !givenUp.Has(item.Key()):
			o.out.Warn(fmt.Sprintf("%s stays on the source, because its copy %s", item.Key(), o.guard.PresenceOf(paired.Copy)))
		case len(s.Transfer.StatusOnlyOnSource(paired)) > 0:
			o.out.Warn(fmt.Sprintf("%s stays on the source, because in the target's own %s", item.Key(), object.Summarize(s.Transfer.StatusOnlyOnSource(paired))))
		case len(paired.Differences) == 0 || taken || (paired.Kept && paired.Exclusive):
			common.Insert(item.Key())
		}
	}
	if len(members) > 0 || len(common) == 0 {
		return members, nil
	}
	// This is decided only now, with our Clusters gone, so that of two moves at least one sees itself as the last.
	var unneeded sets.Set[object.Key]
	err := s.Survey.Until(ctx, func() (unseen selection.Unseen) {
		unneeded, unseen = selection.Unneeded(s.Survey.Inventory, s.Scope, common)
		return unseen
	})
	var leaving []deletion.Candidate
	for _, item := range s.Items() {
		if unneeded.Has(item.Key()) {
			leaving = append(leaving, o.candidate(s, item, object.Key{}))
		} else if common.Has(item.Key()) && item.Fate == object.Moved && len(stuck) == 0 {
			o.out.Warn(item.Key().String() + " was copied, and also stays on the source, where something needs it")
		}
	}
	return leaving, err
}

func (o *originals) candidate(s *snapshot.Snapshot, item *selection.Item, cluster object.Key) deletion.Candidate {
	o.late.Verified(item.Meta.UID)
	candidate := deletion.NewCandidate(item.Object, cluster, o.attempt.Mover(), o.attempt.Selection.Profiles)
	paired := s.Transfer.Items[item.Key()]
	candidate.WithStatus = paired.Status == transfer.KeepStatus || (paired.Status == transfer.CarryStatus && item.IsMember() && !s.Transfer.HasRestlessFields(paired))
	return candidate
}
