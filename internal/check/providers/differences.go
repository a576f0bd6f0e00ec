package providers

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Side is a management cluster's providers, and those of their Secrets that it has. Secrets is nil for a backup.
type Side struct {
	Providers []archive.Provider
	Secrets   map[object.Key]*object.Object
}

// SecretsOf returns the Secrets that providers get their credentials and variables from.
func SecretsOf(providers ...archive.Provider) (keys []object.Key) {
	for _, provider := range providers {
		for _, name := range provider.Secrets {
			keys = append(keys, object.KeyOf(object.Secret, provider.Namespace, name))
		}
		if !provider.ConfigSecret.IsZero() && !slices.Contains(keys, provider.ConfigSecret) {
			keys = append(keys, provider.ConfigSecret)
		}
	}
	return keys
}

// Describe says of each of the source's providers what the target has still to get. target is nil if there is none to compare with.
func Describe(ours Side, target *Side) (described []report.Provider) {
	for _, provider := range ours.Providers {
		one := report.Provider{Label: provider.Label, Name: provider.Name, Type: provider.Type, Version: provider.Version, FeatureGates: provider.FeatureGates}
		if initArguments(provider) == nil {
			one.Notes = append(one.Notes, "its label does not say what type of provider it is, so install it yourself")
		} else if provider.Version == "" {
			one.Notes = append(one.Notes, "nothing shows its version, so add that yourself")
		}
		var twin archive.Provider
		var isThere bool
		if target != nil {
			twin, isThere = Find(target.Providers, provider.Label)
			one.Notes = append(one.Notes, stateOf(provider, twin, isThere))
		}
		one.Notes = append(one.Notes, gateNotes(provider, twin)...)
		for _, key := range SecretsOf(provider) {
			if !isThere {
				one.Notes = append(one.Notes, "it reads "+key.String()+", so give the target the same values")
			} else if note := secretNote(key, provider, twin, ours, *target); note != "" {
				one.Notes = append(one.Notes, note)
			}
		}
		described = append(described, one)
	}
	return described
}

func stateOf(provider, twin archive.Provider, isThere bool) string {
	switch {
	case !isThere:
		return "the target does not have it"
	case isOlder(twin, provider):
		return "the target has " + twin.Version + ", so run `" + advice.ShellLine([]string{"clusterctl", "upgrade", "apply"}, initArguments(provider)) + "` there"
	case len(twin.Unavailable) > 0:
		return "the target has it, and " + twin.Unavailable[0].String() + " is not available"
	case provider.Deployed && !twin.Deployed:
		return "the target lists it, and has no Deployment of it"
	}
	return "the target has " + cmp.Or(twin.Version, "it")
}

// gateNotes names the gates that differ from those of a twin that is deployed. Without one, it names those that no variable sets.
func gateNotes(provider, twin archive.Provider) (notes []string) {
	state := func(gates map[string]bool, gate string) string {
		if on, isSet := gates[gate]; isSet {
			return strconv.FormatBool(on)
		}
		return "unset"
	}
	for _, gate := range sets.List(sets.KeySet(provider.FeatureGates).Union(sets.KeySet(twin.FeatureGates))) {
		switch ours, theirs := state(provider.FeatureGates, gate), state(twin.FeatureGates, gate); {
		case twin.Deployed && provider.Deployed && ours != theirs:
			notes = append(notes, fmt.Sprintf("the feature gate %s is %s on the source, and %s on the target", gate, ours, theirs))
		case !twin.Deployed && variableOf(provider, gate) == "":
			notes = append(notes, fmt.Sprintf("it has the feature gate %s=%s; with clusterctl, set the provider's variable for that", gate, ours))
		}
	}
	return notes
}

// secretNote names a Secret's keys, and never a value.
func secretNote(key object.Key, provider, twin archive.Provider, ours, target Side) string {
	place := key
	if key == provider.ConfigSecret {
		place = twin.ConfigSecret
	} else if key.Namespace == provider.Namespace {
		place.Namespace = twin.Namespace
	}
	original, there := ours.Secrets[key], target.Secrets[place]
	switch {
	case place.IsZero(), original == nil && ours.Secrets != nil: // Another tool has installed the twin, or the Secret is optional.
		return ""
	case there == nil:
		return "the target lacks its " + key.String()
	case original == nil:
		return "the backup does not hold its " + key.String() + ", so that was not compared"
	}
	data := func(secret *object.Object) *object.Object {
		return &object.Object{Body: map[string]any{"data": secret.Body["data"]}}
	}
	if differences := object.DiffContent(data(original), data(there)); len(differences) > 0 {
		return "its " + key.String() + " differs on the target: " + object.Summarize(differences)
	}
	return ""
}
