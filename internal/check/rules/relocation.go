package rules

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

// relocation refuses --to-namespace where machines would lose their Nodes, or two objects would come to share a name.
func relocation(in Input) (result Result) {
	refuse := func(key object.Key, cause string) {
		result.refuse(fault.Problem{Rule: "to-namespace", Object: key.String(), Cause: cause, Remedy: "move without --to-namespace"})
	}
	for _, item := range in.Items() {
		if id := in.relocation().Breaks(item.Object); id != "" {
			refuse(item.Key(), fmt.Sprintf("its provider ID %s holds the namespace, and its Node keeps that ID", id))
		}
		if place := in.relocation().Key(item.Key()); place != item.Key() && in.Plan.Items[place] != nil {
			refuse(item.Key(), fmt.Sprintf("%s comes along too, and has the name that it would take", place))
		}
	}
	return result
}

// otherNamespace refuses --to-namespace for each kind that no profile calls safe. Providers derive cloud names from the namespace.
func otherNamespace(in Input) (result Result) {
	named := sets.New[schema.GroupKind]()
	for _, item := range in.Items() {
		key, cause := item.Key(), ""
		switch {
		case in.relocation().Key(key) == key || named.Has(key.GroupKind()):
		case key.Is(object.ClusterClass) && strings.Contains(fmt.Sprint(item.Body["spec"]), "builtin.cluster.namespace"):
			cause = "it patches with builtin.cluster.namespace, so its Clusters' Machines may be replaced"
		case !in.SourceKinds[key.GroupKind()].Custom || key.IsInert() || slices.Contains(knowNoCloud, key.GroupKind()) || key.Group == object.Cluster.Group:
		case item.Traits.Relocatable.On(item.Object) == "":
			cause = "its provider may derive the names of cloud resources from the namespace, and no profile says that it does not"
		}
		if cause != "" {
			named.Insert(key.GroupKind())
			result.refuseUnless(in.Selection.Allows(config.AllowOtherNamespace) || !in.Selection.Strict, fault.Problem{
				Rule: config.AllowOtherNamespace, Object: key.String(), Cause: cause, Remedy: "move without --to-namespace, or accept it with --allow other-namespace",
			})
		}
	}
	return result
}

// knowNoCloud are Cluster API's own kinds outside its main group.
var knowNoCloud = []schema.GroupKind{object.ResourceSet, object.Binding, object.IPAddress, {Group: object.IPAMGroup, Kind: "IPAddressClaim"}}
