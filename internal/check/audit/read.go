package audit

import (
	"context"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/kube/admission"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// Read lists one side once, and then reads what the listing shows to be missing from it.
func Read(ctx context.Context, cluster *kube.Cluster, namespace, recordNamespace string, scope selection.Scope) (*Side, error) {
	side := &Side{Scope: scope, ID: string(cluster.ID), Server: cluster.Config.Host, cluster: cluster, unread: sets.New[object.Key]()}
	providers := kube.Ahead(func() ([]archive.Provider, error) { return source.Live{Cluster: cluster}.Providers(ctx) })
	records := kube.Ahead(func() ([]store.Listed, error) { return store.List(ctx, cluster, recordNamespace) })
	surveyed, err := source.Live{Cluster: cluster}.Survey(ctx, source.Query{Namespace: namespace, Scope: scope})
	if err == nil {
		err = surveyed.Until(ctx, func() selection.Unseen {
			side.Inspection = selection.Inspect(surveyed.Inventory, scope)
			return side.Unseen
		})
	}
	if err != nil {
		return nil, fault.RefuseDenial(err)
	}
	if side.Records, err = records(); fault.IsForbidden(err) {
		side.Gaps = append(side.Gaps, "the "+cluster.Side+"'s records were not read: "+err.Error())
		cluster.Warn(side.Gaps[0])
	} else if err != nil {
		return nil, err
	}
	side.survey = surveyed
	if side.Providers, err = providers(); fault.IsForbidden(err) { // A user of one namespace may not.
		side.Gaps, err = append(side.Gaps, "the "+cluster.Side+"'s providers were not read: "+err.Error()), nil
	} else if err == nil && len(side.Providers) == 0 && cluster.Side == kube.Target {
		webhooks, _ := admission.Read(ctx, cluster) // What cannot be read is no evidence.
		side.hasWebhooks = slices.ContainsFunc(webhooks.For(admissionv1.Create, cluster.Kinds[object.Cluster]), admission.Controller.IsProviders)
	}
	return side, err
}

func (s *Side) readClusterRoleBindings(ctx context.Context) error {
	listing, err := s.cluster.List(ctx, object.ClusterRoleBinding, "", "")
	if fault.IsForbidden(err) {
		s.Gaps, err = append(s.Gaps, "the "+s.cluster.Side+"'s ClusterRoleBindings were not read: "+err.Error()), nil
	}
	for _, o := range listing.Objects {
		s.References.Objects[o.Key()] = o
	}
	return err
}
