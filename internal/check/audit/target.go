package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/check/providers"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

const restoreIt = "restore it from a backup before a controller makes a new one"

func (a *auditor) checkTarget() {
	target := a.Target
	for _, cluster := range target.Clusters {
		a.result.Clusters = append(a.result.Clusters, cluster.Key().Path())
		members := target.Members[cluster.Key()]
		for _, key := range a.essentialSecrets(cluster, members) {
			if target.find(key) == nil {
				a.found(RuleEssential, key, "the target lacks it, and "+cluster.Key().String()+" cannot do without it", restoreIt)
			}
		}
		if restore := a.restoreHolding(cluster.Key()); restore != "" && isPaused(cluster) {
			a.warnings = append(a.warnings, "restore "+restore+" keeps its Clusters paused, so they are not known to come to rest; wake them with `pivot unpause`, and audit again")
		} else {
			a.checkRest(cluster, members)
			a.checkTraces(cluster)
		}
		a.checkTraces(members...)
	}
	a.checkTraces(slices.Concat(target.Needed, target.Unused)...)
	for _, loose := range target.Dangling {
		if loose.Key.IsZero() {
			a.inherited(RuleDangling, loose.From.Key(), "it refers in "+loose.Path+" to an object that the target lacks", "create that, or take the reference out")
		} else if !a.excludes(loose.Key) {
			a.inherited(RuleDangling, loose.From.Key(), fmt.Sprintf("it refers in %s to %s, which the target lacks", loose.Path, loose.Key), "restore that from a backup, or take the reference out")
		}
	}
	for _, loose := range target.Orphaned {
		cause := "its owner " + loose.Key.String() + " is not on the target"
		if target.find(loose.Key) != nil {
			cause = "its reference to its owner " + loose.Key.String() + " has a UID that is not on the target"
		}
		a.found(RuleOwner, loose.From.Key(), cause, "restore the owner or mend the reference, since the garbage collector deletes what has no owner left")
	}
	a.checkReadable(target, "target")
}

// checkProviders finds those that the target's Clusters need, and that do not run there.
func (a *auditor) checkProviders() {
	target, kinds := a.Target, []object.Kinds{a.Target.References.Kinds}
	var ours []archive.Provider
	if a.Source != nil {
		ours, kinds = a.Source.Providers, append(kinds, a.Source.References.Kinds)
	}
	// A condition outlasts its controller. So it counts only where the providers run outside the cluster, and their webhooks are in place.
	isLookedAfter := target.hasWebhooks && slices.ContainsFunc(target.Clusters, pausing.Controlled)
	for _, shortfall := range providers.Compare(ours, target.Providers, providers.Unused(target.usedKinds(), kinds...)) {
		switch {
		case len(target.Clusters) == 0:
		case a.EndsRun || (shortfall.Unproven && isLookedAfter):
			a.warnings = append(a.warnings, shortfall.Object+": "+shortfall.Cause)
		default:
			a.result.Findings = append(a.result.Findings, shortfall.Problem)
		}
	}
}

// usedKinds are those of its Clusters, and of all that they have or need.
func (s *Side) usedKinds() sets.Set[schema.GroupKind] {
	used := sets.New[schema.GroupKind]()
	for _, objects := range slices.AppendSeq([][]*object.Object{s.Clusters, s.Needed}, maps.Values(s.Members)) {
		for _, o := range objects {
			used.Insert(o.Kind.GroupKind())
		}
	}
	return used
}

// essentialSecrets are those that a Cluster's controllers find by name, so that no reference shows their loss.
func (a *auditor) essentialSecrets(cluster *object.Object, members []*object.Object) (keys []object.Key) {
	secret := cluster.Key().SecretNamed
	present := len(slices.DeleteFunc(slices.Clone(object.KubeadmKeys), func(ending string) bool { return a.Target.find(secret(ending)) == nil }))
	var endings []string
	hasControlPlane := cluster.Has("spec", "controlPlaneRef")
	if present > 0 || hasControlPlane || pausing.Controlled(cluster) {
		endings = append(endings, "kubeconfig")
	}
	if present > 0 || (!hasControlPlane && slices.ContainsFunc(members, func(o *object.Object) bool { return o.Is(object.Machine) })) {
		endings = append(endings, "ca")
	}
	for _, member := range members {
		endings = append(endings, a.Target.Scope.Profiles.Of(member.Kind.GroupKind()).RequiredSecrets...)
		if member.Kind.Kind == "KubeadmControlPlane" && (present > 1 || pausing.Controlled(member)) {
			endings = append(endings, object.KubeadmKeys...)
		}
	}
	for _, ending := range endings {
		keys = append(keys, secret(ending))
	}
	if a.Plan != nil {
		for _, planned := range a.Plan.Objects {
			if key := a.Relocation.Key(planned.Key); planned.Fate != object.Left && key.IsCertificateOf(cluster.Key()) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func (a *auditor) checkRest(cluster *object.Object, members []*object.Object) {
	const unknownRest = " shows no sign of a controller, nor does either side, so it is not known to be at rest"
	// The rest of its status may have travelled with it.
	isLookedAfter := pausing.Controlled(cluster) || cluster.Has("status", "observedGeneration")
	switch key := cluster.Key(); {
	case cluster.Terminating():
		a.found(RuleUnrest, key, "it is being deleted", "wait until it is gone")
		return
	case isPaused(cluster):
		a.inherited(RuleUnrest, key, "it is paused on the target, so nothing looks after it", "finish its move, or lift the pause if it is yours")
		return
	case pausing.Controlled(cluster) || (!isLookedAfter && a.expectsControllers):
		if why := pausing.Unrest(cluster); why != "" {
			a.unready(cluster.Key(), key, why)
			return
		}
	case !isLookedAfter && !cluster.Has("status"):
		a.warnings = append(a.warnings, key.String()+unknownRest)
		return
	case cluster.Unprovisioned() != "":
		a.unready(cluster.Key(), key, cluster.Unprovisioned())
		return
	case !isLookedAfter:
		a.warnings = append(a.warnings, key.String()+unknownRest)
	}
	for _, member := range members {
		why := a.Target.Unready(member)
		if member.Is(object.MachinePool) && isLookedAfter {
			why = cmp.Or(why, pausing.Unrest(member))
		}
		if why != "" {
			a.unready(cluster.Key(), member.Key(), why)
		}
	}
}

// unready notes an object that is not at rest. A run with --allow unready may have taken it as it was.
func (a *auditor) unready(cluster, key object.Key, why string) {
	note, back := a.found, a.Relocation.Back()
	if a.EndsRun && a.Plan.Selection.Allows(config.AllowUnready, back.Key(cluster), back.Key(key)) {
		note = a.inherited
	}
	note(RuleUnrest, key, why, "wait, or look at the logs of the target's controllers")
}

func isPaused(o *object.Object) bool {
	return o.Annotated(clusterv1.PausedAnnotation) || (o.Is(object.Cluster) && o.Paused())
}

// checkTraces finds what a move leaves on an object only while it is open.
func (a *auditor) checkTraces(objects ...*object.Object) {
	for _, o := range objects {
		at := slices.IndexFunc(o.Meta.ManagedFields, object.IsMovers)
		switch {
		case at >= 0:
			move := strings.Split(o.Meta.ManagedFields[at].Manager, "/")[1]
			// An open move holds thousands, and has a finding of its own.
			if !a.isOpen(move) || o.Is(object.Cluster) {
				a.found(RuleTrace, o.Key(), "on the target it still has the field manager "+o.Meta.ManagedFields[at].Manager, "`pivot status` says how to finish move "+move)
			}
		case o.Annotated(clusterctlv1.DeleteForMoveAnnotation):
			a.found(RuleTrace, o.Key(), "on the target it has the annotation "+clusterctlv1.DeleteForMoveAnnotation+", so deleting it would leave its infrastructure behind", "remove the annotation")
		case isPaused(o) && !o.Is(object.Cluster):
			a.inherited(RuleUnrest, o.Key(), "it is paused on the target", "remove the annotation "+clusterv1.PausedAnnotation+", or accept it with --exclude")
		}
	}
}

// checkReadable does not let a kind that could not be listed pass for one without faults.
func (a *auditor) checkReadable(side *Side, name string) {
	for kind := range side.References.Unreadable {
		if selection.IsProviders(side.References.Kinds[kind], side.Scope.Profiles) && !side.Scope.Abandon.Has(kind) {
			a.note(RuleNotAudited, kind.String(), "the "+name+"'s user cannot list it", "grant the roles in docs/permissions.md, or go without it by --abandon-kind")
		}
	}
}
