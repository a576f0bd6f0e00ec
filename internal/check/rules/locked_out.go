package rules

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// identityUse is an identity, and a namespace of the source in which something refers to it.
type identityUse struct {
	identity  object.Key
	namespace string
}

// lockedOut refuses a move after which an identity would no longer admit the namespace of an object that uses it.
func (s Servers) lockedOut(ctx context.Context, in Input) (result Result, _ error) {
	users, notBrought := map[identityUse]object.Key{}, []object.Key{}
	for _, item := range in.Items() {
		for _, key := range item.Referents {
			if !key.IsCredential() || key.IsData() {
				continue
			}
			// An identity that another one assumes has to admit the Cluster too.
			for _, cluster := range item.NeededBy {
				use, user := identityUse{key, item.Meta.Namespace}, item.Key()
				if use.namespace == "" {
					use.namespace, user = cluster.Namespace, cluster
				}
				if !users[use].IsZero() {
					continue
				}
				if users[use] = user; in.Transfer.Items[key] == nil {
					notBrought = append(notBrought, in.relocation().Key(key))
				}
			}
		}
	}
	theirs, err := s.Endpoints.Target.GetAll(ctx, notBrought)
	if err != nil {
		return result, err
	}
	for _, use := range slices.SortedFunc(maps.Keys(users), func(a, b identityUse) int { return cmp.Or(users[a].Compare(users[b]), a.identity.Compare(b.identity)) }) {
		inForce := theirs[in.relocation().Key(use.identity)]
		if item := in.Transfer.Items[use.identity]; item != nil {
			inForce = cmp.Or(item.Copy, item.Desired)
		}
		if inForce == nil || (admits(inForce, &object.Object{}) && !lacksAdmission(in.Survey.Objects[use.identity], inForce)) {
			continue
		}
		pair, err := s.pairNamespace(ctx, in, use.namespace, in.relocation().Key(users[use]).Namespace)
		if err != nil {
			return result, err
		}
		result.Add(judgeAdmission(in, users[use], in.Survey.Objects[use.identity], inForce, pair))
	}
	return result, nil
}

// judgeAdmission is given the source's identity, which may be nil, and the one that will be in force on the target.
func judgeAdmission(in Input, user object.Key, original, inForce *object.Object, pair namespacePair) (result Result) {
	if admits(inForce, pair.arrival) && !lacksAdmission(original, inForce) {
		return result
	}
	problem := fault.Problem{
		Rule: "locked-out", Object: user.String(), Cause: "on the target, " + inForce.Key().String() + " would not admit its " + pair.arrival.Key().String(),
		Remedy: "give that namespace on the target the labels that the identity selects, or add it to the identity's list",
	}
	// A backup from elsewhere does not show its namespace's labels.
	wasLockedOut := !in.FromBackup && original != nil && !admits(original, pair.original)
	result.refuseUnless(wasLockedOut || !in.Selection.Strict, problem)
	return result
}

// lacksAdmission reports whether only the source's identity has allowedNamespaces. The AWS provider admits nobody without it.
func lacksAdmission(original, inForce *object.Object) bool {
	return original != nil && original.Has("spec", "allowedNamespaces") && !inForce.Has("spec", "allowedNamespaces")
}

// admits reports whether an identity's list or selector lets a namespace in. Providers differ on an identity with neither,
// and a move does not change what that means, so it admits any.
func admits(identity, namespace *object.Object) bool {
	holder, field := identity.Body["spec"], "namespaceSelector"
	if identity.Has("spec", "allowedNamespaces") {
		holder, _ = object.Field[any](identity, "spec", "allowedNamespaces")
		field = "selector"
	}
	fields, _ := holder.(map[string]any)
	list, hasList := fields["list"].([]any)
	if selector, _ := fields[field].(map[string]any); len(selector) == 0 {
		return !hasList || slices.Contains(list, any(namespace.Meta.Name))
	}
	labelled := namespace.Clone()
	labelled.Meta.Labels = labelsOf(namespace)
	return slices.Contains(list, any(namespace.Meta.Name)) || (namespace.Meta.Name != "" && selection.Selects(fields, field, labelled))
}
