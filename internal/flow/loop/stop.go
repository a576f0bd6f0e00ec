package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/write"
)

var headlines = map[plan.Intent]string{
	plan.Proceed:         "the source has lost objects of the move; every copy is kept, and nothing was woken",
	plan.WriteCopies:     "a copy has been live and has gone its own way; it was not overwritten, and its original stays paused",
	plan.CreateCopies:    "someone else's Cluster or host is in the place of a copy; it was left alone, and the originals stay on the source, paused",
	plan.DeleteOriginals: "the target lacks objects of a Cluster; what the source has of that Cluster stays there, paused",
	plan.GiveUpChanges:   "the move is committed, but some originals have what their copies lack; they stay on the source, paused",
	plan.DeleteCopies:    "the rollback stopped; what the move has paused on the source is still paused, and the target keeps the copies",
	plan.WakeSource:      "the rollback stopped; the source is still paused",
	plan.WakeTarget:      "some copies stay paused on the target, or are missing there; any other Clusters are awake",
	plan.StageCopies:     "the standby may drive some machines too; those copies were left alone, and the others are up to date",
	plan.FollowDeletions: "the source has lost what a Cluster needs, or the Cluster itself; the standby keeps its last whole state, and is otherwise up to date",
}

// stop returns the error for what the last plan holds back, or nil if the goal is reached.
func (r *run) stop(ctx context.Context) error {
	if r.goal == plan.ToStage {
		return r.stopStaging(ctx)
	}
	a := r.Attempt
	var objections []plan.Objection
	problems, code := r.failures()
	for _, objection := range r.plan.HeldBack {
		switch {
		case objection.Guard == plan.Order && objection.Object.IsZero():
			return r.Adviser.OutOfOrder("release")
		case objection.Guard == plan.Order:
			problems = append(problems, fault.Problem{Rule: plan.OneDriver, Object: objection.Object.String(), Cause: objection.Cause})
		case objection.Guard == plan.Rules:
			problems = append(problems, fault.Problems(r.reading.refusal)...)
		case objection.Guard != plan.Differs:
			objections = append(objections, objection)
		case !a.Committed():
			problems = append(problems, r.explain(ctx, objection.Object))
		}
	}
	if r.goal == plan.ToUnpause && a.IsIn(plan.Committed) {
		problems = append(problems, fault.Problem{Rule: plan.Order, Object: "move " + a.Move, Cause: "the step release has not finished"})
	}
	switch {
	case len(objections) > 0:
		return r.halt(ctx, objections, problems)
	case len(problems) == 0:
		return nil
	case r.goal == plan.ToUnpause:
		return fault.WithProblems(fault.CodeFailed, "some copies stay paused on the target; the other Clusters are awake there", problems)
	case a.Committed():
		return fault.WithProblems(code, r.stuckHeadline(), problems)
	case r.goal != plan.ToVerify && r.goal != plan.ToRelease:
		return r.reading.refusal
	case r.reading.Refused || slices.ContainsFunc(r.reading.Pairs, func(p plan.Pair) bool { return p.Comparison == plan.Tampered }):
		return fault.WithProblems(fault.CodeFailed, "the copies cannot stand in for the originals; both are paused, and nothing was deleted", problems)
	case r.goal == plan.ToRelease:
		return fault.WithProblems(fault.CodeTemporary, "the source keeps changing, so nothing was deleted", problems)
	}
	return fault.WithProblems(fault.CodeFailed, "the source keeps changing; both are paused, and nothing was deleted", problems)
}

// failures words why units have failed, and returns the exit code that this amounts to.
func (r *run) failures() (problems []fault.Problem, code int) {
	code = fault.CodeTemporary
	for _, cluster := range object.SortedKeys(r.failed) {
		problem := fault.Problem{Rule: "stuck", Cause: r.failed[cluster].Error()}
		if !cluster.IsZero() {
			problem.Object = cluster.String()
		}
		problems = append(problems, problem)
		if fault.Code(r.failed[cluster]) != fault.CodeTemporary {
			code = fault.CodeFailed
		}
	}
	return problems, code
}

func (r *run) stuckHeadline() string {
	headline := "the move is committed, but some originals are still on the source, paused"
	if !r.Attempt.Record.Taken {
		headline += " like their copies"
	}
	if slices.ContainsFunc(r.reading.Pairs, func(p plan.Pair) bool { return p.Key.Is(object.Cluster) && !p.Original.Verdict.Exists() }) {
		headline += fmt.Sprintf("; `%s` wakes the other Clusters", r.Adviser.Command("unpause"))
	}
	return headline
}

// halt returns the error with which guards stop a command. It names every way on, and the record keeps what it has named.
func (r *run) halt(ctx context.Context, objections []plan.Objection, others []fault.Problem) error {
	if first := objections[0]; first.Intent == plan.Proceed && r.Attempt.IsIn(plan.Pausing) && !r.Attempt.Record.Mirrored {
		return fault.Fail("%s: %s, so the move can only be undone", first.Object, first.Cause) // There is no copy to choose, so a rollback may follow.
	}
	var problems []fault.Problem
	named := sets.New[string]()
	for _, objection := range objections {
		problem := fault.Problem{Rule: objection.Guard, Object: objection.Object.String(), Cause: objection.Cause}
		switch objection.Intent {
		case plan.CreateCopies:
			problem.Object = r.Attempt.Relocation().Key(objection.Object).String()
		case plan.GiveUpChanges:
			problem.Object = objection.Unit.String()
		}
		// One consent covers all causes, so each is shown. A lost object is named only once.
		subject := objection.Object.String()
		if cause := subject + objection.Guard + objection.Cause; !named.Has(cause) && (objection.Guard != plan.Incomplete || !named.Has(subject)) {
			named.Insert(cause, subject)
			problems = append(problems, problem)
		}
	}
	headline := headlines[objections[0].Intent]
	if objections[0].Guard == plan.OutdatedBackup {
		clusters := sets.New[object.Key]()
		for _, objection := range objections {
			clusters.Insert(objection.Unit)
		}
		headline = "the " + r.Attempt.Record.Origin() + " may be out of date, so " + selection.List(object.SortedKeys(clusters)) + " stays paused"
	}
	cause := fault.WithProblems(fault.CodeFailed, headline, append(problems, others...))
	halt := r.Adviser.Halt(cause, r.Adviser.Ways(objections)...)
	if err := r.saveNamed(ctx, objections); err != nil {
		r.Out.Warn("the record does not have what this stop has named, so give --allow with its objects: " + err.Error())
	}
	return halt
}

// saveNamed replaces what the last stop has named, but for what this command has accepted of that: the next one will need it again.
func (r *run) saveNamed(ctx context.Context, objections []plan.Objection) error {
	if r.Request.Options.DryRun {
		return nil
	}
	if _, err := r.Loader.Lock(ctx); err != nil || r.Attempt.Record == nil {
		return err
	}
	stored, accepted, ways := r.Attempt.Record, r.accepted(), plan.Advice(r.Attempt.Record.State, objections)
	for key, entry := range stored.Entries {
		named := sets.New(slices.DeleteFunc(entry.Named, func(risk plan.Risk) bool {
			return stored.StoppedIn != r.Request.Run && !accepted.Has(risk, key)
		})...)
		for _, way := range ways {
			for risk := range way.Shown {
				if plan.Destroys(risk) && way.Shown.Has(risk, key) {
					named.Insert(risk)
				}
			}
		}
		entry.Named = sets.List(named)
	}
	stored.StoppedIn = r.Request.Run
	return r.Journal.SaveStop(ctx)
}

// explain words how a copy differs, and says of each field on which side it was written, and by whom.
func (r *run) explain(ctx context.Context, key object.Key) fault.Problem {
	s, problem := r.reading.snapshot, fault.Problem{Rule: plan.Differs, Object: key.String()}
	item := s.Transfer.Items[key]
	differences, drifted := s.Compare(key)
	for at, difference := range differences {
		if !slices.Contains(item.Differences, difference) {
			continue
		}
		differences[at].Writer = writerOf(difference.Path, drifted, item.Desired, item.Copy)
		if differences[at].Writer == "" {
			differences[at].Writer = "changed on the target by no field manager" + r.Mutators.Suspects(ctx, s.Transfer.Target, key.GroupKind())
		}
		field := key.GroupKind().String() + ":" + difference.Path
		if _, _, err := object.ParseIgnored(field); err == nil && problem.Remedy == "" {
			problem.Remedy = "stop that writer, or if the field does not matter, give " + advice.ShellLine([]string{"--ignore-field", field})
		}
	}
	problem.Cause = object.Summarize(differences)
	return problem
}

// noteUnequal gives up, for this run, on each unit of a committed move whose copies could not be made equal.
func (r *run) noteUnequal(ctx context.Context) {
	failed, isOfObjects := errors.AsType[*write.CreateError](r.copyErr)
	unequal := slices.DeleteFunc(slices.Clone(r.plan.HeldBack), func(o plan.Objection) bool { return o.Guard != plan.Differs })
	note := func(objection plan.Objection, why func() error) {
		if cluster := r.Attempt.Entry(objection.Object).Cluster; r.failed[cluster] == nil {
			r.failed[cluster] = why()
		}
	}
	for _, objection := range unequal { // A cause comes before its effects.
		if isOfObjects && failed.ByObject[objection.Object] != nil {
			note(objection, func() error {
				return fault.Fail("%s could not be copied again: %v", objection.Object, failed.ByObject[objection.Object])
			})
		}
	}
	for _, objection := range unequal {
		note(objection, func() error {
			if isOfObjects || r.copyErr == nil {
				return fault.Fail("there is no equal copy of %s", r.explain(ctx, objection.Object))
			}
			return fault.Fail("there is no equal copy of %s; copying again has failed: %v", r.explain(ctx, objection.Object), r.copyErr)
		})
	}
}

// writerOf words who changed a field, or returns "" if the copy has changed and its managedFields do not show by whom.
func writerOf(path string, drifted bool, original, current *object.Object) string {
	onSource := object.Writers(original.Meta.ManagedFields, path)
	// The copy has the original's entries too. Only one that is new or later there shows a write.
	onTarget := slices.DeleteFunc(object.Writers(current.Meta.ManagedFields, path), func(entry metav1.ManagedFieldsEntry) bool {
		return slices.ContainsFunc(onSource, func(theirs metav1.ManagedFieldsEntry) bool {
			return !theirs.Time.Before(entry.Time) && (theirs.Manager == entry.Manager || drifted)
		})
	})
	switch {
	case len(onTarget) > 0:
		return object.WrittenBy(kube.Target, onTarget)
	case drifted:
		return cmp.Or(object.WrittenBy(kube.Source, onSource), "changed on the source")
	}
	return ""
}
