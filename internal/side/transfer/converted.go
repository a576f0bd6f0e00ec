package transfer

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/types"
	utilconversion "sigs.k8s.io/cluster-api/util/conversion"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// conversionData is the annotation in which a converting server shows the whole stored object beside an older version of it.
const conversionData = utilconversion.DataAnnotation

func isConversionData(d object.Difference) bool {
	return d.Path == "metadata.annotations."+conversionData
}

// AsStored returns an object as a server with these kinds would give it back, so that two objects of an older contract are
// equal if they are stored alike. The result is only for comparing: its references have lost their versions.
func AsStored(server object.Kinds, o *object.Object) *object.Object {
	if o == nil {
		return nil
	}
	convert, isOld := roundTrips[o.Kind]
	if !isOld || server[o.Kind.GroupKind()].Complete != storedVersion {
		return o
	}
	body, err := convert(o)
	if err != nil {
		return o // What cannot be converted is compared as it is, which excuses nothing.
	}
	stored := o.Clone()
	stored.Body = body
	return stored
}

// ContentDifferences is ignored.Content without the differences that are only the server's conversion.
func ContentDifferences(server object.Kinds, ignored object.Ignored, want, got *object.Object) []object.Difference {
	differences := ignored.Content(withoutStoredStatus(AsStored(server, want)), withoutStoredStatus(AsStored(server, got)))
	for i, d := range differences {
		// The server writes it anew, like a default. It is still compared like one, since it alone shows the fields of the newer contract.
		if isConversionData(d) && d.Change == object.Changed {
			differences[i].Change = object.Added
		}
	}
	return differences
}

// withoutStoredStatus takes the status out of conversionData, where it would count as content.
func withoutStoredStatus(o *object.Object) *object.Object {
	var stored map[string]json.RawMessage
	if !o.Annotated(conversionData) || json.Unmarshal([]byte(o.Meta.Annotations[conversionData]), &stored) != nil {
		return o
	}
	delete(stored, "status")
	content, _ := json.Marshal(stored) // It was decoded from JSON.
	o = o.Clone()
	o.Meta.Annotations[conversionData] = string(content)
	return o
}

// DiffStatus compares the carried status of the original and of its copy, without the differences that are only the server's conversion.
func (item *Item) DiffStatus(server object.Kinds, resolve func(types.UID) types.UID) []object.Difference {
	return item.Ignored.Of(object.DiffStatus(item.StoredStatuses(server, resolve)))
}

// StoredStatuses returns the status of the original and of its copy, as the server stores them.
func (item *Item) StoredStatuses(server object.Kinds, resolve func(types.UID) types.UID) (want, got map[string]any) {
	// What v1beta1 may not write, such as a Machine's phase, the server takes from the copy's conversionData.
	written := item.Desired.Clone()
	written.Meta.Annotations = item.Copy.Meta.Annotations
	return AsStored(server, written).CarriedStatus(resolve), AsStored(server, item.Copy).CarriedStatus(nil)
}
