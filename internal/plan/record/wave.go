package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// WaveFormat is the version of a wave's stored form.
const WaveFormat = 1

// Wave is one run's plan to move a selection in batches, and how far it has come. Each batch is a move with a
// Record of its own, which alone says what may be done to its Clusters: losing a Wave loses only a report.
type Wave struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	// Plan tells this plan from a later one of the same name, and Run is the workflow run that made it.
	Plan string `json:"plan"`
	Run  string `json:"run,omitempty"`
	// Target is its address, once a batch has reached it.
	Target string `json:"target,omitempty"`
	// Rebase is set if the batches change class in place, and move nothing.
	Rebase    *Rebase   `json:"rebase,omitempty"`
	Selection Selection `json:"selection"`

	NotAfter      time.Time `json:"notAfter,omitzero"`
	FailureBudget int       `json:"failureBudget"`
	SkipUnready   bool      `json:"skipUnready,omitempty"`

	Batches []*Batch `json:"batches"`
	// Skipped says why each skipped Cluster was. Deferred are those beyond --max-clusters.
	Skipped  map[string]string `json:"skipped,omitempty"`
	Deferred []string          `json:"deferred,omitempty"`
	// Failures counts the earlier runs in which a Cluster's batch failed.
	Failures map[string]int `json:"failures,omitempty"`
}

// BatchState is how far a batch has come.
type BatchState string

// The states of a batch. An empty one had nothing left to move when its turn came.
const (
	BatchWaiting BatchState = "waiting"
	BatchRunning BatchState = "running"
	BatchMoved   BatchState = "moved"
	BatchFailed  BatchState = "failed"
	BatchEmpty   BatchState = "empty"
)

// Batch is one move of a wave.
type Batch struct {
	Name string `json:"name"`
	// Groups are its Clusters, as namespace/name. Those of a group move together or not at all.
	Groups [][]string `json:"groups,omitempty"`
	// Resumed says that an earlier run left it open, and Last that it waits until all else has moved.
	Resumed bool `json:"resumed,omitempty"`
	Last    bool `json:"last,omitempty"`
	// Whole says that it also takes what belongs to no Cluster.
	Whole bool `json:"whole,omitempty"`

	State         BatchState `json:"state"`
	ExitCode      int        `json:"exitCode,omitempty"`
	Message       string     `json:"message,omitempty"`
	ObjectCount   int        `json:"objectCount,omitempty"`
	PausedSeconds float64    `json:"pausedSeconds,omitempty"`
	// LeftOpen says that it failed, and was not rolled back.
	LeftOpen bool `json:"leftOpen,omitempty"`
	// HookFailed says that a hook of the user's has, before or after its move.
	HookFailed bool `json:"hookFailed,omitempty"`
}

// Clusters returns the Clusters of all groups.
func (b *Batch) Clusters() []string { return slices.Concat(b.Groups...) }

// Canary returns the first new batch that has anything to move, or nil.
func (w *Wave) Canary() *Batch {
	if at := slices.IndexFunc(w.Batches, func(b *Batch) bool { return !b.Resumed && b.State != BatchEmpty }); at >= 0 {
		return w.Batches[at]
	}
	return nil
}

// Finished reports whether no batch that has Clusters waits, runs or has failed.
func (w *Wave) Finished() bool {
	return !slices.ContainsFunc(w.Batches, func(b *Batch) bool {
		return b.HookFailed || (len(b.Groups) > 0 && b.State != BatchMoved && b.State != BatchEmpty)
	})
}

// Remaining returns the Clusters that this run has not finished with, for whatever reason.
func (w *Wave) Remaining() []string {
	remaining := slices.AppendSeq(slices.Clone(w.Deferred), maps.Keys(w.Skipped))
	for _, batch := range w.Batches {
		if batch.State != BatchMoved {
			remaining = append(remaining, batch.Clusters()...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(remaining)))
}

// FailuresSoFar is Failures with those of this run. w may be nil.
func (w *Wave) FailuresSoFar() map[string]int {
	failures := map[string]int{}
	if w == nil {
		return failures
	}
	maps.Copy(failures, w.Failures)
	for _, batch := range w.Batches {
		for _, cluster := range batch.Clusters() {
			if batch.State == BatchFailed {
				failures[cluster] = w.Failures[cluster] + 1
			}
		}
	}
	return failures
}

// Rebased returns the Clusters that a rebase, or its rollback, has brought to rest in this run and those before.
func (w *Wave) Rebased() []string {
	done := slices.Clone(w.Rebase.Earlier)
	for _, batch := range w.Batches {
		if batch.State == BatchMoved {
			done = append(done, batch.Clusters()...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(done)))
}

// BlockedReason says why a batch may not start now, or "" if it may. A batch that may have paused its Clusters is never blocked.
func (w *Wave) BlockedReason(batch *Batch, now time.Time) string {
	failed, unfinished := 0, len(w.Skipped)+len(w.Deferred)
	for _, other := range w.Batches {
		if other != batch && other.State == BatchFailed {
			failed++
		}
		if other != batch && other.State != BatchMoved && other.State != BatchEmpty {
			unfinished++
		}
	}
	switch canary := w.Canary(); {
	case batch.Resumed || batch.LeftOpen || batch.State == BatchRunning:
		return ""
	case slices.ContainsFunc(w.Batches, func(other *Batch) bool { return other != batch && other.HookFailed }):
		return "a hook failed"
	case canary != batch && canary != nil && canary.State == BatchFailed:
		return "the first batch, which is the canary, failed"
	case failed > w.FailureBudget:
		return fmt.Sprintf("more batches failed than --failure-budget allows (%d)", w.FailureBudget)
	case !w.NotAfter.IsZero() && now.After(w.NotAfter):
		return "it is past " + w.NotAfter.Format(time.RFC3339) + " (--not-after)"
	case canary != batch && canary != nil && canary.State != BatchMoved:
		return "the first batch, which is the canary, has not finished"
	case batch.Last && unfinished > 0:
		return "the last batch waits until every other Cluster has moved"
	}
	return ""
}

// DecodeWave reads a stored wave.
func DecodeWave(text string) (*Wave, error) {
	wave := &Wave{Skipped: map[string]string{}}
	err := json.Unmarshal([]byte(text), wave)
	switch {
	case wave.Format > WaveFormat:
		return nil, fmt.Errorf("%w %d", ErrNewer, wave.Format)
	case err != nil || wave.Format < 1 || wave.Plan == "" || wave.Skipped == nil || slices.Contains(wave.Batches, nil):
		return nil, errors.New("it is not a wave")
	}
	return wave, nil
}
