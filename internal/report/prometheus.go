package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
)

// Prometheus returns the moves of `pivot status` in Prometheus' text format. Times are moments, so that an old file still tells the truth.
func (r *Report) Prometheus() string {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		vector := prometheus.NewGaugeVec(prometheus.GaugeOpts{Namespace: "capi_pivot", Name: name, Help: help}, labels)
		registry.MustRegister(vector)
		return vector
	}
	seconds := func(moment time.Time) float64 { return float64(moment.Unix()) }
	gauge("status_exit_code", "The exit code of pivot status. Unless it is 0 or 5, the records were not read.").WithLabelValues().Set(float64(r.ExitCode))
	gauge("status_timestamp_seconds", "When pivot status ran.").WithLabelValues().Set(seconds(r.FinishedAt))
	// Two sources may each send a move of one name.
	of := []string{"move", "source", "incoming"}
	phase := gauge("move_phase", "1 for the phase that a move is in.", append(of, "phase")...)
	open := gauge("move_open", "Whether a move is open.", of...)
	clusters := gauge("move_clusters", "How many Clusters a move takes.", of...)
	objects := gauge("move_objects", "How many objects a move takes.", of...)
	paused := gauge("move_paused_seconds", "How long a move has kept its Clusters paused.", of...)
	since := gauge("move_paused_since_timestamp_seconds", "Since when an open move keeps its Clusters, or perhaps their health checks, paused.", of...)
	closed := gauge("move_closed_timestamp_seconds", "When a move ended.", append(of, "phase")...)
	synced := gauge("standby_synced_timestamp_seconds", "When a standby last had all that its source had. Until it first has, when it was opened.", "move", "source")
	problems := gauge("standby_problems", "How many Clusters or objects a standby does not follow, or could not wake.", "move", "source")
	for _, move := range r.Moves {
		labels := []string{move.Name, cmp.Or(move.Source, &Side{}).ID, strconv.FormatBool(move.Mirror)}
		withPhase := slices.Concat(labels, []string{cmp.Or(move.Backup, move.Phase)})
		phase.WithLabelValues(withPhase...).Set(1)
		clusters.WithLabelValues(labels...).Set(float64(move.ClusterCount))
		objects.WithLabelValues(labels...).Set(float64(move.ObjectCount))
		paused.WithLabelValues(labels...).Set(move.PausedSeconds)
		open.WithLabelValues(labels...).Set(0)
		switch {
		case move.Standby != nil:
			synced.WithLabelValues(labels[:2]...).Set(seconds(cmp.Or(move.Standby.SyncedAt, move.OpenedAt)))
			problems.WithLabelValues(labels[:2]...).Set(float64(len(move.Standby.Problems)))
		case move.Open:
			open.WithLabelValues(labels...).Set(1)
			if move.MayPause {
				since.WithLabelValues(labels...).Set(seconds(move.OpenedAt))
			}
		case !move.ClosedAt.IsZero():
			closed.WithLabelValues(withPhase...).Set(seconds(move.ClosedAt))
		}
	}
	earliest := map[[2]string]time.Time{}
	for _, one := range r.Paused {
		if key := [2]string{cmp.Or(one.Move, "left-paused"), strconv.FormatBool(one.Incoming)}; earliest[key].IsZero() || one.Since.Before(earliest[key]) {
			earliest[key] = one.Since
			since.WithLabelValues(key[0], "", key[1]).Set(seconds(one.Since))
		}
	}
	remaining := gauge("wave_remaining_clusters", "How many Clusters a wave or a rebase has still to do.", "wave", "rebase")
	for _, wave := range r.Waves {
		remaining.WithLabelValues(wave.Name, strconv.FormatBool(len(wave.Rebase) > 0)).Set(float64(len(wave.Remaining)))
	}
	var text strings.Builder
	families, _ := registry.Gather() // It has only our own gauges.
	for _, family := range families {
		_, _ = expfmt.MetricFamilyToText(&text, family) // A Builder does not fail.
	}
	return text.String()
}
