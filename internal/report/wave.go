package report

import (
	"strconv"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

// Wave is what became of each Cluster of a move in batches. Clusters are written as namespace/name.
type Wave struct {
	Batches   []Batch   `json:"batches"`
	Moved     []string  `json:"moved"`
	Skipped   []Skipped `json:"skipped"`
	Failed    []string  `json:"failed"`
	Remaining []string  `json:"remaining"`
	// Stopped says why a batch that is waiting may not start.
	Stopped string `json:"stopped,omitempty"`
}

// Batch is one move of a wave.
type Batch struct {
	Number        int      `json:"number"`
	Move          string   `json:"move"`
	State         string   `json:"state"`
	Clusters      []string `json:"clusters"`
	Note          string   `json:"note,omitempty"`
	Message       string   `json:"message,omitempty"`
	PausedSeconds float64  `json:"pausedSeconds,omitempty"`
}

// Skipped is a Cluster that a wave has left out, and why.
type Skipped struct {
	Cluster string `json:"cluster"`
	Reason  string `json:"reason"`
}

func (w *Wave) section() document.Section {
	if w == nil {
		return document.Section{}
	}
	section := document.Table("Batches", []string{"Batch", "Move", "State", "Paused for", "Clusters"}, w.Batches, func(batch Batch) []string {
		paused, clusters := "-", strings.Join(batch.Clusters, " ")
		if batch.PausedSeconds > 0 {
			paused = duration(batch.PausedSeconds)
		}
		if batch.Note != "" {
			clusters = strings.TrimSpace(clusters + " (" + batch.Note + ")")
		}
		return []string{strconv.Itoa(batch.Number), batch.Move, batch.State, paused, clusters}
	})
	for _, skipped := range w.Skipped {
		section.Addf("Skipped: %s: %s", skipped.Cluster, skipped.Reason)
	}
	if len(w.Remaining) > 0 && len(w.Moved)+len(w.Failed) > 0 {
		section.Addf("Remaining: %s", strings.Join(w.Remaining, " "))
	}
	return section
}
