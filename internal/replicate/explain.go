package replicate

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// Explain words findings, and says of each field on which side it was written, and by whom.
func (v *Verifier) Explain(ctx context.Context, s *snapshot.Snapshot, findings snapshot.Findings) []fault.Problem {
	problems := make([]fault.Problem, len(findings))
	for i, finding := range findings {
		problems[i] = fault.Problem{Rule: RuleDiffers, Object: finding.Key.String()}
		differences, item := slices.Clone(finding.Differences), s.Transfer.Items[finding.Key]
		for at, difference := range differences {
			if item == nil || !slices.Contains(item.Differences, difference) {
				continue
			}
			differences[at].Writer = writerOf(difference.Path, finding.Drifted, item.Desired, item.Copy)
			if differences[at].Writer == "" {
				differences[at].Writer = "changed on the target by no field manager" + v.Mutators.Suspects(ctx, s.Transfer.Target, finding.Key.GroupKind())
			}
			field := finding.Key.GroupKind().String() + ":" + difference.Path
			if _, _, err := object.ParseIgnored(field); err == nil && problems[i].Remedy == "" {
				problems[i].Remedy = "stop that writer, or if the field does not matter, give " + advice.ShellLine([]string{"--ignore-field", field})
			}
		}
		problems[i].Cause = object.Summarize(differences)
	}
	return problems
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
