// Package release verifies once more, commits, deletes the originals, and lifts the pauses from what stays.
//
// It expects a pass. An original that has changed since is copied again; a copy that has been tampered with
// stops it before the commit. It leaves the source without the moved objects, and the copies still paused.
package release

import (
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/rules"
)

// Run releases the source.
func Run(ctx context.Context, m *move.Move) error {
	if err := reopen(ctx, m); err != nil {
		return err
	}
	if proceed, err := m.Begin(ctx, protocol.Verified, protocol.Released); !proceed {
		return err
	}
	var proven *move.View
	if !m.Committed() {
		var err error
		if proven, err = commit(ctx, m); err != nil {
			return err
		}
	}
	// A run that died between the commit's writes must not delete before all are made.
	if err := m.Save(ctx); err != nil {
		return err
	}
	last, err := deleteOriginals(ctx, m, proven)
	if err != nil {
		return err
	}
	var staying []move.Found
	for key, item := range last.Plan.Items {
		staying = append(staying, move.Found{Object: item.Object, Entry: m.Record.Entries[key]})
	}
	if err := m.Lift(ctx, m.Source, staying); err != nil {
		return err
	}
	return m.Finish(ctx, protocol.Release)
}

// commit returns the reading that it rests on.
func commit(ctx context.Context, m *move.Move) (*move.View, error) {
	if err := rules.RequireApproval(m); err != nil {
		return nil, err
	}
	requireDeletable := rules.BeforeCommit(ctx, m)
	proven, err := m.Prove(ctx, rules.Recheck, fault.CodeTemporary)
	if err != nil {
		return nil, err
	}
	if err := requireDeletable(proven); err != nil {
		return nil, err
	}
	if file := m.Config.Backup; file != "" {
		if err := m.WriteBackup(ctx, proven, "", file); err != nil {
			return nil, err
		}
	}
	return proven, m.Commit(ctx)
}

// reopen sets a released move back if the source has its originals again, as it does after a restore of its etcd.
func reopen(ctx context.Context, m *move.Move) error {
	isReleased := func() bool { return m.Record.IsOpen() && m.Record.Phase == protocol.Released }
	if !isReleased() {
		return nil
	}
	var keys []object.Key
	for _, entry := range m.Entries(func(entry *record.Entry) bool { return move.IsExclusive(entry.Key) }) {
		keys = append(keys, entry.Key)
	}
	found, err := m.Source.Find(ctx, keys)
	if err != nil || !slices.ContainsFunc(keys, func(key object.Key) bool {
		return found[key] != nil && found[key].Meta.UID == m.Record.Entries[key].UID
	}) {
		return err
	}
	if _, err := m.Begin(ctx, protocol.Released, protocol.Done); err != nil || !isReleased() {
		return err
	}
	return m.Apply(ctx, protocol.Reopen)
}
