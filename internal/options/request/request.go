// Package request says what a command was asked to do: its Mode, the move's name, and the selection. It has no I/O.
//
// The options alone give the asked selection. Join then reconciles that with the move's record, if there is one.
package request

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// Request is one command's options, resolved.
type Request struct {
	Options *config.Config
	Mode    Mode
	// Name is "" for a command that is about no one move. Wave is the wave that the move is a batch of, or "".
	Name, Wave string
	// Run tells this command, or the workflow run that it is part of, from any other.
	Run string
	// Undoing says that the command is about the recorded attempt, even if that is closed.
	Undoing bool
	// OnlyLooks says that the command sends nothing but gets and lists.
	OnlyLooks bool
	// Stages says that it writes nothing to the source, not even a Lease.
	Stages bool
	// DefaultNamespace is that of the source's context, or of the backup's Clusters.
	DefaultNamespace string
	// Conversion is the content of --conversion or --conversion-yaml.
	Conversion string
	// Profiles are those of --profile and --profile-yaml.
	Profiles profile.Set
	// Spares is what preflight has found that the move must do without.
	Spares record.Spares
	// Covered is what a saved plan, a wave or preflight has narrowed the accepted risks to.
	Covered map[string][]object.Key
	// Backup is the one that the approved plan has.
	Backup record.Backup
}

var errNothingSelected = fault.Usage("nothing is selected; give cluster or selector, or all=true to move the whole namespace")

// Asked returns the selection that the options describe.
func (r *Request) Asked() record.Selection {
	c := r.Options
	asked := record.Selection{
		Namespace: cmp.Or(c.Namespace, r.DefaultNamespace), Clusters: union(c.Cluster), Selector: c.Selector,
		ToNamespace: c.ToNamespace, ToCluster: c.ToCluster, KeepStatus: union(c.KeepStatus),
		Include: union(c.IncludeKind), Abandon: union(c.AbandonKind), Exclude: union(c.Exclude),
		Allow: slices.DeleteFunc(union(c.Allow), isForOneCommand), IgnoreFields: union(c.IgnoreField),
		DropManagers: union(c.DropManager), ClassMap: union(c.ClassMap), Conversion: r.Conversion,
		IncludeObjects: union(c.Include), Profiles: r.Profiles, Strict: c.Strict, SuspendGitOps: c.SuspendGitOps, Spares: r.Spares,
		Covered: r.Covered, Backup: r.Backup, WithNamespace: c.WithNamespace,
	}
	if c.ToCluster != "" && !strings.Contains(c.ToCluster, "/") {
		asked.ToCluster = asked.Namespace + "/" + c.ToCluster
	}
	if c.AllNamespaces {
		asked.Namespace = ""
	}
	return asked
}

// Join returns the selection that holds, given the move's record, which may be nil.
// An option that contradicts an open move is an error.
func (r *Request) Join(stored *record.Record) (record.Selection, error) {
	c, asked := r.Options, r.Asked()
	if r.lacksSelection() && (c.Name == "" || stored == nil) {
		return asked, errNothingSelected
	}
	if stored == nil {
		return asked, nil
	}
	recorded := stored.Selection
	startsAnew := !stored.IsOpen() && !r.Undoing
	if startsAnew && (r.picks() || c.Name == "" || (c.Namespace != "" && c.Namespace != recorded.Namespace)) {
		return asked, nil
	}
	// From here the name alone was given, or the move is open. Neither may come to mean a whole namespace.
	if flag := r.contradiction(asked, recorded); flag != "" && stored.IsOpen() {
		return asked, fault.Usage("move %s was opened with another --%s; finish or undo it first, with just --name %s", r.Name, flag, r.Name)
	}
	joined := recorded
	joined.KeepStatus, joined.Allow = union(recorded.KeepStatus, asked.KeepStatus), union(recorded.Allow, asked.Allow)
	joined.DropManagers, joined.IgnoreFields = union(recorded.DropManagers, asked.DropManagers), union(recorded.IgnoreFields, asked.IgnoreFields)
	joined.Include, joined.Abandon = union(recorded.Include, asked.Include), union(recorded.Abandon, asked.Abandon)
	joined.Profiles = recorded.Profiles.With(asked.Profiles)
	if c.Given("strict") || startsAnew {
		joined.Strict = asked.Strict
	}
	joined.SuspendGitOps = asked.SuspendGitOps || (recorded.SuspendGitOps && !startsAnew)
	if stored.IsStanding() { // A standby lasts for months, so it keeps no consent.
		joined.Allow, joined.Covered, joined.Backup, joined.Spares = asked.Allow, asked.Covered, asked.Backup, asked.Spares
	}
	if startsAnew {
		joined.Covered, joined.Backup = asked.Covered, asked.Backup
		joined.IncludeObjects, joined.Spares, joined.WithNamespace = asked.IncludeObjects, asked.Spares, asked.WithNamespace
		joined.ToNamespace, joined.Exclude = cmp.Or(asked.ToNamespace, recorded.ToNamespace), union(recorded.Exclude, asked.Exclude)
		joined.ClassMap, joined.Conversion, joined.Allow = asked.ClassMap, asked.Conversion, asked.Allow
		if c.HasTarget() {
			joined.ToCluster = asked.ToCluster
		}
	}
	return joined, nil
}

// contradiction returns the first flag that was given with another value than the record has, or "".
func (r *Request) contradiction(asked, recorded record.Selection) string {
	switch c := r.Options; {
	case (c.Namespace != "" || c.AllNamespaces) && asked.Namespace != recorded.Namespace:
		return "namespace"
	case r.picks() && !slices.Equal(asked.Clusters, recorded.Clusters):
		return "cluster"
	case r.picks() && asked.Selector != recorded.Selector:
		return "selector"
	case c.Given("to-namespace") && asked.ToNamespace != recorded.ToNamespace:
		return "to-namespace"
	case c.Given("class-map") && !slices.Equal(asked.ClassMap, recorded.ClassMap):
		return "class-map"
	case asked.Conversion != "" && strings.TrimSpace(asked.Conversion) != strings.TrimSpace(recorded.Conversion):
		return "conversion"
	case asked.WithNamespace && !recorded.WithNamespace:
		return "with-namespace"
	case c.Given("exclude") && !slices.Equal(asked.Exclude, recorded.Exclude):
		return "exclude"
	case c.Given("include") && !slices.Equal(asked.IncludeObjects, recorded.IncludeObjects):
		return "include"
	case !recorded.Profiles.Has(asked.Profiles):
		return "profile"
	}
	return ""
}

// picks reports whether the options say which Clusters are meant, be it all of them.
func (r *Request) picks() bool {
	return r.Options.Narrows() || r.Options.All || r.Options.AllNamespaces
}

func (r *Request) lacksSelection() bool {
	return r.Options.RequireSelection && !r.Options.Narrows() && !r.Options.All
}

// RequireSelection fails where the options may resume a move, but do not say enough to start one.
func (r *Request) RequireSelection(stored *record.Record) error {
	if r.lacksSelection() && !stored.IsOpen() {
		return errNothingSelected
	}
	return nil
}

// HasTarget reports whether the options or the selection name a target.
func (r *Request) HasTarget(joined record.Selection) bool {
	return r.Options.HasTarget() || r.Mode == Restore || joined.ToCluster != ""
}

// IsRollbackByHand reports whether a person gave this rollback, and not a workflow or a move that has failed.
func (r *Request) IsRollbackByHand() bool { return r.Undoing && r.Options.RunID == "" }

// ClassChange returns what a selection's --class-map and --conversion ask for.
func (r *Request) ClassChange(joined record.Selection) (class.Change, error) {
	return class.NewChange(joined.ClassMap, cmp.Or(r.Options.Conversion, "the conversion"), joined.Conversion)
}

// RequireApproval refuses where an approval was asked for, and its answer is not yes.
func (r *Request) RequireApproval() error {
	if answer := r.Options.Approved; answer == "" || strings.EqualFold(answer, "yes") {
		return nil
	}
	return fault.Refuse(fault.Problem{
		Rule: "approval", Object: "move " + r.Name, Cause: "it was not approved in time", Remedy: "submit it again, and answer yes",
	})
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
