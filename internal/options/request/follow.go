package request

import (
	"cmp"

	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// Follow gives each option that was left out the value that an approved selection has.
func (r *Request) Follow(s record.Selection) {
	c := r.Options
	if c.Namespace == "" && !c.AllNamespaces {
		c.Namespace, c.AllNamespaces = s.Namespace, s.Namespace == ""
	}
	if !c.Narrows() && !c.All {
		c.Cluster, c.Selector = s.Clusters, s.Selector
		c.All = !c.Narrows()
	}
	if !c.HasTarget() {
		c.ToCluster = s.ToCluster
	}
	if !c.Given("strict") {
		c.Strict = s.Strict
	}
	c.ToNamespace, c.SuspendGitOps = cmp.Or(c.ToNamespace, s.ToNamespace), c.SuspendGitOps || s.SuspendGitOps
	c.Allow, c.WithNamespace = union(c.Allow, s.Allow), c.WithNamespace || s.WithNamespace
	r.FollowBackup(s)
	for list, approved := range map[*[]string][]string{
		&c.KeepStatus: s.KeepStatus, &c.IncludeKind: s.Include, &c.AbandonKind: s.Abandon, &c.Exclude: s.Exclude, &c.Include: s.IncludeObjects,
		&c.IgnoreField: s.IgnoreFields, &c.DropManager: s.DropManagers, &c.ClassMap: s.ClassMap,
	} {
		givesUp := r.AsksForVerdict() && (list == &c.Exclude || list == &c.AbandonKind) // To keep an object out of a move is not to give it up.
		if len(*list) == 0 && !givesUp {
			*list = approved
		}
	}
}

// AsksForVerdict reports whether an audit with these options says if the source can be switched off.
func (r *Request) AsksForVerdict() bool {
	return r.OnlyLooks && r.Options.AllNamespaces && !r.Options.Narrows() && !r.Options.SourceLost && r.Options.Plan != config.RunPlan
}

// FollowFiles is Follow for what the options' files hold, once those have been read.
func (r *Request) FollowFiles(s record.Selection) {
	r.Conversion = cmp.Or(r.Conversion, s.Conversion)
	if len(r.Profiles) == 0 {
		r.Profiles = s.Profiles
	}
}

// FollowBackup makes the options ask for the backup of an approved plan, unless they ask for one themselves.
func (r *Request) FollowBackup(s record.Selection) {
	if c := r.Options; c.Backup == "" && s.Backup.Place != "" {
		c.Backup, c.Recipient, c.Keep = s.Backup.Place, s.Backup.Recipients, s.Backup.Keep
	}
}
