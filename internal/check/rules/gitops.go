package rules

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/gitops"
)

// kubectl words a command line for the source, or else for the target.
type kubectl func(onSource bool, words ...string) string

// gitOps refuses to delete what a tool would put back on the source. A Cluster would come back unpaused, and without its certificate authority.
func (s Servers) gitOps(ctx context.Context, in Input) (Result, error) {
	if in.FromBackup {
		return Result{}, nil
	}
	tools, err := gitops.Read(ctx, s.Endpoints.Source)
	if err != nil {
		return Result{}, err
	}
	result, toSuspend := judgeTrackers(in, tools, s.Kubectl)
	from := s.Endpoints.Source
	needed := needs{kinds: from.Kinds, access: sets.New[kube.Access]()}
	for key := range toSuspend {
		needed.add(key.GroupKind(), key.Namespace, "get", "patch")
	}
	denied, err := needed.ask(ctx, from)
	result.refuse(denied...)
	return result, err
}

// judgeTrackers also returns the tools that --suspend-gitops will stop.
func judgeTrackers(in Input, tools *gitops.Tools, command kubectl) (result Result, toSuspend sets.Set[object.Key]) {
	toSuspend, tracked := sets.New[object.Key](), sets.New[*selection.Item]()
	for _, one := range tools.Track(in.Plan, in.Survey.Objects, in.Scope.Fixed) {
		tracked.Insert(one.Leaving...).Insert(one.Staying...)
		units := one.ByUnit()
		for _, unit := range object.SortedKeys(units) {
			obstacles := units[unit].Obstacles(!one.IsStopped() && result.accepts(in, config.AllowGitOps, units[unit].Leaving[0].Key()))
			if in.Selection.SuspendGitOps && !in.Scope.Fixed {
				obstacles = slices.DeleteFunc(obstacles, func(link gitops.Link) bool {
					willStop := link.CanSuspend() || link.State > gitops.Unproven
					if willStop {
						toSuspend.Insert(link.Tool.Key())
					}
					return willStop
				})
			}
			if len(obstacles) > 0 {
				result.refuse(recreated(units[unit], obstacles, stopRemedy(obstacles, in.Scope.Fixed, in.allow(config.AllowGitOps, unit), command)))
			}
		}
	}
	releases := map[string]object.Key{}
	for _, item := range slices.Backward(in.Items()) {
		if release := gitops.HelmReleaseOf(item.Object); release != "" && item.Leaves() && !tracked.Has(item) {
			releases[release] = item.Key()
		}
	}
	for _, release := range slices.Sorted(maps.Keys(releases)) {
		result.warnf("%s is part of the Helm release %s, which stays on the source; an upgrade or a rollback of it there would recreate what has moved", releases[release], release)
	}
	return result, toSuspend
}

// WouldUndo refuses a change to Clusters that a tool applies from Git, since that would put the old class back. remedy is the way that works.
func WouldUndo(ctx context.Context, source *kube.Cluster, s record.Selection, clusters []*object.Object, remedy string) (result Result, _ error) {
	tools, err := gitops.Read(ctx, source)
	changed := &selection.Plan{Items: map[object.Key]*selection.Item{}}
	for _, cluster := range clusters {
		changed.Items[cluster.Key()] = &selection.Item{Object: cluster, Fate: object.Moved, Cluster: cluster.Key()}
	}
	in, tracked := Input{Selection: s}, sets.New[object.Key]()
	for _, one := range tools.Track(changed, nil, false) {
		units := one.ByUnit()
		for _, key := range object.SortedKeys(units) {
			tracked.Insert(key)
			obstacles := units[key].Obstacles(!one.IsStopped() && result.accepts(in, config.AllowGitOps, key))
			if len(obstacles) == 0 {
				result.warnf("%s applies %s, and would undo the change once it runs again; %s", one.Name(), key, remedy)
				continue
			}
			stop := "stop it first"
			if !slices.ContainsFunc(obstacles, func(link gitops.Link) bool { return link.State >= gitops.Busy }) {
				stop += ", and give " + in.allow(config.AllowGitOps, key)
			}
			result.refuse(fault.Problem{
				Rule: config.AllowGitOps, Object: key.String(), Remedy: remedy + "; or " + stop,
				Cause: fmt.Sprintf("%s applies it, and would put its present class back (%s: %s)", one.Name(), obstacles[0].Name, obstacles[0].Why),
			})
		}
	}
	for _, cluster := range clusters {
		if release := gitops.HelmReleaseOf(cluster); release != "" && !tracked.Has(cluster.Key()) {
			result.warnf("%s is part of the Helm release %s, whose next upgrade would undo the change; change its values too", cluster.Key(), release)
		}
	}
	return result, err
}

// recreated returns the problem of one unit.
func recreated(tracked *gitops.Tracked, obstacles []gitops.Link, remedy string) fault.Problem {
	var reasons []string
	for _, link := range obstacles {
		if link.Name == tracked.Name() {
			reasons = append(reasons, link.Why)
		} else {
			reasons = append(reasons, link.Name+" may start it again: "+link.Why)
		}
	}
	var keys []object.Key
	for _, item := range tracked.Leaving {
		keys = append(keys, item.Key())
	}
	others := ""
	if cluster := tracked.Leaving[0].Cluster; slices.Contains(keys, cluster) {
		keys = []object.Key{cluster}
	} else if len(keys) > 1 {
		others = ", with " + selection.List(keys[1:])
	}
	return fault.Problem{
		Rule: config.AllowGitOps, Object: keys[0].String(), Remedy: remedy,
		Cause: fmt.Sprintf("%s would recreate it on the source%s (%s)", tracked.Name(), others, strings.Join(reasons, "; ")),
	}
}

// stopRemedy begins with the parents, since they would undo the rest.
func stopRemedy(obstacles []gitops.Link, isPaused bool, allow string, command kubectl) string {
	var steps []string
	canSuspend := !isPaused
	for _, link := range slices.Backward(obstacles) {
		switch {
		case link.CanSuspend() && gitops.OwnStopCommand(link.Tool) != nil:
			steps = append(steps, fmt.Sprintf("run `%s` or `%s`", advice.ShellLine(gitops.OwnStopCommand(link.Tool)), command(true, gitops.StopArguments(link.Tool)...)))
		case link.CanSuspend():
			steps = append(steps, fmt.Sprintf("run `%s`", command(true, gitops.StopArguments(link.Tool)...)))
		case link.State > gitops.Unproven:
			steps = append(steps, "wait until "+link.Name+" is idle")
		default:
			steps, canSuspend = append(steps, "stop "+link.Name+" as docs/gitops.md shows, and give "+allow), false
		}
	}
	if canSuspend {
		return strings.Join(steps, ", then ") + "; or give --suspend-gitops"
	}
	return strings.Join(steps, ", then ")
}
