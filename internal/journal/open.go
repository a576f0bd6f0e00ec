package journal

import (
	"cmp"
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// Open finds the move's record where its mode keeps it, and reads it for the first time.
// withTarget says whether a move reads its mirror too.
func (l *Loader) Open(ctx context.Context, withTarget bool) error {
	switch l.Request.Mode {
	case request.Restore:
		return l.openRestore(ctx)
	case request.SourceLost:
		return l.openMirror(ctx)
	}
	if l.Request.IsRollbackByHand() && l.Request.Options.Name == "" {
		if err := l.preferOpenBackup(ctx); err != nil {
			return err
		}
	}
	l.seeksHolds = true
	if err := l.openOnSource(ctx, withTarget && !l.Request.IsOfBackup()); err != nil {
		return err
	}
	if err := l.joinSelection(); err != nil {
		return err
	}
	return l.requireWavesSelection(ctx)
}

// OpenBatch loads one batch of the wave that another Loader has opened. The Endpoints must have that wave's connections.
func (l *Loader) OpenBatch(ctx context.Context, wave *Loader, batch *record.Batch) error {
	l.seeksHolds = batch.Resumed
	if l.Endpoints.Target != nil {
		l.placeMirror()
	} else if wave.Attempt.Selection.ToCluster == "" {
		l.targetErr = wave.targetErr
	}
	if err := l.openOnSource(ctx, l.Request.Mode != request.TargetLost && l.targetErr == nil); err != nil {
		return err
	}
	if err := l.Request.FitBatch(wave.Request, batch, l.Attempt.Record); err != nil {
		return err
	}
	return l.reselect()
}

// Narrow makes a batch that has not begun move only these Clusters.
func (l *Loader) Narrow(clusters []string) error {
	if err := l.Request.Narrow(clusters); err != nil {
		return err
	}
	return l.reselect()
}

func (l *Loader) reselect() error {
	l.Attempt.Generation++
	if err := l.joinSelection(); err != nil {
		return err
	}
	return l.checkTarget()
}

// openOnSource loads the move's state from the source, and from the target too if one is named and can be reached.
func (l *Loader) openOnSource(ctx context.Context, withTarget bool) error {
	a, c, sides := l.Attempt, l.Request.Options, l.Endpoints
	l.Stores.Record, a.Selection = store.OnSource(sides.Source, c.RecordNamespace, a.Move), l.Request.Asked()
	if withTarget && sides.Target == nil && c.HasTarget() && c.ToCluster == "" {
		l.targetErr = l.dialTarget(ctx)
	}
	// Later steps ask for these one after the other.
	sides.Source.LookUpNamespaces(ctx, c.RecordNamespace, a.Selection.Namespace)
	if sides.Target != nil {
		sides.Target.LookUpNamespaces(ctx, c.RecordNamespace, cmp.Or(a.Selection.ToNamespace, a.Selection.Namespace))
	}
	if err := l.load(ctx); err != nil {
		return err
	}
	if a.IsOpen() || (a.Record != nil && c.Name != "" && !c.HasTarget()) {
		a.Selection.ToCluster = a.Record.Selection.ToCluster
	}
	if withTarget && sides.Target == nil && l.targetErr == nil && a.Selection.ToCluster != "" {
		l.targetErr = l.dialTarget(ctx)
		if l.targetErr == nil {
			if err := l.load(ctx); err != nil {
				return err
			}
		}
	}
	l.targetErr = cmp.Or(l.checkTarget(), l.targetErr)
	return context.Cause(ctx)
}

// preferOpenBackup points a rollback at a killed backup of its selection, whose pauses keep any move out.
func (l *Loader) preferOpenBackup(ctx context.Context) error {
	backup, err := store.OnSource(l.Endpoints.Source, l.Request.Options.RecordNamespace, l.Request.Name+config.BackupSuffix).Load(ctx)
	if backup.IsOpen() {
		l.Request.Name, l.Attempt.Move = backup.Name, backup.Name
	}
	return fault.RefuseDenial(err)
}

// requireWavesSelection keeps the name of a wave or a batch from coming to mean a whole namespace, as one does with no record behind it.
func (l *Loader) requireWavesSelection(ctx context.Context) error {
	a, c := l.Attempt, l.Request.Options
	if c.Name == "" || a.IsOpen() || l.Request.Undoing || c.Narrows() || c.All {
		return nil
	}
	if a.Record == nil && request.IsBatch(a.Move) {
		return fault.Usage("--name: batch %s has not begun, so its name does not say what to move; run its wave again, or name its Clusters with --cluster", a.Move)
	}
	stored, err := store.WaveOn(l.Endpoints.Source, c.RecordNamespace, a.Move).Load(ctx)
	if stored == nil {
		return err
	}
	was, is := stored.Selection, a.Selection
	if !was.SameMove(is) || !slices.Equal(was.Exclude, is.Exclude) || !slices.Equal(was.ClassMap, is.ClassMap) {
		return fault.Usage("--name: %s is a wave, whose name does not say what to move; repeat its options, or give --all for the whole namespace", a.Move)
	}
	return nil
}

// openRestore finds a restore's record on the target.
func (l *Loader) openRestore(ctx context.Context) error {
	if err := l.ConnectTarget(ctx); err != nil {
		return err
	}
	hasBackup := l.Request.Options.ReadsBackup()
	l.Stores.Record = store.OnSource(l.Endpoints.Target, l.Request.Options.RecordNamespace, l.Attempt.Move)
	l.seeksHolds = hasBackup || l.Request.Undoing
	if _, err := l.Reload(ctx); err != nil {
		return err
	}
	if hasBackup && l.Attempt.IsOpen() && l.Attempt.Record.Source.ID != l.Source.Side().ID {
		return fault.Refuse(fault.Problem{
			Rule: "other-backup", Object: "move " + l.Attempt.Move, Cause: "it was opened with another backup, " + l.Attempt.Record.Source.Server,
			Remedy: "finish it with that one, or undo it with `" + l.Adviser.Command("rollback") + "`",
		})
	}
	return nil
}

// openMirror takes the mirror on the target for the record, once the source has been shown to be lost.
func (l *Loader) openMirror(ctx context.Context) error {
	if l.Request.Options.ToCluster != "" {
		return fault.Usage("--to-cluster reads its kubeconfig from the source, which is lost; use --to-kubeconfig")
	}
	if err := l.ConnectTarget(ctx); err != nil {
		return err
	}
	mirror, err := l.findMirror(ctx)
	if err != nil {
		return err
	}
	if err := l.Endpoints.RequireSourceLost(ctx, mirror.Source); err != nil {
		return err
	}
	l.Stores.Record = store.OnTarget(l.Endpoints.Target, l.Request.Options.RecordNamespace, l.Attempt.Move, mirror.Source.ID)
	_, err = l.Reload(ctx)
	return err
}

func (l *Loader) findMirror(ctx context.Context) (*record.Record, error) {
	records, err := store.List(ctx, l.Endpoints.Target, l.Request.Options.RecordNamespace)
	if err != nil {
		return nil, err
	}
	var mirrors []*record.Record
	for _, listed := range records {
		if listed.Err != nil {
			l.Warn(listed.Err.Error())
		} else if listed.Mirror && listed.Name == l.Attempt.Move {
			mirrors = append(mirrors, listed.Record)
		}
	}
	if len(mirrors) > 1 {
		mirrors = slices.DeleteFunc(mirrors, func(mirror *record.Record) bool { return mirror.Source.Server != l.Endpoints.SourceAddress() })
	}
	if len(mirrors) != 1 {
		return nil, fault.Refuse(fault.Problem{
			Rule: "no-mirror", Object: "move " + l.Attempt.Move, Cause: "the target has no record of such a move from this source",
			Remedy: "run `" + l.Adviser.StatusOnTarget() + "` to see those it has, and give one's --name",
		})
	}
	return mirrors[0], nil
}
