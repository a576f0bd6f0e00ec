package request

import (
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

// Mode is the kind of work that a command does, and so which sides it has.
type Mode int

// The modes.
const (
	// Move has a source and a target. A batch of a wave is one too.
	Move Mode = iota
	// Backup has only a source.
	Backup
	// Restore has a backup in place of the source, and keeps its record on the target.
	Restore
	// SourceLost works on the target alone, and takes the mirror for the record.
	SourceLost
	// TargetLost works on the source alone.
	TargetLost
)

// ModeOf returns the mode that the options ask for.
func ModeOf(options *config.Config) Mode {
	switch {
	case options.ReadsBackup() || ModeOfName(options.Name) == Restore:
		return Restore
	case options.WritesBackup():
		return Backup
	case options.SourceLost:
		return SourceLost
	case options.TargetLost:
		return TargetLost
	}
	return Move
}

// ModeOfName returns the mode in which the record of this name was opened.
func ModeOfName(name string) Mode {
	switch {
	case strings.HasPrefix(name, config.RestorePrefix):
		return Restore
	case strings.HasSuffix(name, config.BackupSuffix):
		return Backup
	}
	return Move
}

// HasSource reports whether there is a source cluster to talk to.
func (m Mode) HasSource() bool { return m != Restore && m != SourceLost }
