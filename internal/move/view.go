package move

import (
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/survey"
	"github.com/capi-pivot/capi-pivot/internal/transfer"
)

// View is one reading of the source, the selection made from it, and the target's side of each selected object.
type View struct {
	Survey *survey.Survey
	Scope  selection.Scope
	Plan   *selection.Plan
	// Transfer is nil until the target has been read.
	Transfer *transfer.Transfer
	// Classes says for each class-based Cluster how it will differ on the target.
	Classes map[object.Key]*ClassUpdate
	// Orphans are copies of members that have left the source before the commit.
	Orphans map[object.Key]*object.Object
	// Copies are the objects on the target, by their keys on the source. They include the essential ones whose originals are gone.
	Copies map[object.Key]*object.Object
	// Live are the objections to writing the copies of Clusters that have been live.
	Live []protocol.Objection
}

// Items returns the selected objects in order.
func (v *View) Items() []*selection.Item {
	items := make([]*selection.Item, 0, len(v.Plan.Items))
	for _, key := range object.SortedKeys(v.Plan.Items) {
		items = append(items, v.Plan.Items[key])
	}
	return items
}

// Clusters returns the selected Clusters.
func (v *View) Clusters() []*selection.Item {
	return slices.DeleteFunc(v.Items(), func(item *selection.Item) bool { return !item.Is(object.Cluster) })
}

// MovesAny reports whether any object would leave the source.
func (v *View) MovesAny() bool {
	return slices.ContainsFunc(v.Items(), func(item *selection.Item) bool { return item.Fate == object.Moved })
}

// Forget makes the next View a fresh reading of both sides.
func (m *Move) Forget() { m.view = nil }

// Selected returns the View of the source, reading it unless this process has one.
func (m *Move) Selected(ctx context.Context) (*View, error) {
	if m.view != nil {
		return m.view, nil
	}
	if m.Source == nil && m.Origin == nil {
		return nil, fault.Usage("this step needs the backup; name it with --from-file or --from-directory")
	}
	scope, err := m.scope()
	if err != nil {
		return nil, err
	}
	view := &View{Scope: scope}
	if m.Origin != nil {
		m.selectFromOrigin(view)
	} else if err := m.selectFromSource(ctx, view); err != nil {
		return nil, err
	}
	m.view = view
	m.list(view)
	return view, nil
}

func (m *Move) selectFromSource(ctx context.Context, view *View) (err error) {
	if view.Survey, err = survey.Take(ctx, m.Source, m.Selection.Namespace, m.tolerance(view.Scope)); err != nil {
		return err
	}
	m.latecomers.addTo(view.Survey.Inventory)
	view.Plan, err = view.Survey.Select(ctx, view.Scope)
	return err
}
