package handover

import (
	"context"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/fence"
)

// Fences keeps both sides' lists of moved Clusters for one move.
type Fences struct {
	Attempt   *attempt.Attempt
	Endpoints *endpoint.Endpoints
	Finder    *fence.Finder
}

// CloseSource makes a fenced source refuse to create the Clusters again. It comes between the commit and the first deletion.
func (f *Fences) CloseSource(ctx context.Context) error {
	current, side := f.Attempt.Record, f.Endpoints.Source
	found, err := f.Finder.On(ctx, side)
	if err == nil {
		err = found.Add(ctx, side, attempt.Keys(f.Attempt.Clusters()), current.Name, current.Target.Server)
	}
	if err != nil {
		return fmt.Errorf("list the Clusters for the fence: %w", err)
	}
	return nil
}

// OpenTarget takes Clusters that have come back off the target's list.
func (f *Fences) OpenTarget(ctx context.Context, clusters []*record.Entry) error {
	var arrived []object.Key
	for _, cluster := range clusters {
		arrived = append(arrived, f.Attempt.Relocation().Key(cluster.Key))
	}
	found, err := f.Finder.On(ctx, f.Endpoints.Target)
	if err != nil {
		return err
	}
	return found.Remove(ctx, f.Endpoints.Target, arrived)
}
