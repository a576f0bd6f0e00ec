package approval

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

const (
	approveAgain  = "undo that, or save a new plan and have it approved"
	noLongerTaken = "the plan takes it, and it is gone or no longer selected"
)

// Refusal is the error for differences from the plan, or nil if there are none.
func Refusal(differences []fault.Problem) error {
	if len(differences) == 0 {
		return nil
	}
	return fault.WithProblems(fault.CodeRefused, "refused, because the move is not the approved plan", differences)
}

func difference(subject, cause string) fault.Problem {
	return fault.Problem{Rule: Rule, Object: subject, Cause: cause, Remedy: approveAgain}
}

// Gone is the difference of an approved object that the command no longer takes.
func Gone(key object.Key) fault.Problem { return difference(key.String(), noLongerTaken) }

// CompareSide compares identities, because one cluster can have many addresses.
func CompareSide(name string, approved, reached report.Side) []fault.Problem {
	if approved.ID == reached.ID {
		return nil
	}
	return []fault.Problem{{
		Rule: Rule, Object: "the " + name, Remedy: "check its kubeconfig and context, or save a new plan and have it approved",
		Cause: fmt.Sprintf("the plan is for cluster %s at %s, and this is cluster %s at %s", approved.ID, approved.Server, reached.ID, reached.Server),
	}}
}

// CompareSelection names each flag that asks for something else than the plan.
func (p *Plan) CompareSelection(asked record.Selection) (differences []fault.Problem) {
	approved, given := flagsOf(p.Selection), flagsOf(asked)
	for _, flag := range slices.Sorted(maps.Keys(approved)) {
		if approved[flag] == given[flag] {
			continue
		}
		cause := fmt.Sprintf("the plan has %.80q, and this run has %.80q", approved[flag], given[flag])
		differences = append(differences, fault.Problem{Rule: Rule, Object: "--" + flag, Cause: cause, Remedy: "leave the option out, since the plan supplies it"})
	}
	return differences
}

func flagsOf(s record.Selection) map[string]string {
	list := func(values []string) string { return strings.Join(values, ",") }
	var profiles []byte
	if len(s.Profiles) > 0 {
		profiles, _ = json.Marshal(s.Profiles) // Plain structs always encode.
	}
	return map[string]string{
		"namespace": cmp.Or(s.Namespace, "all namespaces"), "cluster": list(s.Clusters), "selector": s.Selector, "to-namespace": s.ToNamespace, "to-cluster": s.ToCluster,
		"keep-status": list(s.KeepStatus), "include-kind": list(s.Include), "abandon-kind": list(s.Abandon), "exclude": list(s.Exclude), "allow": list(s.Allow),
		"drop-manager": list(s.DropManagers), "class-map": list(s.ClassMap), "conversion": strings.TrimSpace(s.Conversion), "ignore-field": list(s.IgnoreFields),
		"include": list(s.IncludeObjects), "profile": string(profiles), "strict": fmt.Sprint(s.Strict), "suspend-gitops": fmt.Sprint(s.SuspendGitOps),
		"with-namespace": fmt.Sprint(s.WithNamespace),
	}
}

// Clusters returns the approved Clusters.
func (p *Plan) Clusters() (clusters []object.Key) {
	for _, one := range p.Objects {
		if one.Is(object.Cluster) && one.Fate != object.Left {
			clusters = append(clusters, one.Key)
		}
	}
	return clusters
}

func taken(objects []Object) map[object.Key]Object {
	byKey := make(map[object.Key]Object, len(objects))
	for _, one := range objects {
		if one.Fate != object.Left {
			byKey[one.Key] = one
		}
	}
	return byKey
}

// Unapproved names what a move, or one batch of it, would do that the plan does not.
func (p *Plan) Unapproved(current []Object) (differences []fault.Problem) {
	approved := taken(p.Objects)
	for _, now := range current {
		then, known := approved[now.Key]
		switch changed := changedFields(then.Sums, now.Sums); {
		case now.Fate == object.Left:
		case now.ComesAndGoes && (known || now.createdAt.IsZero() || !now.createdAt.Before(p.SavedAt)): // An older one was to stay.
		case !known:
			differences = append(differences, difference(now.String(), "the move would take it, and the plan does not"))
		case then.Sums == nil || now.Sums == nil: // Its name is all that is bound, as for a host that a replaced Machine has given back.
		case slices.Contains(changed, uidField):
			differences = append(differences, difference(now.String(), "it has been replaced by another of its name"))
		case len(changed) > 0:
			differences = append(differences, difference(now.String(), "it has changed in "+strings.Join(changed, ", ")))
		case now.Leaves && !then.Leaves:
			differences = append(differences, difference(now.String(), "it would be deleted from the source, where the plan keeps it"))
		}
	}
	return differences
}

func changedFields(then, now map[string]string) (changed []string) {
	for _, name := range slices.Concat(slices.Collect(maps.Keys(then)), slices.Collect(maps.Keys(now))) {
		if then[name] != now[name] {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}

// Missing names what the plan does and the whole move would not. arrived are the approved Clusters that have been moved already.
func (p *Plan) Missing(current []Object, arrived []object.Key) (differences []fault.Problem) {
	selected := taken(current)
	for _, then := range p.Objects {
		now, is := selected[then.Key]
		switch {
		case then.Sums == nil, slices.Contains(arrived, then.Key):
		case len(arrived) > 0 && !then.Is(object.Cluster): // It may have gone with them.
		case !is:
			differences = append(differences, Gone(then.Key))
		case then.Leaves && !now.Leaves:
			differences = append(differences, difference(then.String(), "it would stay on the source too, where the plan deletes it"))
		}
	}
	return differences
}

// NewBreaks names what would break, and did not in the plan.
func (p *Plan) NewBreaks(current []report.Break) (differences []fault.Problem) {
	approved := map[[2]object.Key]bool{}
	identity := func(one report.Break) [2]object.Key { return [2]object.Key{one.Object, cmp.Or(one.Cluster, one.Uses)} }
	for _, one := range p.Breaks {
		approved[identity(one)] = true
	}
	for _, one := range current {
		if !approved[identity(one)] {
			differences = append(differences, difference(one.Object.String(), "it would break, which the plan does not say: "+one.Cause))
		}
	}
	return differences
}
