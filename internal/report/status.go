package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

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
	// Wave is the one that it is a batch of, and Failure why it was turned back.
	Wave    string   `json:"wave,omitempty"`
	Failure string   `json:"failure,omitempty"`
	Standby *Standby `json:"standby,omitempty"`
	// MayPause says that its Clusters are paused, or that their health checks may be.
	MayPause bool `json:"-"`
}

// Standby is how far a staged move is behind its source.
type Standby struct {
	// SyncedAt is the last moment at which it had all that the source had, or zero until it first has.
	SyncedAt      time.Time `json:"syncedAt,omitzero"`
	BehindSeconds float64   `json:"behindSeconds"`
	// Problems are what it does not follow, or could not wake.
	Problems []string `json:"problems,omitempty"`
}

func (s *Standby) addTo(section *document.Section) {
	if s.SyncedAt.IsZero() {
		addFact(section, "Behind", "its first stage has not finished")
	} else {
		addFact(section, "Behind", "at most "+duration(s.BehindSeconds))
	}
	for _, problem := range s.Problems {
		addFact(section, "Not whole", problem)
	}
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

// WaveStatus is a wave, or a rebase, as `pivot status` shows it. Clusters are written as namespace/name.
type WaveStatus struct {
	Name string `json:"name"`
	// Rebase is the class map of a rebase, and Undoing says that it is being rolled back.
	Rebase    []string  `json:"rebase,omitempty"`
	Undoing   bool      `json:"undoing,omitempty"`
	Open      bool      `json:"open"`
	Target    string    `json:"target,omitempty"`
	Reason    string    `json:"reason,omitempty"`
	Done      []string  `json:"done"`
	Remaining []string  `json:"remaining"`
	Failures  []Failure `json:"failures,omitempty"`
	Stopped   string    `json:"stopped,omitempty"`
	Next      string    `json:"next,omitempty"`
}

// Failure is a batch that has failed, and whose Clusters have not been done since.
type Failure struct {
	Batch      string   `json:"batch"`
	Clusters   []string `json:"clusters"`
	RolledBack bool     `json:"rolledBack,omitempty"`
	Message    string   `json:"message"`
}

// Paused is a Cluster that a move has left paused, and that no open record accounts for.
type Paused struct {
	Cluster string `json:"cluster"`
	Side    string `json:"side"`
	// Move is the one that holds it. It is "" for a pause that was left to a person.
	Move     string    `json:"move,omitempty"`
	Incoming bool      `json:"incoming,omitempty"`
	Since    time.Time `json:"since"`
	Next     string    `json:"next"`
}

// By names what has paused it.
func (p Paused) By() string {
	if p.Move == "" {
		return "a move"
	}
	return "move " + p.Move + ", which has no open record,"
}

// statusWidth is the most columns that the status takes.
const statusWidth = 120

func (r *Report) statusSections() (sections []document.Section) {
	inWave := sets.New[string]()
	for _, wave := range r.Waves {
		if sections = append(sections, wave.section(r.Verbose)); len(wave.Rebase) == 0 {
			inWave.Insert(wave.Name)
		}
	}
	// Its wave has said all that there is to say of a closed batch.
	moves := slices.DeleteFunc(slices.Clone(r.Moves), func(move MoveStatus) bool { return inWave.Has(move.Wave) && !move.Open && !move.Mirror && !r.Verbose })
	details := document.Section{Title: "To do", Bare: true}
	for _, move := range moves {
		if move.Next+move.Failure == "" {
			continue
		}
		details.Addf("Move %s", strings.TrimSuffix(move.Name+" to "+cmp.Or(move.Target, &Side{}).Server, " to "))
		if move.Standby != nil {
			move.Standby.addTo(&details)
		}
		addFact(&details, "Turned back", move.Failure)
		addFact(&details, "Next", move.Next)
	}
	for _, paused := range r.Paused {
		details.Addf("Cluster %s on the %s: %s has left it paused since %s", paused.Cluster, paused.Side, paused.By(), date(paused.Since))
		addFact(&details, "Next", paused.Next)
	}
	return append(sections, moveTable(moves), details)
}

var lineBreak = regexp.MustCompile(`\n *`)

func addFact(section *document.Section, label, text string) {
	if text != "" {
		section.Nest(label + ": " + lineBreak.ReplaceAllString(text, " "))
	}
}

func (w WaveStatus) section(isVerbose bool) document.Section {
	const mostNames = 30
	section, subject, verb := document.Section{Title: "Wave " + w.Name, Bare: true}, strings.TrimSuffix("Wave "+w.Name+" to "+w.Target, " to "), "moved"
	if len(w.Rebase) > 0 {
		subject, verb = "Rebase "+w.Name+" ("+strings.Join(w.Rebase, ", ")+")", "rebased"
	}
	if w.Undoing {
		verb = "rolled back"
	}
	names := func(clusters []string) string {
		if len(clusters) > mostNames && !isVerbose {
			return fmt.Sprintf("%s and %d more", strings.Join(clusters[:mostNames], " "), len(clusters)-mostNames)
		}
		return strings.Join(clusters, " ")
	}
	section.Addf("%s: %s %s, %d remaining", subject, Count(len(w.Done), "Cluster"), verb, len(w.Remaining))
	addFact(&section, "Done", names(w.Done))
	addFact(&section, "Remaining", names(w.Remaining))
	for _, failure := range w.Failures {
		outcome := "failed"
		if failure.RolledBack {
			outcome = "was rolled back"
		}
		addFact(&section, strings.Replace(fmt.Sprintf("Batch %s (%s) %s", failure.Batch, names(failure.Clusters), outcome), " () ", " ", 1), failure.Message)
	}
	addFact(&section, "Stopped", w.Stopped)
	addFact(&section, "Reason", w.Reason)
	addFact(&section, "Next", w.Next)
	return section
}

// moveTable names as many of a move's Clusters as fit, and leaves out columns beside a very long name.
func moveTable(moves []MoveStatus) document.Section {
	const gap, countWidth = 3, len("10000 Clusters")
	table := document.Table("Moves", []string{"Move", "Phase", "Paused for", "Opened"}, moves, func(move MoveStatus) []string {
		if move.Mirror {
			move.Name += " (incoming)"
		}
		return []string{move.Name, cmp.Or(move.Backup, move.Phase), duration(move.PausedSeconds), date(move.OpenedAt)}
	})
	room, kept := statusWidth, 0
	for column, title := range table.Header {
		width := len(title)
		for _, row := range table.Rows {
			width = max(width, len(row[column]))
		}
		if column > 1 && room-width-gap < countWidth {
			break
		}
		room, kept = room-width-gap, column+1
	}
	table.Header = append(table.Header[:kept], "Clusters")
	for i, move := range moves {
		clusters := cmp.Or(strings.Join(move.Clusters, " "), "-")
		if len(clusters) > room {
			clusters = Count(len(move.Clusters), "Cluster")
		}
		table.Rows[i] = append(table.Rows[i][:kept], clusters)
	}
	return table
}

// operatorList is shown for one move alone.
func (r *Report) operatorList() document.Section {
	if len(r.Moves) != 1 {
		return document.Section{}
	}
	section := document.Section{Title: "Who and when"}
	for _, one := range r.Moves[0].Operators {
		line := date(one.Time) + " " + one.Command
		for _, part := range [][2]string{{" by %s on the source", one.SourceUser}, {" by %s on the target", one.TargetUser}, {", version %s", one.Version}, {": %s", one.Reason}} {
			if part[1] != "" {
				line += fmt.Sprintf(part[0], part[1])
			}
		}
		section.Nest(line)
	}
	return section
}
