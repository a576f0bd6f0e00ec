package rebase

import (
	"cmp"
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
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report"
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

// edit is one write to a Cluster's topology. owners are the field managers that its settings are to have.
type edit struct {
	from, to *object.Object
	owners   []metav1.ManagedFieldsEntry
}

// settingsOwners returns who owns a Cluster's class, its workers' classes and its variables.
func settingsOwners(cluster *object.Object) []metav1.ManagedFieldsEntry {
	owners := cluster.Clone()
	owners.RewriteFields(func(path fieldpath.Path) fieldpath.Path {
		isSetting := func(element fieldpath.PathElement) bool {
			return element.FieldName != nil && slices.Contains([]string{"classRef", "class", "variables"}, *element.FieldName)
		}
		if !object.IsWithin(path, topologyPath) || !slices.ContainsFunc(path, isSetting) {
			return nil
		}
		return path
	})
	return owners.Meta.ManagedFields
}

// apply makes an edit, hands its fields back, and reports it.
func (r *rebase) apply(ctx context.Context, one edit, reason string) error {
	written, err := r.write(ctx, one, false)
	if err != nil {
		return err
	}
	if err := cmp.Or(r.noteChange(one.from, one.to), r.handBack(ctx, written)); err != nil {
		return err
	}
	r.Journal.AnnounceRebase(ctx, written, r.name, reason)
	return nil
}

// write changes class and variables in one request, provided that the topology is still the one that was checked.
func (r *rebase) write(ctx context.Context, one edit, dryRun bool) (*object.Object, error) {
	return r.Endpoints.Source.OnConflict(ctx, one.from, func(current *object.Object) (*object.Object, error) {
		if current.Annotated(ownersAnnotation) && current.Class() == one.to.Class() {
			return current, nil // Our own write, whose reply was lost.
		}
		if !reflect.DeepEqual(topologyOf(current), topologyOf(one.from)) || r.Attempt.Mover().OtherHolder(current) != "" {
			return nil, fault.Temporary("%s changed after it was checked", current.Key())
		}
		saved, savedErr := json.Marshal(one.owners)
		patch, err := specPatch(one.from, one.to)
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
		return r.Endpoints.Source.MergePatch(ctx, current.Key(), body, kube.Write{Manager: manager, DryRun: dryRun})
	})
}

// handBack gives the topology's fields to the owners that the annotation names, and removes that.
func (r *rebase) handBack(ctx context.Context, cluster *object.Object) error {
	_, err := r.Endpoints.Source.Amend(ctx, cluster, manager, func(current *object.Object) (*object.Object, error) {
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

// specPatch returns a change as a JSON merge patch.
func specPatch(from, to *object.Object) (map[string]any, error) {
	before, beforeErr := json.Marshal(specOnly(from))
	after, afterErr := json.Marshal(specOnly(to))
	encoded, err := jsonpatch.CreateMergePatch(before, after)
	patch := &object.Object{}
	err = errors.Join(beforeErr, afterErr, err, patch.UnmarshalJSON(encoded))
	return patch.Body, err
}

// noteChange reports a change as a diff for people, and as a patch that kustomize and kubectl take.
func (r *rebase) noteChange(from, to *object.Object) error {
	key := from.Key()
	before, beforeErr := yaml.Marshal(specOnly(from))
	after, afterErr := yaml.Marshal(specOnly(to))
	patch, err := specPatch(from, to)
	if err := errors.Join(beforeErr, afterErr, err); err != nil {
		return err
	}
	patch["apiVersion"], patch["kind"] = from.Kind.GroupVersion().String(), key.Kind
	patch["metadata"] = map[string]string{"name": key.Name, "namespace": key.Namespace}
	encoded, err := yaml.Marshal(patch)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.Out.Report.Changes = append(r.Out.Report.Changes, report.Change{
		Cluster: key.Path(), Diff: udiff.Unified(key.String(), key.String(), string(before), string(after)), Patch: string(encoded),
	})
	return err
}
