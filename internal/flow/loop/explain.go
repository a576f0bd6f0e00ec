package loop

import (
	"cmp"
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/write"
)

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
