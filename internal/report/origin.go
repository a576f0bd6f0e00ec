package report

import (
	"cmp"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

// Origin says who ran a command, when, where and why.
type Origin struct {
	StartedAt  time.Time `json:"startedAt,omitzero"`
	FinishedAt time.Time `json:"finishedAt,omitzero"`
	Source     *Side     `json:"source,omitempty"`
	Target     *Side     `json:"target,omitempty"`
	// MoreTargets are an audit's further ones.
	MoreTargets []*Side `json:"moreTargets,omitempty"`
	Version     string  `json:"version,omitempty"`
	Reason      string  `json:"reason,omitempty"`
	// Plan is the digest of the plan that was saved or followed.
	Plan string `json:"plan,omitempty"`
}

// Side is a management cluster, and the user as its server knows them.
type Side struct {
	Server string `json:"server"`
	ID     string `json:"id,omitempty"`
	User   string `json:"user,omitempty"`
}

func (s *Side) String() string {
	switch {
	case s == nil:
		return ""
	case s.User == "":
		return s.Server
	}
	return s.Server + " as " + s.User
}

// NoteTarget names the target, for a wave of which only the batches reach it. It is safe for concurrent use.
func (r *Report) NoteTarget(target *Side) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.Target = cmp.Or(target, r.Target)
}

// section is empty for a command that reached no cluster.
func (o Origin) section() document.Section {
	section := document.Section{Title: "Who and when", Bare: true}
	if o.Source == nil && o.Target == nil {
		return section
	}
	rows := [][]string{{"Source", o.Source.String()}, {"Target", o.Target.String()}}
	for _, target := range o.MoreTargets {
		rows = append(rows, []string{"Target", target.String()})
	}
	for _, row := range append(rows, [][]string{
		{"Started", date(o.StartedAt)}, {"Finished", date(o.FinishedAt)}, {"Version", o.Version}, {"Reason", o.Reason}, {"Plan", o.Plan},
	}...) {
		if row[1] != "" {
			section.Rows = append(section.Rows, row)
		}
	}
	return section
}

func date(moment time.Time) string {
	if moment.IsZero() {
		return "-"
	}
	return moment.UTC().Format(time.RFC3339)
}
