package release

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/snapshot"
)

// compare reads both sides, brings over what has changed, and holds back each Cluster whose copies still cannot stand in.
func (o *originals) compare(ctx context.Context) (*snapshot.Snapshot, error) {
	const maxCatchUps = 3
	s, findings, err := o.verifier.Compare(ctx)
	var copyErr error
	for tries := 0; err == nil && tries < maxCatchUps && slices.ContainsFunc(findings, o.held.isNew); tries++ {
		copyErr = o.copier.CatchUp(ctx)
		if fault.Code(copyErr) == fault.CodeTemporary && !errors.Is(copyErr, kube.ErrGone) {
			return nil, copyErr
		} else if copyErr != nil {
			o.out.Warn(copyErr.Error())
		}
		s, findings, err = o.verifier.Compare(ctx)
	}
	if err != nil {
		return nil, err
	}
	o.askGuards(s, findings)
	for i, problem := range o.verifier.Explain(ctx, s, findings) {
		if o.held.isNew(findings[i]) {
			o.held.stuck[findings[i].Cluster] = fault.Fail("there is no equal copy of %s", problem)
			o.held.copyErr = cmp.Or(o.held.copyErr, copyErr)
		}
	}
	if o.attempt.Record.Taken && !o.attempt.Selection.Allows(protocol.LiveCopy) {
		o.holdBackLaterChanges(s)
	}
	o.warnOfNewcomers(s)
	// A late dependent's copy must be in the record before its original is gone.
	return s, o.journal.Save(ctx)
}

// askGuards holds each Cluster back for the first guard that objects, so a cause comes before its effects.
func (o *originals) askGuards(s *snapshot.Snapshot, findings snapshot.Findings) {
	o.held.add(o.guard.Objections(protocol.WriteCopies, s.Live))
	o.held.add(o.guard.Objections(protocol.CreateCopies, s.Namesakes()))
	lastCopies := o.guard.Objections(protocol.DeleteOriginals, withOriginals(s, o.guard.Clusters(s.Sides())))
	// An original that could be copied again is never given up. Where its finding holds the Cluster back, no risk would help.
	memberOf := map[object.Key]object.Key{}
	for _, finding := range findings {
		memberOf[finding.Key] = finding.Cluster
	}
	o.held.add(slices.DeleteFunc(lastCopies, func(objection protocol.Objection) bool {
		cluster, differs := memberOf[objection.Object]
		return differs && (cluster == objection.Cluster || cluster.IsZero())
	}))
}

func (o *originals) warnOfNewcomers(s *snapshot.Snapshot) {
	for _, problem := range s.Plan.Problems {
		o.out.Warn(problem.Object + " appeared after the commit and cannot come along; it stays on the source")
	}
	for key, entry := range o.attempt.Record.Entries {
		if newcomer := s.Survey.Objects[key]; newcomer != nil && newcomer.Meta.UID != entry.UID && entry.Fate == object.Moved && !o.attempt.IsExclusive(key) {
			o.out.Warn(key.String() + " was made anew on the source; the target has the original, and the new one stays where it is")
		}
	}
}
