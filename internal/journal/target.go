package journal

import (
	"context"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// ConnectTarget reaches the target, reads the mirror, and makes sure that the open move began with that target.
func (l *Loader) ConnectTarget(ctx context.Context) error {
	if l.Endpoints.Target != nil {
		return nil
	}
	if err := l.targetErr; err != nil {
		l.targetErr = nil // A caller that asks again wants another try.
		return err
	}
	if err := l.dialTarget(ctx); err != nil || l.Stores.Record == nil {
		return err
	}
	_, err := l.Reload(ctx)
	return err
}

func (l *Loader) dialTarget(ctx context.Context) error {
	kubeconfig, err := l.Workload.TargetConfig(ctx)
	if err != nil {
		return err
	}
	if err := l.Endpoints.ConnectTarget(ctx, kubeconfig); err != nil {
		return err
	}
	if l.Request.Mode.HasSource() {
		l.placeMirror()
	}
	return nil
}

func (l *Loader) placeMirror() {
	l.Stores.Mirror = store.OnTarget(l.Endpoints.Target, l.Request.Options.RecordNamespace, l.Attempt.Move, l.Endpoints.Source.ID)
}

// noteTaken tells a standby of the Clusters that a move of its own name is taking elsewhere. That move keeps stage from running.
func (l *Loader) noteTaken(ctx context.Context) error {
	standby, move := l.reading.Mirror, l.Attempt.Record
	if !l.Request.Stages || l.reading.Relation != plan.Stranded || !standby.IsStanding() {
		return nil
	}
	for key, entry := range standby.Entries {
		if key.Is(object.Cluster) && move.Entries[key] != nil {
			entry.TakenBy = move.Name
		}
	}
	return l.Stores.Mirror.Save(ctx, standby)
}

// checkTarget disconnects from a target that is not the open move's.
func (l *Loader) checkTarget() error {
	current, target := l.Attempt.Record, l.Endpoints.Target
	clearsStranded := l.Request.IsRollbackByHand() && l.reading.Relation == plan.Stranded
	if target == nil || !current.IsOpen() || current.Backup || current.Target.ID == target.ID || clearsStranded {
		return nil
	}
	l.Endpoints.Target, l.Stores.Mirror = nil, nil
	return fault.Refuse(fault.Problem{
		Rule: "other-target", Object: "move " + current.Name,
		Cause:  fmt.Sprintf("it is open towards the cluster at %s, and the one at %s is another", current.Target.Server, target.Config.Host),
		Remedy: "name the first as the target, or undo the move first",
	})
}

// IsDoneHere reports whether a record, which may be nil, is that of a finished move to the target that is named, if one is.
func (l *Loader) IsDoneHere(ctx context.Context, receipt *record.Record) (bool, error) {
	if receipt == nil || receipt.Phase != plan.Done {
		return false, nil
	}
	// The kubeconfig of --to-cluster has left the source with its Cluster.
	isSameWorkload := l.Attempt.Selection.ToCluster != "" && l.Attempt.Selection.ToCluster == receipt.Selection.ToCluster
	if l.Endpoints.Target == nil && (!l.Request.Options.HasTarget() || l.Request.Mode == request.Backup || isSameWorkload) {
		return true, nil
	}
	if err := l.ConnectTarget(ctx); err != nil {
		return false, err
	}
	if !l.Endpoints.IsTarget(receipt.Target) {
		l.Warn(fmt.Sprintf("move %s went to the cluster at %s, which is not this target", receipt.Name, receipt.Target.Server))
		return false, nil
	}
	return true, nil
}

// Uncleared returns a problem if the target still has the copies of an attempt that the source has left behind, and otherwise none.
func (l *Loader) Uncleared() []fault.Problem {
	current := l.Attempt.Record
	if l.Endpoints.Target == nil || current == nil {
		return nil
	}
	isStranded := l.reading.Relation == plan.Stranded && !l.Attempt.Committed()
	if !isStranded && (!current.Uncleared || !l.Endpoints.IsTarget(current.Target)) {
		return nil
	}
	return []fault.Problem{{
		Rule: "uncleared", Object: "move " + current.Name, Cause: "an earlier attempt was given up without this target, and its copies are still there",
		Remedy: fmt.Sprintf("clear them with `%s` first", l.Adviser.CommandTo("rollback", current.Name, endpoint.SideOf(l.Endpoints.Target))),
	}}
}

// strandedMirror returns the mirror if it is of another attempt, whose copies a rollback has to clear first.
func (l *Loader) strandedMirror() *record.Record {
	if l.Endpoints.Target == nil || l.reading.Relation != plan.Stranded {
		return nil
	}
	if current := l.Attempt.Record; !plan.ClearsMirrorFirst(current.State, l.reading.Mirror.State, l.Endpoints.IsTarget(current.Target)) {
		return nil
	}
	return l.reading.Mirror
}
