package stage

import (
	"context"
	"errors"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

var errNewKinds = errors.New("the source's CRDs have changed")

// watches tell a follower when to look again. They carry only metadata.
type watches struct {
	flow.Parts
	onSource, onTarget sets.Set[kube.Place]
	// changed says that the source has been written, and broken why a watch has ended.
	changed chan struct{}
	broken  chan error
}

func newWatches(p flow.Parts) *watches {
	return &watches{Parts: p, onSource: sets.New[kube.Place](), onTarget: sets.New[kube.Place](), changed: make(chan struct{}, 1), broken: make(chan error, 1)}
}

// cover watches whatever may join a snapshot's selection, from the moment of that snapshot on, and the places of its copies.
func (w *watches) cover(ctx context.Context, s *snapshot.Snapshot) {
	if len(w.onSource) == 0 {
		go func() { w.fail(w.watchKinds(ctx)) }()
	}
	namespace, relocation := w.Attempt.Selection.Namespace, w.Attempt.Relocation()
	places, copies := sets.New[kube.Place](), sets.New[kube.Place]()
	kinds := s.WatchedKinds(w.Attempt.ListedKinds())
	for kind := range s.Survey.Since {
		isOfTenants := w.Attempt.Selection.WithNamespace && slices.Contains(selection.NamespaceKinds, kind)
		if served := s.Survey.Kinds[kind]; served.Namespaced && (served.Custom || isOfTenants || slices.Contains(kinds, kind)) {
			places.Insert(kube.Place{Kind: kind, Namespace: namespace})
		}
	}
	for key := range s.Plan.Items {
		if namespace == "" {
			key.Namespace = ""
		}
		places.Insert(kube.Place{Kind: key.GroupKind(), Namespace: key.Namespace})
		if w.Endpoints.Target.Serves(key.GroupKind()) {
			copies.Insert(kube.Place{Kind: key.GroupKind(), Namespace: relocation.Key(key).Namespace})
		}
	}
	for place := range places.Difference(w.onSource) {
		w.onSource.Insert(place)
		since := s.Survey.Since[place.Kind]
		go func() { w.fail(w.Endpoints.Source.Follow(ctx, place, since, w.noteOriginal)) }()
	}
	for place := range copies.Difference(w.onTarget) {
		w.onTarget.Insert(place)
		go func() {
			w.fail(w.Endpoints.Target.Follow(ctx, place, "", func(key object.Key, event *kube.Event) {
				w.Settled.Saw(relocation.Back().Key(key), event.Head.ResourceVersion)
			}))
		}()
	}
}

func (w *watches) noteOriginal(key object.Key, event *kube.Event) {
	if key.Is(object.ConfigMap) && key.Namespace == w.Request.Options.RecordNamespace {
		if o, err := event.Object(); err == nil && store.IsOwn(o) { // Other moves write their records at every step.
			return
		}
	}
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// watchKinds ends when a provider is installed or upgraded, since only a new connection knows its kinds.
func (w *watches) watchKinds(ctx context.Context) error {
	crds := apiextensionsv1.Kind("CustomResourceDefinition")
	listing, err := w.Endpoints.Source.ListMetadata(ctx, crds, "")
	if err != nil {
		return err
	}
	return w.Endpoints.Source.Follow(ctx, kube.Place{Kind: crds}, listing.ResourceVersion, func(object.Key, *kube.Event) { w.fail(errNewKinds) })
}

func (w *watches) fail(err error) {
	select {
	case w.broken <- err:
	default:
	}
}

// drain forgets the changes so far, for a round that is about to read them.
func (w *watches) drain() {
	select {
	case <-w.changed:
	default:
	}
}
