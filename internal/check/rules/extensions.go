package rules

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

var extensionConfig = schema.GroupKind{Group: "runtime." + object.Cluster.Group, Kind: "ExtensionConfig"}

// extensions refuses a class that calls a runtime extension which the target lacks: its Clusters would never be reconciled there.
func (s Servers) extensions(ctx context.Context, in Input) (Result, error) {
	callers := extensionCallers(in)
	theirs, err := s.Endpoints.Target.GetAll(ctx, object.SortedKeys(callers))
	return judgeExtensions(callers, theirs), err
}

// extensionCallers returns the ExtensionConfigs that the target must have, each with a class that calls it.
func extensionCallers(in Input) map[object.Key]object.Key {
	var called []*object.Object
	for _, key := range object.SortedKeys(in.Transfer.Items) {
		if item := in.Transfer.Items[key]; key.Is(object.ClusterClass) && item.Ownership <= transfer.Ours {
			called = append(called, item.Desired)
		} else if update := in.Classes[key]; update != nil && update.NewClass != nil {
			called = append(called, update.NewClass)
		}
	}
	callers := map[object.Key]object.Key{}
	for _, one := range called {
		for _, name := range class.Extensions(one) {
			if key := object.KeyOf(extensionConfig, "", name); in.Plan.Items[key] == nil {
				callers[key] = one.Key()
			}
		}
	}
	return callers
}

func judgeExtensions(callers map[object.Key]object.Key, onTarget map[object.Key]*object.Object) (result Result) {
	for _, key := range object.SortedKeys(callers) {
		if theirs := onTarget[key]; theirs == nil || theirs.Terminating() {
			result.refuse(fault.Problem{
				Rule: "extension", Object: key.String(), Cause: callers[key].String() + " calls it, and the target does not have it",
				Remedy: "install that runtime extension on the target, under the same name",
			})
		}
	}
	return result
}
