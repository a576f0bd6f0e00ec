package journal

import (
	"cmp"
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// Opener finds a move's record where its mode keeps it, and has the Loader read it for the first time.
type Opener struct {
	Request   *request.Request
	Attempt   *attempt.Attempt
	Stores    *Stores
	Endpoints *endpoint.Endpoints
	Source    source.Source
	Loader    *Loader
	Adviser   *advice.Adviser
	Warn      func(string)
}

// Open loads the move. withTarget says whether a move reads its mirror too.
func (o *Opener) Open(ctx context.Context, withTarget bool) error {
	switch o.Request.Mode {
	case request.Restore:
		return o.openRestore(ctx)
	case request.SourceLost:
		return o.openMirror(ctx)
	}
	if o.Request.IsRollbackByHand() && o.Request.Options.Name == "" {
		if err := o.preferOpenBackup(ctx); err != nil {
			return err
		}
	}
	o.Loader.seeksHolds = true
	if err := o.openOnSource(ctx, withTarget && !o.Request.IsOfBackup()); err != nil {
		return err
	}
	if err := o.Loader.joinSelection(); err != nil {
		return err
	}
	return o.requireWavesSelection(ctx)
}

// OpenBatch loads one batch of the wave that another Opener has opened. The Endpoints must have that wave's connections.
func (o *Opener) OpenBatch(ctx context.Context, wave *Opener, batch *record.Batch) error {
	o.Loader.seeksHolds = batch.Resumed
	if o.Endpoints.Target != nil {
		o.Loader.placeMirror()
	} else if wave.Attempt.Selection.ToCluster == "" {
		o.Loader.targetErr = wave.Loader.targetErr
	}
	if err := o.openOnSource(ctx, o.Request.Mode != request.TargetLost && o.Loader.targetErr == nil); err != nil {
		return err
	}
	if err := o.Request.FitBatch(wave.Request, batch, o.Attempt.Record); err != nil {
		return err
	}
	return o.reselect()
}

// Narrow makes a batch that has not begun move only these Clusters.
func (o *Opener) Narrow(clusters []string) error {
	if err := o.Request.Narrow(clusters); err != nil {
		return err
	}
	return o.reselect()
}

func (o *Opener) reselect() error {
	o.Attempt.Generation++
	if err := o.Loader.joinSelection(); err != nil {
		return err
	}
	return o.Loader.checkTarget()
}

// openOnSource loads the move's state from the source, and from the target too if one is named and can be reached.
func (o *Opener) openOnSource(ctx context.Context, withTarget bool) error {
	a, c, sides := o.Attempt, o.Request.Options, o.Endpoints
	o.Stores.Record, a.Selection = store.OnSource(sides.Source, c.RecordNamespace, a.Move), o.Request.Asked()
	if withTarget && sides.Target == nil && c.HasTarget() && c.ToCluster == "" {
		o.Loader.targetErr = o.Loader.dialTarget(ctx)
	}
	// Later steps ask for these one after the other.
	sides.Source.LookUpNamespaces(ctx, c.RecordNamespace, a.Selection.Namespace)
	if sides.Target != nil {
		sides.Target.LookUpNamespaces(ctx, c.RecordNamespace, cmp.Or(a.Selection.ToNamespace, a.Selection.Namespace))
	}
	if err := o.Loader.load(ctx); err != nil {
		return err
	}
	if a.IsOpen() || (a.Record != nil && c.Name != "" && !c.HasTarget()) {
		a.Selection.ToCluster = a.Record.Selection.ToCluster
	}
	if withTarget && sides.Target == nil && o.Loader.targetErr == nil && a.Selection.ToCluster != "" {
		o.Loader.targetErr = o.Loader.dialTarget(ctx)
		if o.Loader.targetErr == nil {
			if err := o.Loader.load(ctx); err != nil {
				return err
			}
		}
	}
	o.Loader.targetErr = cmp.Or(o.Loader.checkTarget(), o.Loader.targetErr)
	return context.Cause(ctx)
}

// preferOpenBackup points a rollback at a killed backup of its selection, whose pauses keep any move out.
func (o *Opener) preferOpenBackup(ctx context.Context) error {
	backup, err := store.OnSource(o.Endpoints.Source, o.Request.Options.RecordNamespace, o.Request.Name+config.BackupSuffix).Load(ctx)
	if backup.IsOpen() {
		o.Request.Name, o.Attempt.Move = backup.Name, backup.Name
	}
	return fault.RefuseDenial(err)
}

// requireWavesSelection keeps the name of a wave or a batch from coming to mean a whole namespace, as one does with no record behind it.
func (o *Opener) requireWavesSelection(ctx context.Context) error {
	a, c := o.Attempt, o.Request.Options
	if c.Name == "" || a.IsOpen() || o.Request.Undoing || c.Narrows() || c.All {
		return nil
	}
	if a.Record == nil && request.IsBatch(a.Move) {
		return fault.Usage("--name: batch %s has not begun, so its name does not say what to move; run its wave again, or name its Clusters with --cluster", a.Move)
	}
	stored, err := store.WaveOn(o.Endpoints.Source, c.RecordNamespace, a.Move).Load(ctx)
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
func (o *Opener) openRestore(ctx context.Context) error {
	if err := o.Loader.ConnectTarget(ctx); err != nil {
		return err
	}
	hasBackup := o.Request.Options.ReadsBackup()
	o.Stores.Record = store.OnSource(o.Endpoints.Target, o.Request.Options.RecordNamespace, o.Attempt.Move)
	o.Loader.seeksHolds = hasBackup || o.Request.Undoing
	if _, err := o.Loader.Reload(ctx); err != nil {
		return err
	}
	if hasBackup && o.Attempt.IsOpen() && o.Attempt.Record.Source.ID != o.Source.Side().ID {
		return fault.Refuse(fault.Problem{
			Rule: "other-backup", Object: "move " + o.Attempt.Move, Cause: "it was opened with another backup, " + o.Attempt.Record.Source.Server,
			Remedy: "finish it with that one, or undo it with `" + o.Adviser.Command("rollback") + "`",
		})
	}
	return nil
}

// openMirror takes the mirror on the target for the record, once the source has been shown to be lost.
func (o *Opener) openMirror(ctx context.Context) error {
	if o.Request.Options.ToCluster != "" {
		return fault.Usage("--to-cluster reads its kubeconfig from the source, which is lost; use --to-kubeconfig")
	}
	if err := o.Loader.ConnectTarget(ctx); err != nil {
		return err
	}
	mirror, err := o.findMirror(ctx)
	if err != nil {
		return err
	}
	if err := o.Endpoints.RequireSourceLost(ctx, mirror.Source); err != nil {
		return err
	}
	o.Stores.Record = store.OnTarget(o.Endpoints.Target, o.Request.Options.RecordNamespace, o.Attempt.Move, mirror.Source.ID)
	_, err = o.Loader.Reload(ctx)
	return err
}

func (o *Opener) findMirror(ctx context.Context) (*record.Record, error) {
	records, err := store.List(ctx, o.Endpoints.Target, o.Request.Options.RecordNamespace)
	if err != nil {
		return nil, err
	}
	var mirrors []*record.Record
	for _, listed := range records {
		if listed.Err != nil {
			o.Warn(listed.Err.Error())
		} else if listed.Mirror && listed.Name == o.Attempt.Move {
			mirrors = append(mirrors, listed.Record)
		}
	}
	if len(mirrors) > 1 {
		mirrors = slices.DeleteFunc(mirrors, func(mirror *record.Record) bool { return mirror.Source.Server != o.Endpoints.SourceAddress() })
	}
	if len(mirrors) != 1 {
		return nil, fault.Refuse(fault.Problem{
			Rule: "no-mirror", Object: "move " + o.Attempt.Move, Cause: "the target has no record of such a move from this source",
			Remedy: "run `" + o.Adviser.StatusOnTarget() + "` to see those it has, and give one's --name",
		})
	}
	return mirrors[0], nil
}
