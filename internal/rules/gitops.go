package rules

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/pausing"
)

// gitOps refuses a Cluster that a tool would put back on the source, unpaused and without its certificate authority.
func gitOps(_ context.Context, m *move.Move, view *move.View) ([]fault.Problem, error) {
	var problems []fault.Problem
	for _, cluster := range view.Clusters() {
		if tracker := trackerOf(cluster.Object); tracker != "" && m.Origin == nil && !m.Allows(config.AllowGitOps) {
			problems = append(problems, fault.Problem{
				Rule: config.AllowGitOps, Object: cluster.Key().String(), Cause: tracker + " would recreate it on the source",
				Remedy: "suspend that as docs/gitops.md shows, and then give --allow gitops",
			})
		}
		if managers := pausing.OtherOwners(cluster.Object); len(managers) > 0 && !cluster.Paused() {
			m.Report.Warn(fmt.Sprintf("%s: %s owns spec.paused, and could unpause it during the move", cluster.Key(), strings.Join(managers, " and ")))
		}
	}
	return problems, nil
}

// trackerOf names the Flux or Argo CD object whose tracking marks are on o, or returns "".
func trackerOf(o *object.Object) string {
	labels := o.Meta.Labels
	for _, flux := range [][2]string{{"kustomize.toolkit.fluxcd.io", "Kustomization"}, {"helm.toolkit.fluxcd.io", "HelmRelease"}} {
		if name := labels[flux[0]+"/name"]; name != "" {
			return fmt.Sprintf("Flux's %s %s/%s", flux[1], labels[flux[0]+"/namespace"], name)
		}
	}
	application, _, _ := strings.Cut(o.Meta.Annotations["argocd.argoproj.io/tracking-id"], ":")
	if application == "" {
		application = labels["argocd.argoproj.io/instance"]
	}
	// Argo CD's older label is also Helm's, so it counts only where Argo CD has written to the object.
	if application == "" && slices.ContainsFunc(o.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return strings.HasPrefix(entry.Manager, "argocd")
	}) {
		application = labels["app.kubernetes.io/instance"]
	}
	if application == "" {
		return ""
	}
	return "Argo CD's Application " + application
}
