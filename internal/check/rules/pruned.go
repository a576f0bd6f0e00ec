package rules

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/gitops"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// pruned refuses copies that a GitOps tool would delete on the target. No flag accepts that.
func (s Servers) pruned(ctx context.Context, in Input) (result Result, _ error) {
	readSource := kube.Ahead(func() (*gitops.Tools, error) {
		if from := s.Endpoints.Source; from != nil && from.Serves(gitops.Application) {
			return gitops.Read(ctx, from)
		}
		return gitops.NewTools(nil, ""), nil
	})
	onTarget, err := gitops.Read(ctx, s.Endpoints.Target)
	onSource, sourceErr := readSource()
	if err = cmp.Or(err, sourceErr); err != nil {
		return result, err
	}
	if onTarget.Unreadable.Has(gitops.Application) {
		result.warnf("the target does not list Argo CD's Applications, so pivot cannot tell whether one would prune the copies")
	}
	if len(onTarget.Objects)+len(onSource.Objects) == 0 {
		return result, nil
	}
	arriving := arrivals(in)
	pairs, err := s.pairNamespaces(ctx, in, func(string) bool { return true })
	for _, pair := range pairs { // Its deletion would take every copy along, whoever has created it.
		arriving[pair.original.Key()] = gitops.Arrival{Object: pair.arrival, IsThere: pair.isThere}
	}
	result.Add(s.judgePruners(arriving, kube.Target, onTarget, onTarget.PrunersOf))
	result.Add(s.judgePruners(arriving, kube.Source, onSource, onSource.RemotePrunersOf))
	return result, err
}

// arrivals returns the copies that the move creates, by their keys on the source.
func arrivals(in Input) map[object.Key]gitops.Arrival {
	coming, arriving := sets.New[types.UID](), map[object.Key]gitops.Arrival{}
	for _, item := range in.Plan.Items {
		coming.Insert(item.Meta.UID)
	}
	for key, item := range in.Transfer.Items {
		if item.Ownership <= transfer.Ours {
			isOwned := len(in.Transfer.Dropped(item, coming.Has)) < len(item.Desired.Meta.OwnerReferences)
			arriving[key] = gitops.Arrival{Object: item.Desired, IsOwned: isOwned, IsThere: item.Copy != nil}
		}
	}
	return arriving
}

// judgePruners looks at the tools of one side.
func (s Servers) judgePruners(
	arriving map[object.Key]gitops.Arrival, side string, tools *gitops.Tools, prunersOf func(gitops.Arrival) []gitops.Pruner,
) (result Result) {
	var pruners []gitops.Pruner
	victims := map[gitops.Pruner][]object.Key{}
	for _, key := range object.SortedKeys(arriving) {
		for _, pruner := range prunersOf(arriving[key]) {
			if victims[pruner] == nil {
				pruners = append(pruners, pruner)
			}
			victims[pruner] = append(victims[pruner], key)
		}
	}
	for _, pruner := range pruners {
		name := "the " + side + "'s " + pruner.Tool.Key().String()
		if !pruner.AtOnce {
			result.warnf("%s will take the copies of %s for its own; do not let it prune until its Git has them", name, selection.List(victims[pruner]))
			continue
		}
		cause := "Argo CD would prune its copy: " + name + " takes it for its own, and does not have it in Git"
		if !pruner.Tool.Is(gitops.Application) {
			cause = "Flux would prune or overwrite its copy: " + name + " still lists it, and is not suspended"
		}
		for _, key := range victims[pruner] {
			result.refuse(fault.Problem{Rule: "pruned", Object: key.String(), Cause: cause, Remedy: s.prunerRemedy(side, tools.Chain(pruner.Tool))})
		}
	}
	return result
}

// prunerRemedy begins with the parents, since they would undo the rest.
func (s Servers) prunerRemedy(side string, links []gitops.Link) string {
	var commands []string
	for _, link := range slices.Backward(links) {
		if link.CanSuspend() {
			commands = append(commands, fmt.Sprintf("`%s`", s.Kubectl(side == kube.Source, gitops.StopArguments(link.Tool)...)))
		}
	}
	if len(commands) == 0 {
		return "wait until it is idle"
	}
	return "run " + strings.Join(commands, ", then ") + ", and resume only once its Git has the object"
}
