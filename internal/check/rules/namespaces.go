package rules

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// namespacePair is a namespace of the source, and the one that its objects will be in.
type namespacePair struct {
	original, arrival *object.Object
	// isThere says that arrival is the target's own, and not what the move would create.
	isThere bool
}

func (s Servers) pairNamespace(ctx context.Context, in Input, onSource, onTarget string) (pair namespacePair, _ error) {
	meta, err := s.Originals.Namespace(ctx, onSource)
	if err != nil {
		return pair, err
	}
	pair.original = &object.Object{Kind: object.Namespace.WithVersion("v1"), Meta: meta}
	pair.arrival, err = s.Endpoints.Target.Get(ctx, object.KeyOf(object.Namespace, "", onTarget))
	if pair.isThere = pair.arrival != nil; !pair.isThere {
		pair.arrival = pair.original.Clone()
		pair.arrival.Meta.Name = onTarget
	} else if in.Selection.WithNamespace && in.Plan.Namespaces.Has(onSource) { // It will get the labels that it lacks.
		pair.arrival = pair.arrival.Clone()
		pair.arrival.Meta.Labels = labels.Merge(pair.original.Meta.Labels, pair.arrival.Meta.Labels)
	}
	return pair, err
}

// pairNamespaces returns the pairs of the namespaces that pass the test, which is given their names on the target.
func (s Servers) pairNamespaces(ctx context.Context, in Input, concerns func(string) bool) (pairs []namespacePair, _ error) {
	names := in.Namespaces()
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if !concerns(name) {
			continue
		}
		pair, err := s.pairNamespace(ctx, in, names[name], name)
		if fault.IsForbidden(err) { // That is left to the rule on permissions.
			continue
		} else if err != nil {
			return nil, err
		}
		pairs = append(pairs, pair)
	}
	return pairs, nil
}

// namespaces tries the Namespaces that the move would create, like any other object.
func (s Servers) namespaces(ctx context.Context, in Input) (result Result, _ error) {
	pairs, err := s.pairNamespaces(ctx, in, func(name string) bool {
		there, _ := s.Endpoints.Target.HasNamespace(ctx, name) // Reading the pair meets the same error.
		return !there
	})
	for _, pair := range pairs {
		_, answer := s.Endpoints.Target.Create(ctx, pair.arrival, kube.Write{Manager: object.Manager, DryRun: true})
		denial, err := asDenial(answer)
		if err != nil {
			return result, err
		}
		if denial != nil && !apierrors.IsAlreadyExists(denial) && !byRBAC.MatchString(denial.Error()) {
			result.refuse(fault.Problem{
				Rule: "rejected", Object: pair.arrival.Key().String(), Cause: "the target would reject it: " + denial.Error(), Remedy: "create it on the target first",
			})
		}
	}
	return result, err
}
