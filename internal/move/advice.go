package move

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
)

// Next says how to finish or undo a move, or "" if it needs neither.
func (m *Move) Next(r *record.Record) string {
	command := func(step string) string { return "`" + m.CommandFor(r, step) + "`" }
	ways, isRestore := protocol.Advice(r.State, nil, nil), strings.HasPrefix(r.Name, config.RestorePrefix)
	switch {
	case len(ways) == 0:
		return ""
	case r.Uncleared:
		return "when the target answers again, clear it with " + command("rollback")
	case r.Backup:
		return "run the backup again, or lift its pauses with " + command("rollback")
	case m.Config.SourceLost && !ways[0].Undo && r.Phase.Reached(protocol.Verified) && !r.Mending:
		return "finish it with `" + m.CommandFor(r, "unpause", m.LostFlags()...) + "`"
	case m.Config.SourceLost:
		return "go on when the source is back, or delete the copies with `" + m.CommandFor(r, "rollback", m.LostFlags()...) + "`"
	case ways[0].Undo:
		return "finish undoing it with " + command("rollback")
	case isRestore && len(ways) == 1:
		return "finish it with " + command("unpause")
	case isRestore && r.Phase == protocol.Verified:
		return "make sure that no other cluster manages these Clusters, and wake them with " + command("unpause") + "; or undo it with " + command("rollback")
	case isRestore:
		return "run the restore again, or undo it with " + command("rollback")
	case len(ways) == 1:
		return fmt.Sprintf("finish it with %s (the next step is %s); it cannot be undone", command("move"), r.Phase.NextStep())
	}
	return fmt.Sprintf("finish it with %s (the next step is %s), or undo it with %s", command("move"), r.Phase.NextStep(), command("rollback"))
}

// NextByName is Next for an open move of which only the name is known.
func (m *Move) NextByName(name string) string {
	if strings.HasSuffix(name, config.BackupSuffix) || strings.HasPrefix(name, config.RestorePrefix) {
		return m.Next(&record.Record{Name: name, State: protocol.Open("", nil), Backup: strings.HasSuffix(name, config.BackupSuffix)})
	}
	return fmt.Sprintf("finish it with `%s`, or undo it with `%s`", m.commandTo("move", name, record.Side{}), m.commandTo("rollback", name, record.Side{}))
}

// givesUp says what a move gives up by accepting a risk, and then what a rollback does.
var givesUp = map[protocol.Risk][2]string{
	protocol.LostOriginal: {"lets the copies stand in for the lost originals, and gives up any later change to those"},
	protocol.LiveCopy: {
		"keeps the live copies as they are, and gives up what only the originals have",
		"deletes the live copies, and gives up what the target has done to the machines",
	},
	protocol.LastCopy:   {"deletes originals that have no copy, for good", "deletes the last copies, for good"},
	protocol.StayPaused: {"leaves those Clusters paused, for you to mend and unpause", "leaves those Clusters paused, for you to mend and unpause"},
}

// waysOn words what a person can do about objections, the way that gives up nothing first.
func (m *Move) waysOn(objections []protocol.Objection) []string {
	var ways []string
	if remedy := m.remedy(objections[0]); remedy != "" {
		ways = append(ways, remedy+", and run the same command again")
	}
	for _, way := range protocol.Advice(m.Record.State, objections, m.Config.Allow) {
		step, purpose, direction := "move", "finish it", 0
		switch {
		case way.Undo:
			step, purpose, direction = "rollback", "undo it", 1
		case m.Record.Backup:
			continue
		case m.Config.SourceLost, m.IsRestore() && objections[0].Action == protocol.WakeTarget:
			step = "unpause"
		case m.IsRestore():
			step = "restore"
		}
		var losses []string
		flags := m.LostFlags()
		if !way.Undo {
			flags = slices.DeleteFunc(flags, func(flag string) bool { return flag == "--target-lost" })
		}
		for _, risk := range way.Allow {
			flags, losses = append(flags, "--allow", risk), append(losses, givesUp[risk][direction])
		}
		text := fmt.Sprintf("%s with `%s`", purpose, m.CommandFor(m.Record, step, flags...))
		if len(losses) > 0 {
			text += ", which " + strings.Join(losses, ", and ")
		}
		ways = append(ways, text)
	}
	return ways
}

// LostFlags repeat what this command was told of a lost side.
func (m *Move) LostFlags() []string {
	var flags []string
	if m.Config.SourceLost {
		flags = append(flags, "--source-lost")
	} else if m.Config.TargetLost {
		flags = append(flags, "--target-lost")
	}
	if slices.Contains(m.Config.Allow, config.AllowOtherAddress) {
		flags = append(flags, "--allow", config.AllowOtherAddress)
	}
	return flags
}

func (m *Move) remedy(objection protocol.Objection) string {
	switch {
	case objection.Guard == protocol.LiveCopy:
		return ""
	case objection.Guard == protocol.OneDriver && objection.Action == protocol.WakeTarget:
		return "stop whatever recreated it, remove it from the source as \"A Cluster came back\" in docs/runbook.md shows"
	case objection.Guard == protocol.OneDriver:
		return "stop whatever created it on the target, pause it there"
	case m.IsRestore() && !m.Committed():
		return "put the objects back with `" + m.CommandFor(m.Record, "restore") + "`"
	case objection.Action == protocol.WakeTarget || objection.Action == protocol.DeleteOriginals:
		return "put the objects back on the target, from a backup"
	}
	return "put the objects back on the source, as a restore of its etcd does"
}
