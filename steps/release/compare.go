package release

import (
	"context"
	"errors"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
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
	o.holdBack(ctx, s, findings, copyErr)
	if o.attempt.Record.Taken && !o.attempt.Selection.Allows(plan.LiveCopy) {
		o.holdBackLaterChanges(s)
	}
	o.warnOfNewcomers(s)
	// A late dependent's copy must be in the record before its original is gone.
	return s, o.journal.Save(ctx)
}

// holdBack holds each Cluster back for its first reason, so a cause comes before its effects.
func (o *originals) holdBack(ctx context.Context, s *snapshot.Snapshot, findings snapshot.Findings, copyErr error) {
	o.held.add(s, o.guard.Objections(plan.WriteCopies, s.Live))
	o.held.add(s, o.guard.Objections(plan.CreateCopies, s.Namesakes))
	// An original that could be copied again is never given up, so no risk is offered or accepted for it.
	unequal := map[object.Key]error{}
	for i, problem := range o.verifier.Explain(ctx, s, findings) {
		unequal[findings[i].Key] = whyUnequal(problem, copyErr)
	}
	clusters := append(withOriginals(s, o.guard.Clusters(s.Sides())), o.spareHosts(s)...)
	o.held.add(s, slices.DeleteFunc(o.guard.Objections(plan.DeleteOriginals, clusters), func(objection plan.Objection) bool {
		return unequal[objection.Object] != nil
	}))
	if len(findings) == 0 {
		return
	}
	if failed, is := errors.AsType[*transfer.CreateError](copyErr); is {
		for _, finding := range findings {
			if err := failed.ByObject[finding.Key]; err != nil && !s.Transfer.Items[finding.Key].IsNamesake() {
				o.held.explain(finding.Cluster, fault.Fail("%s could not be copied again: %v", finding.Key, err))
			}
		}
	}
	for _, finding := range findings {
		o.held.hold(finding.Cluster, unequal[finding.Key])
	}
	for _, objection := range plan.All.Check(plan.DeleteOriginals, nil, clusters...) {
		if why := unequal[objection.Object]; why != nil && o.held.stuck[object.Key{}] == nil { // It is another Cluster's member.
			o.held.hold(objection.Cluster, why)
		}
	}
}

// whyUnequal adds the failure to copy again, unless that is one object's own.
func whyUnequal(problem fault.Problem, copyErr error) error {
	if _, isOwn := errors.AsType[*transfer.CreateError](copyErr); copyErr == nil || isOwn {
		return fault.Fail("there is no equal copy of %s", problem)
	}
	return fault.Fail("there is no equal copy of %s; copying again has failed: %v", problem, copyErr)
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
