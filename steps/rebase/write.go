package rebase

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
)

const (
	manager = object.Manager + "-rebase"
	// ownersAnnotation carries the topology's field owners from the write that takes their fields to the one that hands them back.
	ownersAnnotation = object.Manager + "-rebase-owners"
)

var topologyPath = fieldpath.MakePathOrDie("spec", "topology")

func topologyOf(cluster *object.Object) map[string]any {
	topology, _ := object.Field[map[string]any](cluster, "spec", "topology")
	return topology
}

// write changes class and variables in one request, provided that the topology is still the one that was checked.
func write(ctx context.Context, p flow.Parts, change class.Change, update class.Update, dryRun bool) (*object.Object, error) {
	return p.Endpoints.Source.OnConflict(ctx, update.Old, func(current *object.Object) (*object.Object, error) {
		if current.Annotated(ownersAnnotation) && current.Class() == update.New.Class() {
			return current, nil // Our own write, whose reply was lost.
		}
		if !reflect.DeepEqual(topologyOf(current), topologyOf(update.Old)) || p.Attempt.Mover().OtherHolder(current) != "" {
			return nil, fault.Temporary("%s changed after it was checked", current.Key())
		}
		converted, err := change.Apply(current)
		if err != nil {
			return nil, err
		}
		owners := converted.Clone()
		owners.RewriteFields(func(path fieldpath.Path) fieldpath.Path {
			if !object.IsWithin(path, topologyPath) {
				return nil
			}
			return path
		})
		saved, savedErr := json.Marshal(owners.Meta.ManagedFields)
		patch, err := specPatch(update)
		if err := errors.Join(savedErr, err); err != nil {
			return nil, err
		}
		patch["metadata"] = map[string]any{
			"uid": current.Meta.UID, "resourceVersion": current.Meta.ResourceVersion, "annotations": map[string]string{ownersAnnotation: string(saved)},
		}
		body, err := json.Marshal(patch)
		if err != nil {
			return nil, err
		}
		return p.Endpoints.Source.MergePatch(ctx, current.Key(), body, kube.Write{Manager: manager, DryRun: dryRun})
	})
}

// handBack gives the topology's fields to the owners that the annotation names, and removes that.
func handBack(ctx context.Context, p flow.Parts, cluster *object.Object) error {
	_, err := p.Endpoints.Source.Amend(ctx, cluster, manager, func(current *object.Object) (*object.Object, error) {
		if !current.Annotated(ownersAnnotation) {
			return current, nil
		}
		var owners []metav1.ManagedFieldsEntry
		if err := json.Unmarshal([]byte(current.Meta.Annotations[ownersAnnotation]), &owners); err != nil {
			return nil, fault.Fail("%s has a damaged annotation %s; remove it", current.Key(), ownersAnnotation)
		}
		restored := current.Clone()
		delete(restored.Meta.Annotations, ownersAnnotation)
		restored.Meta.ManagedFields = slices.DeleteFunc(restored.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == manager })
		for _, owner := range owners {
			restored.Grant(owner, object.FieldsOf(owner))
		}
		return restored, nil
	})
	return err
}

func specOnly(cluster *object.Object) map[string]any {
	return map[string]any{"spec": map[string]any{"topology": topologyOf(cluster)}}
}

// specPatch returns the update as a JSON merge patch.
func specPatch(update class.Update) (map[string]any, error) {
	before, beforeErr := json.Marshal(specOnly(update.Old))
	after, afterErr := json.Marshal(specOnly(update.New))
	encoded, err := jsonpatch.CreateMergePatch(before, after)
	patch := &object.Object{}
	err = errors.Join(beforeErr, afterErr, err, patch.UnmarshalJSON(encoded))
	return patch.Body, err
}

// describe returns the update as a diff for people, and as a patch that kustomize and kubectl take.
func describe(update class.Update) (report.Change, error) {
	key := update.Old.Key()
	before, beforeErr := yaml.Marshal(specOnly(update.Old))
	after, afterErr := yaml.Marshal(specOnly(update.New))
	patch, err := specPatch(update)
	if err := errors.Join(beforeErr, afterErr, err); err != nil {
		return report.Change{}, err
	}
	patch["apiVersion"], patch["kind"] = update.Old.Kind.GroupVersion().String(), key.Kind
	patch["metadata"] = map[string]string{"name": key.Name, "namespace": key.Namespace}
	encoded, err := yaml.Marshal(patch)
	return report.Change{Cluster: key.Path(), Diff: udiff.Unified(key.String(), key.String(), string(before), string(after)), Patch: string(encoded)}, err
}
