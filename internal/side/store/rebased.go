package store

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

const rebasedKey, rebasedComponent = "rebased.json", "rebased"

// RebasedStore keeps the way back from each class map that a Cluster has had. Each is a Secret, because a variable may be a password.
type RebasedStore struct {
	Cluster   *kube.Cluster
	Namespace string
}

func (s RebasedStore) key(rebased *record.Rebased) object.Key {
	return object.KeyOf(object.Secret, s.Namespace, "rebased-"+string(rebased.UID)+"-"+record.Digest([]byte(strings.Join(rebased.ClassMap, ",")))[:8])
}

func rebasedLabels(name string) map[string]string {
	return labels.Merge(Labels(rebasedComponent), labels.Set{"app.kubernetes.io/instance": record.Digest([]byte(name))[:16]})
}

// List returns those of the named rebase, by Cluster.
func (s RebasedStore) List(ctx context.Context, name string) ([]*record.Rebased, error) {
	listing, err := s.Cluster.List(ctx, object.Secret, s.Namespace, labels.FormatLabels(rebasedLabels(name)))
	var all []*record.Rebased
	for _, stored := range listing.Objects {
		content, _ := base64.StdEncoding.DecodeString(stored.Text("data", rebasedKey)) // The server has checked it.
		rebased, err := record.DecodeRebased(content)
		if err != nil {
			return nil, fault.Fail("%s cannot be read: %w; use the pivot that wrote it, or delete it and so give up that Cluster's rollback", stored.Key(), err)
		}
		all = append(all, rebased)
	}
	slices.SortFunc(all, func(a, b *record.Rebased) int { return a.Cluster.Compare(b.Cluster) })
	return all, fault.RefuseDenial(err)
}

// Save replaces what the Cluster had for that class map.
func (s RebasedStore) Save(ctx context.Context, rebased *record.Rebased) error {
	content, err := json.Marshal(rebased)
	if err != nil {
		return err
	}
	secret, err := object.From(object.Secret.WithVersion("v1"), corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.key(rebased).Name, Labels: rebasedLabels(rebased.Name)},
		Data:       map[string][]byte{rebasedKey: content},
	})
	if err != nil {
		return err
	}
	return s.Cluster.Put(ctx, secret)
}

// Drop deletes a Cluster's, if there is one.
func (s RebasedStore) Drop(ctx context.Context, rebased *record.Rebased) error {
	return s.Cluster.Drop(ctx, s.key(rebased))
}
