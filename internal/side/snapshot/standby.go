package snapshot

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// Proposal is a standby's list of objects as a snapshot would make it. A unit that is held back keeps its old entries.
type Proposal struct {
	Pairs []plan.Pair

	attempt *attempt.Attempt
	entries map[object.Key]*record.Entry
}

// Propose judges a paired snapshot against a standby's record. It notes there only what has become of its Clusters and hosts.
func (s *Snapshot) Propose(a *attempt.Attempt) Proposal {
	draft := &attempt.Attempt{Move: a.Move, Selection: a.Selection, Record: new(*a.Record)}
	draft.Record.Entries = map[object.Key]*record.Entry{}
	for key, entry := range a.Record.Entries {
		if s.settled[key] == nil {
			s.noteFate(a, entry)
			draft.Record.Entries[key] = new(*entry)
		}
	}
	s.listIn(draft)
	proposal := Proposal{attempt: a, entries: maps.Clone(draft.Record.Entries)}

	// Each object is judged as what it was when it was copied.
	for key, old := range a.Record.Entries {
		if s.settled[key] != nil {
			continue
		}
		judged := *cmp.Or(proposal.entries[key], old)
		judged.UID, judged.Cluster, judged.NeededBy = old.UID, cmp.Or(old.Cluster, judged.Cluster), slices.Clone(judged.NeededBy)
		for _, unit := range old.NeededBy {
			judged.Need(unit)
		}
		draft.Record.Entries[key] = &judged
	}
	proposal.Pairs = s.Pairs(draft, true)
	for key, judged := range draft.Record.Entries {
		if old := a.Record.Entries[key]; old != nil {
			old.WasLive = judged.WasLive
		}
	}
	return proposal
}

// noteFate keeps the evidence that a Cluster or a host is leaving on purpose. Once it has gone, nothing shows that.
func (s *Snapshot) noteFate(a *attempt.Attempt, entry *record.Entry) {
	o := s.Survey.Objects[entry.Key]
	if o == nil || o.Meta.UID != entry.UID || !a.IsExclusive(entry.Key) {
		return
	}
	isAtWork := o.Condition(clusterv1.DeletingCondition).True || o.Text("status", "phase") == string(clusterv1.ClusterPhaseDeleting)
	if !o.Is(object.Cluster) { // No contract says how a host shows it.
		isAtWork = !a.Selection.Profiles.Of(entry.GroupKind()).Pause.IsOn(o)
	}
	entry.TornDown = o.Terminating() && (entry.TornDown || isAtWork)
	if entry.TakenBy = a.Mover().OtherHolder(o); strings.HasSuffix(entry.TakenBy, config.BackupSuffix) {
		entry.TakenBy = ""
	}
}

// Accept puts the proposed entries of these objects into the record. It does not save them.
func (p Proposal) Accept(keys []object.Key) {
	entries, accepted := p.attempt.Record.Entries, make(map[object.Key]bool, len(keys))
	for _, key := range keys {
		accepted[key] = true
	}
	for _, key := range keys {
		entry, old := p.entries[key], p.attempt.Entry(key)
		for _, unit := range old.NeededBy {
			if entries[unit] != nil && !accepted[unit] { // Its copies still need the object, whatever its originals do.
				entry.Need(unit)
			}
		}
		slices.SortFunc(entry.NeededBy, object.Key.Compare)
		entry.Named, entry.TornDown = nil, entry.TornDown && entry.UID == old.UID
		entries[key] = entry
	}
	p.attempt.Count()
}

// ListCopies notes in a standby's entries the copies that have just been made.
func (s *Snapshot) ListCopies(a *attempt.Attempt, keys []object.Key) {
	a.Record.Source.Time = time.Now().UTC().Truncate(time.Second)
	for _, key := range keys {
		if entry := a.Entry(key); !s.judge(a).isOthers(entry) {
			listCopy(entry, s.Transfer.Items[key], false)
		}
	}
}

// NotePass notes the version of an original that its copy has been found equal to.
func (s *Snapshot) NotePass(a *attempt.Attempt, key object.Key) {
	entry, version := a.Entry(key), s.Plan.Items[key].Meta.ResourceVersion
	if a.Record.Staged && entry.Verified != version {
		entry.Sum = sumOf(s.Transfer.Items[key])
	}
	entry.Verified, entry.Copied = version, ""
}

// sumOf has none for what may hold a password, since a guess could be tried against it. No controller rewrites those in passing.
func sumOf(item *transfer.Item) string {
	o := item.Desired
	if o.Key().IsInert() {
		return ""
	}
	body := maps.Clone(o.Body)
	delete(body, "status")
	content, _ := json.Marshal(struct { // It was read as JSON.
		Labels, Annotations map[string]string `json:",omitempty"`
		Body                map[string]any
	}{o.Meta.Labels, o.Meta.Annotations, body})
	return record.Digest(content)[:12]
}
