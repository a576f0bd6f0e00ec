// Package move is what the steps share: both connections, the record under its Lease, and a View of both sides.
//
// A step calls Begin, works on a View, and calls Finish. `pivot move` passes one Move through all the steps;
// on an engine each step has its own, and the record is all that passes between them.
package move

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/admission"
	"github.com/capi-pivot/capi-pivot/internal/archive"
	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Move is one process's hold on one move.
type Move struct {
	Config   *config.Config
	Report   *report.Report
	Progress *report.Progress
	Log      *slog.Logger
	// Stop cancels the context that the steps run under.
	Stop func(error)

	// Undoing says that the command is about the recorded attempt, also once that is closed.
	Undoing bool

	// Wave is the name of the wave that the move is a batch of, or "".
	Name, Wave string
	// Source is nil when it is lost, and Target until ConnectTarget.
	Source, Target *kube.Cluster
	// Origin is the backup that stands in for the source in a restore.
	Origin *archive.Backup
	// Record is nil if the move has never been opened.
	Record *record.Record
	// Selection is the record's while the move is open, and otherwise what the options ask for.
	Selection record.Selection
	// Checked says that the rules have admitted the move in this process, and the record has not changed since.
	Checked bool
	// Admitted holds the resourceVersion of each object that has passed the target's dry run in this process.
	Admitted map[object.Key]string
	// Tried is the source's admission controllers as they were when they passed all that release will ask.
	Tried string

	sourceConfig, targetConfig kube.Kubeconfig
	originKinds                object.Kinds
	conversion                 string
	journal                    journal.Journal
	// reading is both records as they were last loaded, and stranded the mirror that a rollback is clearing.
	reading  journal.Reading
	stranded *record.Record
	// seeksHolds says that the clusters have yet to be searched for an attempt that has lost its record.
	seeksHolds bool
	// sawBatch says that this search has met a hold of a batch of the wave of this name.
	sawBatch atomic.Bool
	// sourceRebuilt says that another cluster answers at the lost source's address.
	sourceRebuilt bool
	// targetErr is why the target was not reached. It fails only a step that needs the target.
	targetErr       error
	readMutators    sync.Once
	targetAdmission admission.Controllers
	// released holds the keys of the originals that this process has deleted, and committedHere says that no other can have.
	released      sync.Map
	committedHere bool
	// next is the ways on from a stop, which take the place of the usual advice.
	next       string
	view       *View
	latecomers *latecomers
	lending    lending
	// earlyTarget waits for the connection that was begun beside the source's.
	earlyTarget func() (*kube.Cluster, error)
	// announced is closed when the last Event has been sent.
	announced chan struct{}
	outcomes  map[object.Key]report.Outcome
	// writes counts the objects that were changed, so that a step can tell whether it mended anything.
	writes atomic.Int64
}

// Step is one phase of a move, or a command that works on one.
type Step struct {
	Name string
	Run  func(context.Context, *Move) error
}

// Do runs a step, shows its progress and notes its time.
func (m *Move) Do(ctx context.Context, step Step) error {
	started := time.Now()
	m.writes.Store(0)
	m.Progress.Start(step.Name)
	err := step.Run(ctx, m)
	if lost := m.journal.Check(); err != nil && lost != nil {
		m.Stop(lost) // Whatever went wrong may be a successor's doing, and is not ours to undo.
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	m.Progress.End(time.Since(started), err)
	m.Report.Steps = append(m.Report.Steps, report.StepTime{Name: step.Name, Seconds: report.Seconds(time.Since(started))})
	return err
}

// Close gives the Lease back and completes the report.
func (m *Move) Close() {
	m.stopWatching()
	m.journal.Release()
	if m.announced != nil {
		<-m.announced
	}
	if m.outcomes != nil {
		m.completeReport()
	}
}

// Mover is the open attempt's identity. Before there is one, it knows the marks of those that were undone.
func (m *Move) Mover() object.Mover {
	if m.Record.IsOpen() {
		return m.Record.Mover()
	}
	return object.Mover{Move: m.Name, Attempt: "preflight", Earlier: m.Record.Current().Undone()}
}

// Committed reports whether the open move has passed the point where it could be undone.
func (m *Move) Committed() bool {
	return m.Record.IsOpen() && m.Record.Phase.Reached(protocol.Committed)
}

// Locked reports whether this process has taken the move's Lease.
func (m *Move) Locked() bool { return m.journal.Locked() }

// Doing shows the present work.
func (m *Move) Doing(activity string, total int) { m.Progress.Doing(activity, total) }

// Tick counts one object of the present work as done.
func (m *Move) Tick() { m.Progress.Tick() }

// Did notes a change to an object.
func (m *Move) Did(key object.Key, action string) {
	m.writes.Add(1)
	m.Report.Did(key, action)
}
