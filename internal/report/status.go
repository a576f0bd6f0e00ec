package report

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

// MoveStatus is one move as `pivot status` shows it.
type MoveStatus struct {
	Name   string `json:"name"`
	Phase  string `json:"phase"`
	Open   bool   `json:"open"`
	Mirror bool   `json:"mirror,omitempty"`
	// Backup says how a backup ended. Its phase is that of a rollback, since it leaves the source as it was.
	Backup        string     `json:"backup,omitempty"`
	OpenedAt      time.Time  `json:"openedAt,omitzero"`
	CommittedAt   time.Time  `json:"committedAt,omitzero"`
	WokenAt       time.Time  `json:"wokenAt,omitzero"`
	ClosedAt      time.Time  `json:"closedAt,omitzero"`
	Clusters      []string   `json:"clusters,omitempty"`
	ClusterCount  int        `json:"clusterCount"`
	ObjectCount   int        `json:"objectCount"`
	PausedSeconds float64    `json:"pausedSeconds"`
	Next          string     `json:"next,omitempty"`
	Source        *Side      `json:"source,omitempty"`
	Target        *Side      `json:"target,omitempty"`
	Plan          string     `json:"plan,omitempty"`
	Operators     []Operator `json:"operators,omitempty"`
	// MayPause says that its Clusters are paused, or that their health checks may be.
	MayPause bool `json:"-"`
}

// Operator is one command that worked on a move: when, who ran it, and why.
type Operator struct {
	Time       time.Time `json:"time"`
	Command    string    `json:"command"`
	Version    string    `json:"version,omitempty"`
	SourceUser string    `json:"sourceUser,omitempty"`
	TargetUser string    `json:"targetUser,omitempty"`
	Reason     string    `json:"reason,omitempty"`
}

func (r *Report) statusTable() document.Section {
	header := []string{"Move", "Phase", "Opened", "Closed", "Clusters", "Objects", "Paused for", "Next"}
	return document.Table("Moves", header, r.Moves, func(move MoveStatus) []string {
		if move.Mirror {
			move.Name += " (incoming)"
		}
		return []string{move.Name, cmp.Or(move.Backup, move.Phase), date(move.OpenedAt), date(move.ClosedAt), cmp.Or(strings.Join(move.Clusters, " "), "-"),
			strconv.Itoa(move.ObjectCount), duration(move.PausedSeconds), move.Next}
	})
}

// operatorTable is shown for one move alone.
func (r *Report) operatorTable() document.Section {
	if len(r.Moves) != 1 {
		return document.Section{}
	}
	header := []string{"Time", "Command", "Source user", "Target user", "Version", "Reason"}
	return document.Table("Who and when", header, r.Moves[0].Operators, func(one Operator) []string {
		return []string{date(one.Time), one.Command, cmp.Or(one.SourceUser, "-"), cmp.Or(one.TargetUser, "-"), cmp.Or(one.Version, "-"), cmp.Or(one.Reason, "-")}
	})
}
