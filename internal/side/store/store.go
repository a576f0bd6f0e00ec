// Package store keeps records, mirrors and wave plans in ConfigMaps, and saves them by compare-and-swap. A Lease admits one step at a time.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

const (
	headKey, checksumKey, partsKey, entriesKey = "record.json", "checksum", "parts", "objects.jsonl.gz"
	managedByLabel, componentLabel             = "app.kubernetes.io/managed-by", "app.kubernetes.io/component"
	recordComponent, mirrorComponent           = "record", "mirror"
	// partSize keeps each ConfigMap well under the server's 1 MiB.
	partSize = 700 << 10
)

// ErrRaced says that another process saved the record since this one read it.
var ErrRaced = errors.New("another process changed the move's record")

var errTorn = errors.New("it does not match its checksum")

// Store reads and writes one record: a ConfigMap, and further immutable ones for entries that do not fit into it.
type Store struct {
	cluster         *kube.Cluster
	namespace, name string
	component       string
	// stored is the ConfigMap as it was last read or written. Its resourceVersion is what Save compares.
	stored *corev1.ConfigMap
}

// OnSource returns the store of a move's record.
func OnSource(source *kube.Cluster, namespace, move string) *Store {
	return &Store{cluster: source, namespace: namespace, name: "move-" + move, component: recordComponent}
}

// OnTarget returns the store of a move's mirror. Two sources may send moves of one name to a target.
func OnTarget(target *kube.Cluster, namespace, move string, source types.UID) *Store {
	name := "mirror-" + record.Digest([]byte(source))[:8] + "-" + move
	return &Store{cluster: target, namespace: namespace, name: name, component: mirrorComponent}
}

// Labels mark what the mover keeps in the record namespace.
func Labels(component string) map[string]string {
	return map[string]string{managedByLabel: object.Manager, componentLabel: component}
}

// IsOwn reports whether an object has those labels.
func IsOwn(o *object.Object) bool { return o.Meta.Labels[managedByLabel] == object.Manager }

// IsOn reports whether the store is on the cluster with this identity.
func (s *Store) IsOn(cluster types.UID) bool { return s.cluster.ID == cluster }

// Revision changes whenever the stored record does.
func (s *Store) Revision() string {
	if s.stored == nil {
		return ""
	}
	return s.stored.Data[checksumKey]
}

// Load reads the record, and returns nil if there is none.
func (s *Store) Load(ctx context.Context) (*record.Record, error) {
	for tornVersion := ""; ; {
		stored, err := s.get(ctx, s.name)
		s.stored = stored
		if stored == nil || err != nil {
			return nil, err
		}
		if stored.ResourceVersion == tornVersion {
			return nil, unreadable(s.cluster, stored.ObjectMeta, errTorn)
		}
		// A save between these reads may have deleted the old parts, so a mismatch is read again.
		r, err := s.assemble(ctx, stored)
		if !errors.Is(err, errTorn) {
			return r, err
		}
		tornVersion = stored.ResourceVersion
	}
}

func (s *Store) assemble(ctx context.Context, stored *corev1.ConfigMap) (*record.Record, error) {
	whole := record.Encoded{Head: stored.Data[headKey], Entries: stored.BinaryData[entriesKey]}
	r, err := record.DecodeHead(whole.Head)
	if err != nil {
		return nil, unreadable(s.cluster, stored.ObjectMeta, err)
	}
	for _, name := range partNames(stored) {
		part, err := s.get(ctx, name)
		if err != nil {
			return nil, err
		} else if part != nil {
			whole.Entries = slices.Concat(whole.Entries, part.BinaryData[entriesKey])
		}
	}
	if whole.Checksum() != stored.Data[checksumKey] {
		return nil, errTorn
	}
	if err := record.DecodeEntries(r, whole.Entries); err != nil {
		return nil, unreadable(s.cluster, stored.ObjectMeta, err)
	}
	return r, nil
}

func unreadable(cluster *kube.Cluster, meta metav1.ObjectMeta, cause error) error {
	where := fmt.Sprintf("the record in ConfigMap %s/%s on the %s", meta.Namespace, meta.Name, cluster.Side)
	if errors.Is(cause, record.ErrNewer) {
		return fault.Fail("%s has the %w, and this pivot reads up to %d; nothing was changed: use the release that wrote it", where, cause, record.Format)
	}
	return fault.Fail("%s is damaged: %w; nothing was changed: see \"A damaged record\" in docs/runbook.md", where, cause)
}

// Save writes the record if the stored one is still the one that this Store last saw, and returns ErrRaced if not.
func (s *Store) Save(ctx context.Context, r *record.Record) error {
	whole, err := record.Encode(r)
	if err != nil {
		return err
	}
	return s.save(ctx, whole)
}

// SaveBoth saves to two stores concurrently.
func SaveBoth(ctx context.Context, r *record.Record, first, second *Store) error {
	whole, err := record.Encode(r)
	if err != nil {
		return err
	}
	other := make(chan error)
	go func() { other <- second.save(ctx, whole) }()
	return cmp.Or(first.save(ctx, whole), <-other)
}

func (s *Store) save(ctx context.Context, whole record.Encoded) error {
	if whole.Checksum() == s.Revision() {
		return nil
	}
	if s.stored == nil {
		if err := s.cluster.EnsureNamespace(ctx, metav1.ObjectMeta{Name: s.namespace}); err != nil {
			return err
		}
	}
	parts := slices.Collect(slices.Chunk(whole.Entries, partSize))
	head := s.configMap(s.name, s.component, parts[0])
	head.Data = map[string]string{headKey: whole.Head, checksumKey: whole.Checksum()}
	for _, content := range parts[1:] {
		// Named after the whole record, so that cleaning up after one save never touches another's parts.
		part := s.configMap(s.name+"-"+record.Digest(append([]byte(whole.Checksum()), content...))[:16], s.component+"-part", content)
		part.Immutable = new(true)
		if _, err := s.write(ctx, part, s.cluster.Create); err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
		head.Data[partsKey] += part.Name + "\n"
	}
	previous := s.stored
	if err := s.swap(ctx, head); err != nil {
		return err
	}
	s.dropParts(ctx, previous)
	return nil
}

func (s *Store) swap(ctx context.Context, head *corev1.ConfigMap) error {
	send := s.cluster.Create
	if s.stored != nil {
		send, head.UID, head.ResourceVersion = s.cluster.Update, s.stored.UID, s.stored.ResourceVersion
	}
	written, err := s.write(ctx, head, send)
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		// Either another process won, or our own write did and its reply was lost.
		if written, err = s.get(ctx, s.name); err == nil && (written == nil || written.Data[checksumKey] != head.Data[checksumKey]) {
			return fault.Temporary("%w on the %s; run the command again", ErrRaced, s.cluster.Side)
		}
	}
	if err == nil {
		s.stored = written
	}
	return err
}

// dropParts is only tidying, so a failure does not fail the save.
func (s *Store) dropParts(ctx context.Context, replaced *corev1.ConfigMap) {
	for _, name := range partNames(replaced) {
		part, err := s.cluster.Get(ctx, object.KeyOf(object.ConfigMap, s.namespace, name))
		if part != nil {
			_, err = s.cluster.Delete(ctx, part)
		}
		if err != nil {
			s.cluster.Warn("an unused part of the record was left behind: " + err.Error())
		}
	}
}

func partNames(head *corev1.ConfigMap) []string {
	if head == nil {
		return nil
	}
	return strings.Fields(head.Data[partsKey])
}

func (s *Store) configMap(name, component string, entries []byte) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: name, Labels: Labels(component)},
		BinaryData: map[string][]byte{entriesKey: entries},
	}
}

func (s *Store) get(ctx context.Context, name string) (*corev1.ConfigMap, error) {
	found, err := s.cluster.Get(ctx, object.KeyOf(object.ConfigMap, s.namespace, name))
	if found == nil {
		return nil, err
	}
	typed := &corev1.ConfigMap{}
	return typed, found.Into(typed)
}

type sender func(context.Context, *object.Object, kube.Write) (*object.Object, error)

func (s *Store) write(ctx context.Context, typed *corev1.ConfigMap, send sender) (*corev1.ConfigMap, error) {
	request, err := object.From(object.ConfigMap.WithVersion("v1"), typed)
	if err != nil {
		return nil, err
	}
	answer, err := send(ctx, request, kube.Write{Manager: object.Manager})
	if err != nil {
		return nil, err
	}
	written := &corev1.ConfigMap{}
	return written, answer.Into(written)
}
