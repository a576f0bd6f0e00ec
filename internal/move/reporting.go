package move

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/transfer"
)

// describe adds a View's objects to the report. After the commit, what is missing from a View has been moved.
func (m *Move) describe(view *View) {
	earlier := m.outcomes
	if !m.Committed() {
		m.outcomes = make(map[object.Key]report.Outcome, len(view.Plan.Items))
		for _, left := range view.Plan.Left {
			m.outcomes[left.Key()] = report.Outcome{Key: left.Key(), Fate: object.Left, Reason: left.Reason}
		}
	}
	for key, item := range view.Plan.Items {
		outcome, known := earlier[key]
		if !known || outcome.Fate == object.Left {
			outcome = report.Outcome{Key: key, Reason: item.Reason, Via: item.Via}
		} else if m.Committed() {
			continue
		}
		if outcome.Fate != report.Adopted || view.Transfer != nil {
			outcome.Fate = item.Fate
		}
		outcome.Cluster, outcome.AlsoServes = item.Cluster, item.AlsoServes
		if view.Transfer != nil && view.Transfer.Items[key].Standing >= transfer.Adopted {
			outcome.Fate = report.Adopted
		}
		m.outcomes[key] = outcome
	}
}

// WarnOfExceptions reports where the target will not end up as the source is.
func (m *Move) WarnOfExceptions(view *View) {
	for _, warning := range view.Plan.Warnings {
		m.Report.Warn(warning)
	}
	if view.Transfer == nil {
		return
	}
	selected := map[types.UID]*selection.Item{}
	for _, item := range view.Plan.Items {
		selected[item.Meta.UID] = item
	}
	for key, item := range view.Transfer.Items {
		if item.Standing == transfer.Foreign && item.Shared {
			m.Report.Warn(fmt.Sprintf("%s: the target keeps its own version (%s), and the original stays on the source", key, object.Summarize(item.Differences)))
		}
		for _, owner := range view.Transfer.Dropped(item, func(uid types.UID) bool { return selected[uid] != nil }) {
			m.Report.Warn(fmt.Sprintf("%s arrives without its owner %s %s, which is not on the target", key, owner.Kind, owner.Name))
		}
	}
}

// DescribeRecord adds the record's objects to the report, for a step that does not select.
func (m *Move) DescribeRecord() {
	for key, entry := range m.Record.Entries {
		if _, known := m.outcomes[key]; !known {
			outcome := report.Outcome{Key: key, Fate: entry.Fate, Cluster: entry.Cluster}
			if entry.Adopted {
				outcome.Fate = report.Adopted
			}
			m.outcomes[key] = outcome
		}
	}
}

func (m *Move) completeReport() {
	m.Report.Move = m.Name
	if r := m.Record; r != nil && m.store.Revision() != "" && m.Report.Wave == nil {
		m.Report.Phase, m.Report.Attempt, m.Report.Next = string(r.Phase), r.Attempt, m.Next(r, false)
		if m.Locked() || r.IsOpen() {
			m.Report.PausedSeconds = report.Seconds(r.PausedFor())
		}
		if r.Backup && !r.IsOpen() {
			m.Report.Phase = "" // That its pauses were lifted again is no news.
		} else if r.IsOpen() {
			m.DescribeRecord()
		}
	}
	m.Report.Objects = slices.Collect(maps.Values(m.outcomes))
}

// Next says how to finish or undo a move, or "" if it needs neither.
func (m *Move) Next(r *record.Record, isMirror bool) string {
	command := func(step string) string { return "`" + m.commandFor(step, r.Name) + "`" }
	switch {
	case isMirror && r.IsOpen():
		return "see `pivot status` on the source, " + r.Source.Server
	case r.Uncleared:
		return "when the target answers again, clear it with " + command("rollback")
	case !r.IsOpen():
		return ""
	case r.Backup:
		return "run the backup again, or lift its pauses with " + command("rollback")
	case strings.HasPrefix(r.Name, restorePrefix) && r.Phase.Reached(record.Released):
		return "finish it with " + command("unpause")
	case strings.HasPrefix(r.Name, restorePrefix) && r.Phase == record.Verified:
		return "make sure that no other cluster manages these Clusters, and wake them with " + command("unpause") + "; or undo it with " + command("rollback")
	case strings.HasPrefix(r.Name, restorePrefix) && !r.Phase.Undoing():
		return "run the restore again, or undo it with " + command("rollback")
	case m.Config.SourceLost:
		return "run the same command again"
	case r.Phase.Undoing():
		return "finish undoing it with " + command("rollback")
	case r.Phase.Reached(record.Committed):
		return fmt.Sprintf("finish it with %s (the next step is %s); it cannot be undone", command("move"), r.Phase.NextStep())
	}
	return fmt.Sprintf("finish it with %s (the next step is %s), or undo it with %s", command("move"), r.Phase.NextStep(), command("rollback"))
}

// Command is the command line that runs a step of this move.
func (m *Move) Command(step string) string {
	if !m.Record.IsOpen() {
		return "pivot " + step // Without a record, only the user's own flags say which move is meant.
	}
	return m.commandFor(step, m.Name)
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func (m *Move) commandFor(step, name string) string {
	c, words := m.Config, []string{"pivot", step, "--name", name}
	add := func(flag, value string) {
		if plainWord.MatchString(value) {
			words = append(words, "--"+flag, value)
		} else if value != "" {
			words = append(words, "--"+flag, "'"+strings.ReplaceAll(value, "'", `'\''`)+"'")
		}
	}
	switch {
	case c.RunID != "": // A pod's paths mean nothing to whoever reads a workflow's message.
	case strings.HasPrefix(name, restorePrefix) && !m.IsRestore(): // status found it on its target.
		add("to-kubeconfig", c.Kubeconfig)
		add("to-kubeconfig-context", c.KubeconfigContext)
	default:
		add("kubeconfig", c.Kubeconfig)
		add("kubeconfig-context", c.KubeconfigContext)
		add("to-kubeconfig", c.ToKubeconfig)
		add("to-kubeconfig-context", c.ToKubeconfigContext)
	}
	if c.Given("record-namespace") {
		add("record-namespace", c.RecordNamespace)
	}
	return strings.Join(words, " ")
}
