package gitops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

const (
	argoPrefix       = "argocd.argoproj.io/"
	trackingID       = argoPrefix + "tracking-id"
	settingsName     = "argocd-cm"
	settingsSelector = "app.kubernetes.io/part-of=argocd"
	// commonInstanceLabel is Argo CD's default label for tracking, and also one that most Helm charts set.
	commonInstanceLabel = "app.kubernetes.io/instance"
)

// isLocal reports whether an Application is known to deploy to the cluster that it is on.
func (t *Tools) isLocal(application *object.Object) bool {
	server := strings.TrimSuffix(strings.TrimSuffix(application.Text("spec", "destination", "server"), "/"), ":443")
	return application.Text("spec", "destination", "name") == "in-cluster" ||
		(server != "" && slices.Contains([]string{"https://kubernetes.default.svc", "https://kubernetes.default.svc.cluster.local", strings.TrimSuffix(t.address, ":443")}, server))
}

// resourcesOf returns the objects that an Application's status lists, and whether Git has each.
func resourcesOf(application *object.Object) map[object.Key]bool {
	inGit := map[object.Key]bool{}
	for _, one := range application.Elements("status", "resources") {
		inGit[object.Key{Group: one.Text("group"), Kind: one.Text("kind"), Namespace: one.Text("namespace"), Name: one.Text("name")}] = !one.True("requiresPruning")
	}
	return inGit
}

// applicationsNamed resolves the name in a tracking mark: NAME in Argo CD's own namespace, and NAMESPACE_NAME elsewhere.
func (t *Tools) applicationsNamed(instance string) []*object.Object {
	return slices.DeleteFunc(slices.Clone(t.applications), func(application *object.Object) bool {
		key, home := application.Key(), application.Text("status", "controllerNamespace")
		return instance != key.Namespace+"_"+key.Name && (instance != key.Name || (home != "" && home != key.Namespace))
	})
}

// setting returns a value from the argocd-cm that an Application is under.
func (t *Tools) setting(application *object.Object, name string) string {
	home := cmp.Or(application.Text("status", "controllerNamespace"), application.Meta.Namespace)
	for _, settings := range t.settings {
		if settings.Meta.Namespace == home || len(t.settings) == 1 {
			return settings.Text("data", name)
		}
	}
	return ""
}

// instanceInID returns the Application that an object's tracking ID names, and whether the ID is about that very object.
// Controllers copy the annotation to what they make, and Argo CD then ignores it.
func instanceInID(o *object.Object) (instance string, isOwn bool) {
	instance, subject, _ := strings.Cut(o.Meta.Annotations[trackingID], ":")
	kind, path, _ := strings.Cut(subject, ":")
	namespace, name, _ := strings.Cut(path, "/")
	return instance, kind == o.Kind.Group+"/"+o.Kind.Kind && name == o.Meta.Name && (namespace == o.Meta.Namespace || o.Meta.Namespace == "")
}

// isAutomated reports whether the Application at a path syncs by itself.
func isAutomated(o *object.Object, path ...string) bool {
	policy, has := object.Field[map[string]any](o, append(path, "spec", "syncPolicy", "automated")...)
	return has && policy["enabled"] != false
}

func cascades(application *object.Object) bool {
	return application.Terminating() && slices.ContainsFunc(application.Meta.Finalizers, func(finalizer string) bool {
		return strings.HasPrefix(finalizer, "resources-finalizer.")
	})
}

func applicationState(application *object.Object) (State, string) {
	switch phase := application.Text("status", "operationState", "phase"); {
	case cascades(application):
		return Busy, "it is being deleted, with its objects"
	case isAutomated(application) && application.Meta.Annotations[argoPrefix+"skip-reconcile"] == "true":
		return Unproven, "nothing acknowledges its skip-reconcile annotation"
	case isAutomated(application):
		return Running, "it syncs automatically"
	case application.Has("operation") || phase == "Running" || phase == "Terminating":
		return Busy, "a sync is under way"
	}
	return Stopped, ""
}

// setState says whether an ApplicationSet would give one of its Applications its automatic sync back.
func setState(set *object.Object, application string) (State, string) {
	switch {
	case set.Text("spec", "strategy", "type") == "RollingSync":
		return Unproven, "it starts syncs itself"
	case leavesSyncPolicy(set, application): // A policy of create-only proves nothing: the controller may be set to ignore it.
		return Stopped, ""
	case isAutomated(set, "spec", "template"):
		return Running, "it resets its Applications"
	case strings.Contains(set.Text("spec", "templatePatch"), "automated"):
		return Unproven, "its templatePatch may turn automatic sync on"
	}
	return Stopped, ""
}

func leavesSyncPolicy(set *object.Object, application string) bool {
	return slices.ContainsFunc(set.Elements("spec", "ignoreApplicationDifferences"), func(ignored *object.Object) bool {
		pointers, _ := object.Field[[]any](ignored, "jsonPointers")
		expressions, _ := object.Field[[]any](ignored, "jqPathExpressions")
		return cmp.Or(ignored.Text("name"), application) == application && slices.ContainsFunc(slices.Concat(pointers, expressions), func(path any) bool {
			return slices.Contains([]string{"/spec", "/spec/syncPolicy", "/spec/syncPolicy/automated"}, strings.ReplaceAll(fmt.Sprint(path), ".", "/"))
		})
	})
}
