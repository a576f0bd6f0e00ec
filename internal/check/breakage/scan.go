// Package breakage finds what stays on the source and uses something that leaves it.
//
// Its findings are advice. They never refuse a move, and what cannot be read is a warning.
package breakage

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/side/survey"
)

const (
	// mostOfKind and longestRetry keep the search from holding up a move. It is only advice.
	mostOfKind   = 5000
	longestRetry = 10 * time.Second
	argoClusters = "argocd.argoproj.io/secret-type=cluster"
	helmReleases = "owner=helm,status=deployed"
)

var builtIn = []schema.GroupKind{
	{Group: "apps", Kind: "Deployment"}, {Group: "apps", Kind: "StatefulSet"}, {Group: "apps", Kind: "DaemonSet"},
	{Group: "batch", Kind: "CronJob"}, {Group: "batch", Kind: "Job"}, {Kind: "Pod"}, {Group: "networking.k8s.io", Kind: "Ingress"},
}

// Candidates are the objects outside Cluster API that could use one of its objects.
type Candidates struct {
	Objects []*object.Object
	// Gaps say what could not be searched.
	Gaps []string
}

// Scanner reads a source's Candidates once, however many batches ask for them.
type Scanner struct {
	// Whole searches every object, as a verdict needs, of all kinds but the Abandoned.
	Whole     bool
	Abandoned sets.Set[schema.GroupKind]

	stop   context.CancelFunc
	once   sync.Once
	result func() (Candidates, error)
}

// Begin starts to read in the background, unless it has already. It returns the way to wait for the result.
// namespace is that of the move, or "" for all.
func (s *Scanner) Begin(ctx context.Context, source *kube.Cluster, namespace string) func() Candidates {
	s.once.Do(func() {
		options := source.Options
		options.RetryTimeout, options.Warn = min(options.RetryTimeout, longestRetry), func(string) {}
		quiet := source.With(options)
		// The batch that asks first may end before the others.
		lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
		s.stop, s.result = stop, kube.Ahead(func() (Candidates, error) { return s.scan(lasting, quiet, namespace), nil })
	})
	return func() Candidates {
		done := make(chan Candidates, 1)
		go func() {
			found, _ := s.result() // Each failure is a gap.
			done <- found
		}()
		select {
		case found := <-done:
			return found
		case <-ctx.Done():
			return Candidates{}
		}
	}
}

// Stop ends a search that is still going.
func (s *Scanner) Stop() {
	if s.stop != nil {
		s.stop()
	}
}

func (s *Scanner) scan(ctx context.Context, source *kube.Cluster, namespace string) (found Candidates) {
	kinds := append(slices.DeleteFunc(slices.Clone(builtIn), func(kind schema.GroupKind) bool { return !source.Serves(kind) }), object.Secret)
	for groupKind, kind := range source.Kinds {
		// Scanners write reports by the thousand, and a report uses nothing.
		if kind.Custom && kind.Collectable && !survey.ReadsWhole(kind) && !strings.HasSuffix(kind.Kind, "Report") {
			kinds = append(kinds, groupKind)
		}
	}
	kinds = slices.DeleteFunc(kinds, s.Abandoned.Has)
	var mutex sync.Mutex
	gaps := map[string][]string{}
	// Few at a time, so that the move's own requests go first.
	_ = kube.Each(kube.WithoutAwaitingConversion(ctx), max(source.Concurrency/4, 1), kinds, func(ctx context.Context, kind schema.GroupKind) error {
		objects, gap := s.scanKind(ctx, source, kind, namespace)
		mutex.Lock()
		defer mutex.Unlock()
		found.Objects = append(found.Objects, objects...)
		if gap != "" {
			gaps[gap] = append(gaps[gap], kind.String())
		}
		return nil
	})
	for why, kinds := range gaps {
		slices.Sort(kinds)
		found.Gaps = append(found.Gaps, fmt.Sprintf("what uses the Clusters on the source may be missing from this report, because %s: %s", why, strings.Join(kinds, ", ")))
	}
	slices.Sort(found.Gaps)
	slices.SortFunc(found.Objects, func(a, b *object.Object) int { return a.Key().Compare(b.Key()) })
	return found
}

func (s *Scanner) scanKind(ctx context.Context, source *kube.Cluster, kind schema.GroupKind, namespace string) (objects []*object.Object, gap string) {
	seen := 0
	see := func(page []*object.Object) bool {
		for _, o := range page {
			// A Pod or a Job is named through whatever made it.
			if kind.Kind != "Pod" && kind.Kind != "Job" || len(o.Meta.OwnerReferences) == 0 {
				objects = append(objects, trimmed(o))
			}
		}
		seen += len(page)
		return seen < mostOfKind || kind == object.Secret || (s.Whole && kind.Kind != "Pod")
	}
	visit := func(namespace string) (ended bool, err error) {
		if kind != object.Secret {
			return source.Visit(ctx, kind, namespace, see)
		}
		secrets, err := kube.Collect(ctx, 2, []string{argoClusters, helmReleases}, func(ctx context.Context, selector string) ([]*object.Object, error) {
			return source.ListCached(ctx, kind, namespace, selector)
		})
		return see(secrets), err
	}
	where := ""
	if kind.Kind == "Pod" || kind.Kind == "Job" { // They are many, and can mount only their own namespace's Secrets.
		where = namespace
	}
	ended, err := visit(where)
	if (fault.IsForbidden(err) || (err == nil && !ended)) && where != namespace && source.Kinds[kind].Namespaced {
		gap, seen = "these kinds were searched in full only in namespace "+namespace, 0
		objects = slices.DeleteFunc(objects, func(o *object.Object) bool { return o.Meta.Namespace == namespace })
		ended, err = visit(namespace)
	}
	if kind == object.Secret && err == nil {
		err = addServers(ctx, source, objects)
	}
	switch {
	case err != nil:
		return objects, "these kinds could not be listed"
	case !ended && kind.Kind != "Pod":
		return objects, fmt.Sprintf("only the first %d objects of these kinds were searched", mostOfKind)
	}
	return objects, gap
}

// trimmed keeps what could name another object.
func trimmed(o *object.Object) *object.Object {
	kept := &object.Object{Kind: o.Kind, Meta: o.Meta, Body: map[string]any{"spec": o.Body["spec"]}}
	kept.Meta.ManagedFields = nil
	return kept
}

// addServers reads where each Argo CD cluster Secret leads, unless its labels say. It keeps no credential.
func addServers(ctx context.Context, source *kube.Cluster, secrets []*object.Object) error {
	return kube.Each(ctx, source.Concurrency, secrets, func(ctx context.Context, secret *object.Object) error {
		if secret.Meta.Labels[argoClusterNamespace] != "" || releaseIn(secret) != "" {
			return nil
		}
		whole, err := source.With(source.Options).Get(ctx, secret.Key()) // A connection of its own forgets the data.
		for _, field := range []string{"server", "name"} {
			if whole != nil {
				value, _ := base64.StdEncoding.DecodeString(whole.Text("data", field)) // The server has checked it.
				secret.Body[field] = string(value)
			}
		}
		return err
	})
}
