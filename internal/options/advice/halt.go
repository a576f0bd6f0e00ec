package advice

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// ErrHalted matches every error with which a guard stops a command. Nothing is undone after it.
var ErrHalted = errors.New("a guard has stopped the move")

// WaysOn heads the part of such an error that takes the place of the usual advice.
const WaysOn = "Ways on:"

type halt struct {
	cause error
	ways  []string
}

func (h halt) Error() string {
	return fmt.Sprintf("%v\n%s\n  - %s", h.cause, WaysOn, strings.Join(h.ways, "\n  - "))
}

func (h halt) Unwrap() []error { return []error{h.cause, ErrHalted} }

// Halt returns an error that matches ErrHalted, and lists the ways on after its cause.
func (a *Adviser) Halt(cause error, ways ...string) error {
	a.ways = cmp.Or(a.ways, strings.Join(ways, "; or "))
	return halt{cause, ways}
}

// givesUp says what accepting a risk costs in a move, and in a rollback.
var givesUp = map[plan.Risk]struct{ move, rollback string }{
	plan.LostOriginal: {move: "lets the copies stand in for the lost originals, and gives up any later change to those"},
	plan.LiveCopy: {
		"keeps the live copies as they are, and gives up what only the originals have",
		"deletes the live copies, and gives up what the target has done to the machines",
	},
	plan.LastCopy: {
		"deletes originals that have no copy, for good",
		"deletes the last copies, for good, and leaves paused any Cluster that lacks one",
	},
	plan.OutdatedBackup: {move: "wakes them as they are, and may replace machines and leave others without an owner"},
	plan.StayPaused:     {"leaves those Clusters paused, for you to mend and unpause", "leaves those Clusters paused, for you to mend and unpause"},
}

// putBackOnTarget does not do for a Cluster: one that is created anew is a namesake.
const putBackOnTarget = "put the objects back on the target, from a backup"

// Ways words what a person can do about objections, starting with the ways that give up nothing.
func (a *Adviser) Ways(objections []plan.Objection) []string {
	var ways []string
	lacksCluster := slices.ContainsFunc(objections, func(objection plan.Objection) bool {
		return objection.Object.Is(object.Cluster) && a.remedy(objection) == putBackOnTarget
	})
	for _, objection := range objections {
		remedy := a.remedy(objection)
		if remedy == putBackOnTarget && lacksCluster {
			remedy = "put the objects back on the target with their UIDs, as a restore of its etcd does"
		}
		if way := remedy + ", and run the same command again"; remedy != "" && !slices.Contains(ways, way) {
			ways = append(ways, way)
		}
	}
	if slices.ContainsFunc(objections, func(o plan.Objection) bool { return o.Guard == plan.OutdatedBackup }) && !a.Attempt.Committed() && !a.Attempt.Record.FromStandby {
		ways = append(ways, "restore a newer backup, once this one is undone")
	}
	for _, way := range plan.Advice(a.Attempt.Record.State, objections) {
		if way.Undo || !a.Attempt.Record.Backup {
			ways = append(ways, a.word(way, objections[0].Intent))
		}
	}
	return ways
}

func (a *Adviser) word(way plan.Way, stopped plan.Intent) string {
	step, purpose, flags := "rollback", "undo it", a.LostFlags()
	if way.Stays {
		step, purpose = "stage", "give those copies up"
	} else if !way.Undo {
		step, purpose = a.finishingStep(stopped), "finish it"
		flags = slices.DeleteFunc(flags, func(flag string) bool { return flag == "--target-lost" })
	}
	var losses []string
	allowances, risks := a.allowances(way)
	for _, allowance := range allowances {
		flags = append(flags, "--allow", allowance)
	}
	for _, risk := range risks {
		switch {
		case way.Stays:
			losses = []string{"deletes them for good"}
		case way.Undo:
			losses = append(losses, givesUp[risk].rollback)
		default:
			losses = append(losses, givesUp[risk].move)
		}
	}
	text := fmt.Sprintf("%s with `%s`", purpose, a.commandFor(a.Attempt.Record, step, flags...))
	if len(losses) > 0 {
		text += ", which " + strings.Join(losses, ", and ")
	}
	return text
}

// mostAllowances keeps a command line readable. Beyond it the bare risk stands in, which covers the same: what this stop has named.
const mostAllowances = 8

// allowances returns the values of --allow for a way, with those that this command was given, and their risks.
func (a *Adviser) allowances(way plan.Way) (values []string, risks []plan.Risk) {
	all, kinds := sets.New[string](), sets.KeySet(way.Allow)
	for _, value := range a.options().Allow {
		risk := plan.Allowance(value).Risk()
		if plan.IsOfGuards(risk) && way.Undo == a.Request.Undoing && way.Stays == a.Request.Stages && (!way.Undo || givesUp[risk].rollback != "") { // The other way gives up other things.
			all.Insert(value)
			kinds.Insert(risk)
		}
	}
	for risk, units := range way.Allow {
		for unit := range units {
			if len(units) > mostAllowances && plan.Destroys(risk) {
				all.Insert(risk)
			} else {
				all.Insert(string(plan.Allow(risk, unit)))
			}
		}
	}
	return sets.List(all), sets.List(kinds)
}

func (a *Adviser) finishingStep(stopped plan.Intent) string {
	switch mode := a.Request.Mode; {
	case mode == request.SourceLost, mode == request.Restore && stopped == plan.WakeTarget:
		return "unpause"
	case mode == request.Restore:
		return "restore"
	}
	return "move"
}

func (a *Adviser) remedy(objection plan.Objection) string {
	switch {
	case objection.Intent == plan.GiveUpChanges:
		return "carry over by hand what the copies lack"
	case objection.Intent == plan.StageCopies:
		return "find out which side drives its machines, pause the other, remove it from the target as \"A Cluster came back\" in docs/runbook.md shows"
	case objection.Guard == plan.LiveCopy, objection.Guard == plan.OutdatedBackup:
		return ""
	case objection.Guard == plan.Held:
		return "finish or undo that other move"
	case objection.Guard == plan.OneDriver && a.Request.Mode == request.Restore && objection.Intent == plan.WakeTarget:
		return "" // No command can show that the other one is gone for good.
	case objection.Guard == plan.Stray:
		return "stop the controller that made it, destroy any machine behind it, delete it from the target and take its finalizers off"
	case objection.Intent == plan.CreateCopies:
		return "stop whatever created it, remove it from the target without its dependents, as \"A Cluster came back\" in docs/runbook.md shows"
	case objection.Guard == plan.OneDriver && objection.Intent == plan.WakeTarget:
		return "stop whatever recreated it, remove it from the source as \"A Cluster came back\" in docs/runbook.md shows"
	case objection.Guard == plan.OneDriver:
		return "stop whatever created it on the target, pause it there"
	case a.Request.Mode == request.Restore && !a.Attempt.Committed():
		return "put the objects back with `" + a.commandFor(a.Attempt.Record, "restore") + "`"
	case objection.Intent == plan.WakeTarget || objection.Intent == plan.DeleteOriginals:
		return putBackOnTarget
	}
	return "put the objects back on the source, as a restore of its etcd does"
}
