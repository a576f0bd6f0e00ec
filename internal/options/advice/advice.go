// Package advice words what a person can do next, with command lines that run as printed. It has no I/O.
//
// Package plan chooses the ways on. An Adviser adds the flags that lead to this move and its clusters.
package advice

import (
	"cmp"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// Adviser words the advice of one command.
type Adviser struct {
	Request *request.Request
	Attempt *attempt.Attempt
	// IsGivenTarget reports whether the target's kubeconfig leads to a recorded side. An empty Side stands for any.
	IsGivenTarget func(record.Side) bool

	// ways are those of the first halt, which take the place of the usual advice.
	ways string
}

func (a *Adviser) options() *config.Config { return a.Request.Options }

// Conclusion returns the advice with which the command ends.
func (a *Adviser) Conclusion() string { return cmp.Or(a.ways, a.Next(a.Attempt.Record)) }

// Next says how to finish or undo a move, or "" if it needs neither.
func (a *Adviser) Next(r *record.Record) string {
	command := func(step string, flags ...string) string { return "`" + a.commandFor(r, step, flags...) + "`" }
	ways := plan.Advice(r.State, nil)
	isRestore, isSourceLost := request.ModeOfName(r.Name) == request.Restore, a.Request.Mode == request.SourceLost
	switch {
	case len(ways) == 0:
		return ""
	case r.Uncleared:
		return "when the target answers again, clear it with " + command("rollback")
	case r.Backup:
		return "run the backup again, or lift its pauses with " + command("rollback")
	case r.IsStanding() && !isSourceLost:
		return fmt.Sprintf("switch over with %s, fail over with %s, or drop it with %s", command("move"), command("unpause", "--source-lost"), command("rollback"))
	case isSourceLost && !ways[0].Undo && r.MayTakeOver():
		return "finish it with " + command("unpause", a.LostFlags()...)
	case isSourceLost:
		return "go on when the source is back, or delete the copies with " + command("rollback", a.LostFlags()...)
	case ways[0].Undo:
		return "finish undoing it with " + command("rollback")
	case isRestore && len(ways) == 1:
		return "finish it with " + command("unpause")
	case isRestore && r.Phase == plan.Verified:
		return "make sure that no other cluster manages these Clusters, and wake them with " + command("unpause") + "; or undo it with " + command("rollback")
	case isRestore:
		return "run the restore again, or undo it with " + command("rollback")
	case len(ways) == 1:
		return fmt.Sprintf("finish it with %s (the next step is %s); it cannot be undone", command("move"), r.Phase.NextStep())
	}
	return fmt.Sprintf("finish it with %s (the next step is %s), or undo it with %s", command("move"), r.Phase.NextStep(), command("rollback"))
}

// NextByName is Next for an open move of which only the name is known.
func (a *Adviser) NextByName(name string) string {
	if mode := request.ModeOfName(name); mode != request.Move {
		return a.Next(&record.Record{Name: name, State: plan.Open("", nil), Backup: mode == request.Backup})
	}
	return fmt.Sprintf("finish it with `%s`, or undo it with `%s`", a.CommandTo("move", name, record.Side{}), a.CommandTo("rollback", name, record.Side{}))
}

// UndoRebase returns the command line that rolls back the named rebase.
func (a *Adviser) UndoRebase(name string) string {
	return ShellLine(a.program("rollback"), []string{"--rebase", "--name", name}, a.sourceFlags("kubeconfig"), a.recordFlags())
}

// NextForRebase says how to go on with a rebase, or to undo it. It is "" for one that has been undone.
func (a *Adviser) NextForRebase(wave *record.Wave) string {
	undo, isOpen := "`"+a.UndoRebase(wave.Name)+"`", len(wave.Remaining()) > 0
	switch {
	case wave.Rebase.Undoing && isOpen:
		return "finish undoing it with " + undo
	case wave.Rebase.Undoing:
		return ""
	case isOpen:
		return "the same command goes on from here, and " + undo + " undoes it"
	}
	return "nothing, unless you undo it with " + undo
}

// OutOfOrder returns the refusal of a step that came before another had finished.
func (a *Adviser) OutOfOrder(missing string) error {
	return fault.Refuse(fault.Problem{
		Rule: "order", Object: "move " + a.Request.Name, Cause: fmt.Sprintf("the step %s has not finished", missing),
		Remedy: fmt.Sprintf("run `%s` first", a.Command(missing)),
	})
}
