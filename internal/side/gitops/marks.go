package gitops

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// tracker is what applies one object.
type tracker struct {
	name string
	// tool is nil if it cannot be seen.
	tool *object.Object
	// doubt says why the tool's state does not settle what becomes of the object.
	doubt string
}

const unseen = "pivot cannot see it"

// HelmReleaseOf returns the Helm release that has installed an object, or "".
func HelmReleaseOf(o *object.Object) string {
	if name := o.Meta.Annotations["meta.helm.sh/release-name"]; name != "" {
		return o.Meta.Annotations["meta.helm.sh/release-namespace"] + "/" + name
	}
	return ""
}

// trackersOf goes by an object's marks, and by what the tools list. others has its owners.
func (t *Tools) trackersOf(o *object.Object, others map[object.Key]*object.Object) []tracker {
	var found []tracker
	for _, one := range t.byMarks(o) {
		if !t.isInherited(o, one, others) {
			found = append(found, one)
		}
	}
	for _, tool := range t.listing[o.Key()] {
		if !slices.ContainsFunc(found, func(known tracker) bool { return known.tool == tool }) {
			found = append(found, tracker{name: Describe(tool.Key()), tool: tool})
		}
	}
	if len(found) == 0 && wroteTo(o, "argocd-controller") {
		found = append(found, tracker{name: "Argo CD", doubt: "it has written to the object, whose marks name no Application that pivot can see"})
	}
	return found
}

func (t *Tools) byMarks(o *object.Object) (found []tracker) {
	labels, annotations := o.Meta.Labels, o.Meta.Annotations
	for _, kind := range fluxKinds {
		if key := appliedBy(kind, o); key.Name != "" {
			found = append(found, t.fluxTracker(key, o))
		}
	}
	if instance := t.instanceOf(o); instance != "" {
		found = append(found, t.argoTrackers(instance, o.Key())...)
	}
	// Rancher's other controllers set the same label, but do not go through Helm.
	id := annotations["objectset.rio.cattle.io/id"]
	if labels["objectset.rio.cattle.io/hash"] != "" && HelmReleaseOf(o) != "" {
		found = append(found, tracker{name: "Rancher Fleet's bundle " + cmp.Or(annotations["meta.helm.sh/release-name"], id), doubt: unseen})
	} else if bundle := cmp.Or(labels["fleet.cattle.io/bundle-name"], annotations["fleet.cattle.io/bundle-id"]); bundle != "" && o.Kind.Group != "fleet.cattle.io" {
		found = append(found, tracker{name: "Rancher Fleet's bundle " + bundle, doubt: unseen})
	} else if labels["objectset.rio.cattle.io/hash"] != "" && id != "" && annotations["objectset.rio.cattle.io/owner-gvk"] == "" {
		found = append(found, tracker{name: "Rancher Fleet's bundle " + id, doubt: unseen})
	}
	switch managed, sync := annotations["configmanagement.gke.io/managed"], annotations["configsync.gke.io/manager"]; {
	case managed == "disabled":
	case managed == "enabled" || sync != "" || labels["app.kubernetes.io/managed-by"] == "configmanagement.gke.io":
		found = append(found, tracker{name: strings.TrimSpace("Config Sync " + sync), doubt: unseen})
	}
	return found
}

func (t *Tools) fluxTracker(key object.Key, o *object.Object) tracker {
	found := tracker{name: Describe(key), tool: t.Objects[key]}
	switch {
	case found.tool == nil:
		found.doubt = unseen
	case found.tool.Has("spec", "kubeConfig"):
		found.tool, found.doubt = nil, "the one of that name here applies through a kubeconfig, perhaps to another cluster"
	case found.tool.Has("status", "inventory", "entries") && !slices.Contains(t.listing[o.Key()], found.tool):
		found.doubt = "the one of that name here does not list the object"
	case key.Is(Kustomization) && optsOut(o) && !found.tool.True("spec", "suspend"):
		found.doubt = "the object's mark that exempts it holds only if Git has it too"
	}
	return found
}

// instanceOf returns the Application that an object's marks name, or "".
func (t *Tools) instanceOf(o *object.Object) string {
	// No controller makes a Cluster from an annotated object, so any ID counts there.
	if instance, isOwn := instanceInID(o); instance != "" && (isOwn || o.Is(object.Cluster) || wroteTo(o, "argocd")) {
		return instance
	}
	instance := o.Meta.Labels[argoPrefix+"instance"]
	for _, settings := range t.settings {
		if label := settings.Text("data", "application.instanceLabelKey"); label != commonInstanceLabel {
			instance = cmp.Or(instance, o.Meta.Labels[label])
		}
	}
	if instance == "" && wroteTo(o, "argocd") {
		return o.Meta.Labels[commonInstanceLabel]
	}
	return instance
}

func (t *Tools) argoTrackers(instance string, key object.Key) (found []tracker) {
	missing := tracker{name: "Argo CD's Application " + instance, doubt: unseen}
	for _, application := range t.applicationsNamed(instance) {
		// The cluster may be registered under another name or address.
		if _, lists := resourcesOf(application)[key]; lists || t.isLocal(application) {
			found = append(found, tracker{name: Describe(application.Key()), tool: application})
		} else {
			missing.doubt = "the one of that name here deploys to another address"
		}
	}
	if len(found) == 0 {
		return []tracker{missing}
	}
	return found
}

// isInherited reports whether a controller has copied a tracker's marks to an object, from a template or from its owner.
func (t *Tools) isInherited(o *object.Object, one tracker, others map[object.Key]*object.Object) bool {
	if o.Is(object.Cluster) || wroteTo(o, appliers...) || slices.Contains(t.listing[o.Key()], one.tool) {
		return false
	}
	if _, isTopologys := o.Meta.Labels[clusterv1.ClusterTopologyOwnedLabel]; isTopologys || o.Annotated(clusterv1.TemplateClonedFromNameAnnotation) {
		return true
	}
	return slices.ContainsFunc(o.Meta.OwnerReferences, func(reference metav1.OwnerReference) bool {
		owner := others[object.KeyOf(object.OwnerKind(reference), o.Meta.Namespace, reference.Name)]
		return owner != nil && reference.Controller != nil && !owner.Is(object.Cluster) &&
			slices.ContainsFunc(t.byMarks(owner), func(its tracker) bool { return its.name == one.name })
	})
}

// appliers begin the names of the tools' field managers.
var appliers = []string{"kustomize-controller", "helm", "flux-operator", "argocd-controller", "fleetagent", "configsync"}

func wroteTo(o *object.Object, managers ...string) bool {
	return anyOf(o.Meta.ManagedFields, managers...)
}

func anyOf(entries []metav1.ManagedFieldsEntry, managers ...string) bool {
	return slices.ContainsFunc(entries, func(entry metav1.ManagedFieldsEntry) bool {
		isClient := strings.HasPrefix(entry.Manager, "flux-operator-") // A person's, such as flux-operator-ctl.
		return !isClient && slices.ContainsFunc(managers, func(prefix string) bool { return strings.HasPrefix(entry.Manager, prefix) })
	})
}
