// Package journal is the only writer of a move's state: the record on the source, its mirror on the target, and the
// Lease that admits one step at a time. It decides nothing itself, but carries out what package plan says.
//
// A Loader finds both records and reads them into the Attempt, and again once it has the Lease.
// A Journal then records events. A Directory lists the records of all moves.
package journal

import (
	"context"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/fence"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// Journal records the events of the move that its Loader has opened.
type Journal struct {
	*Loader
	Fences *fence.Finder
	// Command and Version are those of this process, and Plan is the digest of its --plan.
	Command, Version, Plan string

	// stranded is the mirror that a rollback is clearing, which is then the Attempt's record.
	stranded *record.Record
	// strandedAs is the state that it is stored with.
	strandedAs plan.State
	// eventsSent is closed when the last Kubernetes Event has been sent.
	eventsSent chan struct{}
}

// Start opens a new attempt. selected is the snapshot that the rules have admitted, or nil.
func (j *Journal) Start(ctx context.Context, selected *snapshot.Snapshot) error {
	a := j.Attempt
	if err := j.open(ctx); err != nil {
		return err
	}
	if selected != nil {
		selected.ListIn(a)
	}
	if j.Request.Mode == request.Restore { // A backup needs no pause.
		a.Record.Listed = true
		return j.Apply(ctx, plan.Pause)
	}
	for key, entry := range a.Record.Entries { // The pause then has nothing new to save first.
		item := selected.Plan.Items[key]
		entry.Displaced = pausing.Displaces(item.Object, item.Pause, a.Mover(), nil)
	}
	return j.Save(ctx)
}

// Stage opens a new attempt that copies before it pauses. Only a standby is saved at once, since it may have nothing to copy.
func (j *Journal) Stage(ctx context.Context) error {
	if err := j.open(ctx); err != nil {
		return err
	}
	fresh := j.Attempt.Record
	if fresh.State = fresh.Staging(j.Request.Stages); !fresh.Standby {
		return nil
	}
	fresh.Fenced.Source = false
	fresh.Sign(j.Operator())
	return j.Save(ctx)
}

// CutOver records that the pause of a staged attempt begins.
func (j *Journal) CutOver(ctx context.Context) error {
	staged := j.Attempt.Record
	if staged.Standby { // The fence may have come or gone since.
		fenced, err := j.fenced(ctx)
		if err != nil {
			return err
		}
		staged.Fenced = fenced
	}
	staged.Run, staged.Plan = j.Request.Options.RunID, j.Plan // The run that pauses is the one whose exit handler undoes that.
	if staged.Listed = j.Attempt.CopiesStandIn(); staged.Listed {
		j.Attempt.Generation++ // What has taken a lost original's name leaves the selection.
	}
	return j.Apply(ctx, plan.CutOver)
}

// open keeps the generation, because the attempt begins with the snapshot that was admitted.
func (j *Journal) open(ctx context.Context) error {
	if j.Request.IsOfBackup() && j.Request.Mode != request.Backup {
		return fault.Usage("--name: a name that ends in %s is kept for backups; choose another", config.BackupSuffix)
	}
	if !j.Request.Stages {
		if err := j.DropCredential(ctx); err != nil { // The closed record is all that knows of it.
			return err
		}
	}
	fenced, err := j.fenced(ctx)
	if err != nil {
		return err
	}
	fresh := j.newRecord()
	fresh.Run, fresh.Fenced, fresh.Plan = j.Request.Options.RunID, fenced, j.Plan
	j.Attempt.Record = fresh
	return nil
}

func (j *Journal) fenced(ctx context.Context) (record.Fenced, error) {
	if j.Request.Mode == request.Backup {
		return record.Fenced{}, nil
	}
	onSource, onTarget, err := j.Fences.OnBoth(ctx, j.Endpoints.Source, j.Endpoints.Target)
	return record.Fenced{Source: onSource.Holds, Target: onTarget.Holds}, err
}

// Apply records an event.
func (j *Journal) Apply(ctx context.Context, event plan.Event) error {
	current := j.Attempt.Record
	current.Selection = j.Attempt.Selection
	if !current.IsStanding() || event != plan.Update { // A standby that is up to date is not written.
		current.Sign(j.Operator())
	}
	if current == j.stranded { // A stranded attempt has only its mirror.
		err := apply(ctx, current, event, j.Stores.Mirror, nil)
		j.strandedAs = current.State
		return err
	}
	return j.Stores.Apply(ctx, current, event)
}

// Operator returns this command as a record names it.
func (j *Journal) Operator() record.Operator {
	return record.Operator{
		Time: time.Now().UTC().Truncate(time.Second), Command: j.Command, Version: j.Version,
		SourceUser: j.Endpoints.Source.User(), TargetUser: j.Endpoints.Target.User(), Reason: j.Request.Options.Reason,
	}
}

// Save records the list of objects.
func (j *Journal) Save(ctx context.Context) error { return j.Apply(ctx, plan.Update) }

// SaveStop records what a guard's stop has named, and changes no state: the other side's record hears nothing of it.
func (j *Journal) SaveStop(ctx context.Context) error {
	if j.Attempt.Record != j.stranded {
		return j.Stores.own(j.Attempt.Record).Save(ctx, j.Attempt.Record)
	}
	stored := *j.stranded
	stored.State = j.strandedAs
	return j.Stores.Mirror.Save(ctx, &stored)
}

// IsStranded reports whether the Attempt's record is a stranded mirror, whose source has gone on without it.
func (j *Journal) IsStranded() bool { return j.stranded != nil && j.Attempt.Record == j.stranded }

// Advance records an event that leads to a new phase, and announces that on each Cluster.
func (j *Journal) Advance(ctx context.Context, event plan.Event) error {
	clusters := j.Attempt.Clusters()
	if event.Leaves().Undoing() {
		j.Attempt.Generation++
	}
	if err := j.Apply(ctx, event); err != nil {
		return err
	}
	j.announce(ctx, clusters)
	return j.DropCredential(ctx)
}

// Commit passes the point of no return.
func (j *Journal) Commit(ctx context.Context) error {
	if err := j.Workload.KeepCredential(ctx); err != nil {
		return err
	}
	j.Attempt.CommittedHere = true
	return j.Advance(ctx, plan.Commit)
}

// DropCredential deletes the kubeconfig that a move with --to-cluster has kept, once that move is closed.
func (j *Journal) DropCredential(ctx context.Context) error {
	if j.Request.Options.Plan == config.RunPlan { // The run's audit still needs it, and the run's last step drops it.
		return nil
	}
	current := j.Attempt.Record
	if !j.Request.Mode.HasSource() || current == nil || current.IsOpen() || current == j.stranded || current.Selection.ToCluster == "" {
		return nil
	}
	return j.Workload.DropCredential(ctx)
}

// UseStrandedMirror takes the Lease and makes a stranded mirror the Attempt's record, if the target has one that a
// rollback has to clear first. It reports whether it has.
func (j *Journal) UseStrandedMirror(ctx context.Context) (bool, error) {
	if j.strandedMirror() == nil {
		return false, nil
	}
	if _, err := j.Lock(ctx); err != nil {
		return false, err
	}
	mirror := j.strandedMirror()
	if mirror == nil {
		return false, nil
	}
	j.strandedAs, mirror.State = mirror.State, plan.Abandoned(mirror.State)
	j.stranded, j.Attempt.Record, j.Attempt.Selection = mirror, mirror, mirror.Selection
	j.Attempt.Generation++
	return true, nil
}
