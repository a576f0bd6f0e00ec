package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/rules"
	"github.com/capi-pivot/capi-pivot/internal/transfer"
)

// heldBack is the Clusters that cannot go on in this run.
type heldBack struct {
	// stuck has the reason for each. The zero key stands for what belongs to no Cluster.
	stuck      map[object.Key]error
	objections []protocol.Objection
	// protected are the shared objects that the source will not let go. They hold nothing back.
	protected sets.Set[object.Key]
}

// findProtected asks whether the shared objects may be deleted. Whether one leaves with this move is known only now.
func (h *heldBack) findProtected(ctx context.Context, m *move.Move, view *move.View, doomed []transfer.Doomed) error {
	var shared []object.Key
	for _, one := range doomed {
		if key := one.Object.Key(); view.Plan.Items[key].Fate == object.Shared {
			shared = append(shared, key)
		}
	}
	var mutex sync.Mutex
	return kube.Each(ctx, m.Config.Concurrency, shared, func(ctx context.Context, key object.Key) error {
		denial, err := rules.DeniesDeleting(ctx, m, key)
		if denial == nil {
			return err
		}
		m.Report.Warn(fmt.Sprintf("%s was copied, and also stays on the source, which does not let it go: %v", key, denial))
		mutex.Lock()
		defer mutex.Unlock()
		h.protected.Insert(key)
		return transfer.ErrChanged
	})
}

func (h *heldBack) object(objections []protocol.Objection) {
	known := sets.KeySet(h.stuck)
	for _, objection := range objections {
		if !known.Has(objection.Cluster) {
			h.stuck[objection.Cluster], h.objections = move.ErrHalted, append(h.objections, objection)
		}
	}
}

func (h *heldBack) failure(m *move.Move) error {
	code := fault.CodeTemporary
	var problems []fault.Problem
	for _, cluster := range object.SortedKeys(h.stuck) {
		why := h.stuck[cluster]
		if errors.Is(why, move.ErrHalted) {
			continue
		}
		problem := fault.Problem{Rule: "stuck", Cause: why.Error()}
		if !cluster.IsZero() {
			problem.Object = cluster.String()
		}
		problems = append(problems, problem)
		if fault.Code(why) != fault.CodeTemporary {
			code = fault.CodeFailed
		}
	}
	if len(h.objections) > 0 || len(problems) == 0 {
		return m.Halt(h.objections, problems...)
	}
	headline := "the move is committed, but some originals are still on the source, paused like their copies"
	if len(h.stuck) < m.Record.ClusterCount || h.stuck[object.Key{}] != nil {
		headline += fmt.Sprintf("; `%s` wakes the other Clusters", m.Command("unpause"))
	}
	return fault.WithProblems(code, headline, problems)
}

// withOriginals returns the guards' reading of the Clusters that the source still has something of.
func withOriginals(m *move.Move, view *move.View, sides move.Sides) []protocol.Cluster {
	left := sets.New[object.Key]()
	for _, item := range view.Plan.Items {
		if item.Fate == object.Moved && !move.IsRemembered(item.Object) {
			left.Insert(item.Cluster)
		}
	}
	return slices.DeleteFunc(m.Clusters(sides), func(cluster protocol.Cluster) bool { return !left.Has(cluster.Key) })
}

// confirmCopies returns the last look at the target before originals go. It finds the copies that were compared,
// or sends their Cluster into another round, which mends or reports what has become of them.
func confirmCopies(m *move.Move, view *move.View, doomed []transfer.Doomed) func(context.Context) (map[object.Key]error, error) {
	compared, clusters := map[object.Key]types.UID{}, sets.New[object.Key]()
	for _, one := range doomed {
		clusters.Insert(one.Cluster)
		if item := view.Transfer.Items[one.Object.Key()]; item.Copy != nil && (!item.Kept || one.Cluster.IsZero()) {
			compared[one.Object.Key()] = item.Copy.Meta.UID
		}
	}
	keys := sets.KeySet(compared).Insert(m.EssentialKeys(clusters.Has)...).UnsortedList()
	reasons := func(sides move.Sides) (byObject, byCluster map[object.Key]error) {
		byObject, byCluster = map[object.Key]error{}, map[object.Key]error{}
		for key, uid := range compared {
			if current := sides.Copies[key]; m.PresenceOf(current).IsLost() || current.Meta.UID != uid {
				byObject[key] = fmt.Errorf("the copy of %s: %w", key, transfer.ErrChanged)
			}
		}
		sides.Originals = view.Survey.Objects
		for _, objection := range m.Objections(protocol.DeleteOriginals, m.Clusters(sides)) {
			if clusters.Has(objection.Cluster) {
				byCluster[objection.Cluster] = fmt.Errorf("the copy of %s: %w", objection.Object, transfer.ErrChanged)
			}
		}
		return byObject, byCluster
	}
	return func(ctx context.Context) (map[object.Key]error, error) {
		sides, err := m.ReadSides(ctx, nil, keys)
		if err = cmp.Or(err, m.RequireWatches()); err != nil {
			return nil, err
		}
		byObject, byCluster := reasons(sides)
		for _, one := range doomed {
			if why := byCluster[one.Cluster]; why != nil {
				byObject[one.Object.Key()] = why
			}
		}
		return byObject, nil
	}
}
