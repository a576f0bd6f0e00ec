// Package source is where a move's originals come from: a live cluster, or a backup that stands in for one.
package source

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/survey"
)

// Source has the originals.
type Source interface {
	// Kinds returns the kinds that it has.
	Kinds() object.Kinds
	// Side returns its identity, as a record names it.
	Side() record.Side
	// RequireNamespace fails if it lacks Cluster API, or this namespace. "" stands for all.
	RequireNamespace(ctx context.Context, name string) error
	// Select reads what a query needs, and selects.
	Select(ctx context.Context, query Query) (*survey.Survey, *selection.Plan, error)
	// Objects returns at least those of the objects that it has.
	Objects(ctx context.Context, keys []object.Key) (map[object.Key]*object.Object, error)
	// Namespace returns what a copy of a namespace should have: its annotations, and its labels, which an identity may select on.
	Namespace(ctx context.Context, name string) (metav1.ObjectMeta, error)
	// Providers returns those that it has installed.
	Providers(ctx context.Context) ([]archive.Provider, error)
}

// Query is what to select.
type Query struct {
	// Namespace is "" for all.
	Namespace string
	Scope     selection.Scope
	// ListedKinds are those that the open move has objects of. Only their conversion webhooks are waited for.
	ListedKinds sets.Set[schema.GroupKind]
	// Remembered, if set, adds the objects that the source has lost and this process still knows.
	Remembered func(*selection.Inventory)
}

// errNoBackup is the error of a step of a restore that was not given the backup.
var errNoBackup = fault.Usage("this step needs the backup; name it with --from-file or --from-directory")

// Absent stands in for a lost source, and for the backup in a command that knows a restore only by its name.
type Absent struct {
	// TargetKinds resolves the names of kinds in place of the source.
	TargetKinds func() object.Kinds
}

// Kinds returns the target's.
func (a Absent) Kinds() object.Kinds { return a.TargetKinds() }

// Side returns no identity.
func (Absent) Side() record.Side { return record.Side{} }

// RequireNamespace fails.
func (Absent) RequireNamespace(context.Context, string) error { return errNoBackup }

// Select fails.
func (Absent) Select(context.Context, Query) (*survey.Survey, *selection.Plan, error) {
	return nil, nil, errNoBackup
}

// Objects returns none.
func (Absent) Objects(context.Context, []object.Key) (map[object.Key]*object.Object, error) {
	return nil, nil
}

// Namespace fails.
func (Absent) Namespace(context.Context, string) (metav1.ObjectMeta, error) {
	return metav1.ObjectMeta{}, errNoBackup
}

// Providers fails.
func (Absent) Providers(context.Context) ([]archive.Provider, error) { return nil, errNoBackup }
