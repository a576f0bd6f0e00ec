package gitops

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Arrival is an object that a move creates on the target.
type Arrival struct {
	*object.Object
	// IsOwned says that it will have an owner, and IsThere that its copy has been made.
	IsOwned, IsThere bool
}

// Pruner is a tool that takes a copy for its own, and may not have it in Git.
type Pruner struct {
	Tool *object.Object
	// AtOnce says that it deletes the copy by itself. Otherwise that takes a person's sync, or a resumption.
	AtOnce bool
}

// PrunersOf returns the target's own tools that could delete an arriving object.
// An Application counts wherever it deploys to, since the target may be registered under any name or address.
func (t *Tools) PrunersOf(arriving Arrival) (pruners []Pruner) {
	for _, tool := range t.listing[arriving.Key()] {
		// Flux lists an object that is not there if that has been moved away, and no run has succeeded since.
		prunes := tool.Is(HelmRelease) || (tool.Is(Kustomization) && tool.True("spec", "prune")) ||
			(tool.Is(ResourceSet) && !says(arriving.Object, ResourceSet.Group+"/prune", "disabled"))
		if prunes && !arriving.IsThere && appliedBy(tool.Kind.GroupKind(), arriving.Object).Name == tool.Meta.Name {
			pruners = append(pruners, Pruner{Tool: tool, AtOnce: !isSuspended(tool) && arriving.Is(object.Cluster)})
		}
	}
	return append(pruners, t.pruningApplications(arriving, true)...)
}

// RemotePrunersOf is PrunersOf for the source's tools, which may deploy to the target.
func (t *Tools) RemotePrunersOf(arriving Arrival) []Pruner {
	return t.pruningApplications(arriving, false)
}

func (t *Tools) pruningApplications(arriving Arrival, withLocal bool) (pruners []Pruner) {
	for _, application := range t.applications {
		if arriving.IsOwned || (!withLocal && t.isLocal(application)) || !t.claims(application, arriving.Object) {
			continue
		}
		switch {
		case cascades(application) && !hasSyncOption(arriving.Object, "Delete=false"):
			pruners = append(pruners, Pruner{Tool: application, AtOnce: true})
		case !hasSyncOption(arriving.Object, "Prune=false", "Prune=confirm") && !resourcesOf(application)[arriving.Key()]:
			pruners = append(pruners, Pruner{Tool: application, AtOnce: t.willPrune(application)})
		}
	}
	return pruners
}

// willPrune also holds where an ApplicationSet or a parent is known to turn automatic pruning on again.
func (t *Tools) willPrune(application *object.Object) bool {
	prunes := func(o *object.Object, path ...string) bool {
		return isAutomated(o, path...) && o.True(append(path, "spec", "syncPolicy", "automated", "prune")...)
	}
	inGit, _ := lastApplied(application)
	return prunes(application) || application.True("operation", "sync", "prune") || slices.ContainsFunc(t.Chain(application)[1:], func(link Link) bool {
		return link.State == Running && (prunes(inGit) || prunes(link.Tool, "spec", "template"))
	})
}

// Chain returns a tool's link, and those of whatever would start it again.
func (t *Tools) Chain(tool *object.Object) []Link {
	return t.chain(tracker{name: Describe(tool.Key()), tool: tool}, sets.New[*object.Object]())
}

// lastApplied returns an object as Argo CD last took it from Git, and whether that is known.
func lastApplied(o *object.Object) (applied *object.Object, isKnown bool) {
	applied = &object.Object{}
	isKnown = applied.UnmarshalJSON([]byte(o.Meta.Annotations[corev1.LastAppliedConfigAnnotation])) == nil
	applied.Kind = o.Kind
	return applied, isKnown
}

// claims reports whether an Application takes an object for its own. Argo CD keeps no inventory, and goes by the marks alone.
// Its default method depends on its version, so without a setting either mark counts.
func (t *Tools) claims(application, o *object.Object) bool {
	isNamed := func(instance string) bool {
		return strings.HasSuffix(instance, application.Meta.Name) && slices.Contains(t.applicationsNamed(instance), application)
	}
	instance, isOwn := instanceInID(o)
	method, installation := t.setting(application, "application.resourceTrackingMethod"), t.setting(application, "installationID")
	byLabel := isNamed(o.Meta.Labels[cmp.Or(t.setting(application, "application.instanceLabelKey"), commonInstanceLabel)])
	byID := isOwn && isNamed(instance) && (installation == "" || installation == o.Meta.Annotations[argoPrefix+"installation-id"])
	return (byLabel && (method == "" || method == "label")) || (byID && method != "label")
}

func hasSyncOption(o *object.Object, options ...string) bool {
	return slices.ContainsFunc(strings.Split(o.Meta.Annotations[argoPrefix+"sync-options"], ","), func(option string) bool {
		return slices.Contains(options, strings.TrimSpace(option))
	})
}
