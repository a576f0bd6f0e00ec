package snapshot

import (
	"maps"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// Outcomes collects each object's fate for the report, over all the snapshots of a command.
type Outcomes struct {
	Attempt *attempt.Attempt
	// NamespaceObjects are what --with-namespace would carry too.
	NamespaceObjects []object.Key
	byKey            map[object.Key]report.Outcome
}

// Describe takes in a snapshot. After the commit, what a snapshot lacks has been moved, and so is kept.
func (o *Outcomes) Describe(s *Snapshot) {
	earlier, committed := o.byKey, o.Attempt.Committed()
	if !committed || earlier == nil {
		o.byKey = make(map[object.Key]report.Outcome, len(s.Plan.Items))
	}
	if !s.Scope.Fixed {
		o.NamespaceObjects = s.Plan.NamespaceObjects
	}
	if !committed {
		for key, outcome := range earlier { // After the pause, what only points at a member is no longer looked for.
			if outcome.Fate == object.Left && s.Scope.Fixed && s.Survey.Objects[key] != nil {
				o.byKey[key] = outcome
			}
		}
		for _, left := range s.Plan.Left {
			o.byKey[left.Key()] = report.Outcome{Key: left.Key(), Fate: object.Left, Reason: left.Reason}
		}
	}
	for key, item := range s.Plan.Items {
		outcome, known := earlier[key]
		if !known || outcome.Fate == object.Left {
			outcome = report.Outcome{Key: key, Reason: item.Reason, Via: item.Via}
		} else if committed {
			continue
		}
		if outcome.Fate != report.Adopted || s.Transfer != nil {
			outcome.Fate = item.Fate
		}
		outcome.Cluster, outcome.AlsoServes = item.Cluster, item.AlsoServes
		if s.Transfer != nil && s.Transfer.Items[key].Ownership >= transfer.Adopted {
			outcome.Fate = report.Adopted
		}
		o.byKey[key] = outcome
	}
}

// DescribeRecord takes in the record's objects, for a step that does not select.
func (o *Outcomes) DescribeRecord() {
	if o.byKey == nil {
		o.byKey = map[object.Key]report.Outcome{}
	}
	for key, entry := range o.Attempt.Record.Entries {
		if _, known := o.byKey[key]; !known {
			outcome := report.Outcome{Key: key, Fate: entry.Fate, Cluster: entry.Cluster}
			if entry.Adopted {
				outcome.Fate = report.Adopted
			}
			o.byKey[key] = outcome
		}
	}
}

// Clear forgets all objects.
func (o *Outcomes) Clear() { o.byKey = nil }

// List returns the outcomes, in no order.
func (o *Outcomes) List() []report.Outcome { return slices.Collect(maps.Values(o.byKey)) }
