package store

import (
	"context"
	"encoding/json"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

const waveKey, waveComponent = "wave.json", "wave"

// WaveStore reads and writes a wave: one ConfigMap, which all the pods of a run share.
type WaveStore struct {
	cluster *kube.Cluster
	key     object.Key
}

// WaveOn returns the store of the named wave.
func WaveOn(source *kube.Cluster, namespace, name string) WaveStore {
	return WaveStore{cluster: source, key: object.KeyOf(object.ConfigMap, namespace, "wave-"+name)}
}

// RebaseOn returns the store of the named rebase's wave, and that of its Lease.
func RebaseOn(source *kube.Cluster, namespace, name string) (WaveStore, *Store) {
	key := object.KeyOf(object.ConfigMap, namespace, "rebase-"+name)
	return WaveStore{cluster: source, key: key}, &Store{cluster: source, namespace: namespace, name: key.Name}
}

// Waves returns a cluster's waves and rebases, and why each other one cannot be read.
func Waves(ctx context.Context, cluster *kube.Cluster, namespace string) (waves []*record.Wave, unreadable []error, _ error) {
	listing, err := cluster.List(ctx, object.ConfigMap, namespace, labels.FormatLabels(Labels(waveComponent)))
	for _, stored := range listing.Objects {
		if wave, err := (WaveStore{key: stored.Key()}).decode(stored); err != nil {
			unreadable = append(unreadable, err)
		} else {
			waves = append(waves, wave)
		}
	}
	return waves, unreadable, err
}

// Load reads the wave, and returns nil if there is none.
func (s WaveStore) Load(ctx context.Context) (*record.Wave, error) {
	stored, err := s.cluster.Get(ctx, s.key)
	if stored == nil {
		return nil, err
	}
	return s.decode(stored)
}

func (s WaveStore) decode(stored *object.Object) (*record.Wave, error) {
	wave, err := record.DecodeWave(stored.Text("data", waveKey))
	if errors.Is(err, record.ErrNewer) {
		return nil, fault.Fail("the plan in %s has the %w, and this pivot reads up to %d; use the release that wrote it", s.key, err, record.WaveFormat)
	} else if err != nil {
		return nil, fault.Fail("the plan in %s is damaged; delete it and run the command again, which finds open batches by their own records", s.key)
	}
	return wave, nil
}

// Replace stores a new plan. A run that still works on the old one starts no more batches.
func (s WaveStore) Replace(ctx context.Context, wave *record.Wave) error {
	if err := s.cluster.EnsureNamespace(ctx, metav1.ObjectMeta{Name: s.key.Namespace}); err != nil {
		return err
	}
	want, err := s.encode(wave)
	if err != nil {
		return err
	}
	return s.cluster.Put(ctx, want)
}

// Edit changes the stored wave by compare-and-swap, if it is still that plan. edit may be called more than once.
func (s WaveStore) Edit(ctx context.Context, plan string, edit func(*record.Wave)) (wave *record.Wave, err error) {
	replaced := fault.Fail("the plan in %s was deleted or replaced by another run's, so this run starts no more batches; let that one finish", s.key)
	stored, err := s.cluster.Get(ctx, s.key)
	if err != nil {
		return nil, err
	} else if stored == nil {
		return nil, replaced
	}
	_, err = s.cluster.OnConflict(ctx, stored, func(current *object.Object) (*object.Object, error) {
		if wave, err = s.decode(current); err != nil {
			return nil, err
		} else if wave.Plan != plan {
			return nil, replaced
		}
		edit(wave)
		want, err := s.encode(wave)
		if err != nil || want.Text("data", waveKey) == current.Text("data", waveKey) {
			return current, err
		}
		want.Meta.UID, want.Meta.ResourceVersion = current.Meta.UID, current.Meta.ResourceVersion
		return s.cluster.Update(ctx, want, kube.Write{Manager: object.Manager})
	})
	return wave, err
}

func (s WaveStore) encode(wave *record.Wave) (*object.Object, error) {
	text, err := json.Marshal(wave)
	if err != nil {
		return nil, err
	}
	return object.From(object.ConfigMap.WithVersion("v1"), corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.key.Namespace, Name: s.key.Name, Labels: Labels(waveComponent)},
		Data:       map[string]string{waveKey: string(text)},
	})
}
