package rules

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/fence"
)

// fenced reports which sides have the fence, and refuses a move that could not keep its list of moved Clusters.
func (s Servers) fenced(ctx context.Context, _ Input) (Result, error) {
	onSource, onTarget, err := s.Fences.OnBoth(ctx, s.Endpoints.Source, s.Endpoints.Target)
	if err != nil {
		return Result{}, err
	}
	state := &report.Fence{Target: new(onTarget.IsWhole())}
	if s.Endpoints.Source != nil {
		state.Source = new(onSource.IsWhole())
	}
	s.Out.Report.NoteFence(state)
	deniedOnSource, sourceErr := deniedOnList(ctx, s.Endpoints.Source, onSource, "create", "patch")
	deniedOnTarget, err := deniedOnList(ctx, s.Endpoints.Target, onTarget, "patch")
	return Result{Problems: append(deniedOnSource, deniedOnTarget...)}, cmp.Or(sourceErr, err)
}

func deniedOnList(ctx context.Context, side *kube.Cluster, found fence.Fence, verbs ...string) ([]fault.Problem, error) {
	if found.Namespace == "" {
		return nil, nil
	}
	needed := needs{kinds: side.Kinds, access: sets.New[kube.Access]()}
	needed.add(object.ConfigMap, found.Namespace, verbs...)
	return needed.ask(ctx, side)
}
