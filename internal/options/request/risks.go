package request

import (
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// isForOneCommand reports whether a value of --allow is one that no selection keeps.
func isForOneCommand(value string) bool {
	risk := plan.Allowance(value).Risk()
	return plan.IsOfGuards(risk) || risk == config.AllowOtherAddress || risk == config.AllowIncompleteBackup
}

// Accepted returns the guards' risks that hold for a move: those that its record, which may be nil, has kept, and those of this command.
func (r *Request) Accepted(stored *record.Record) plan.Risks {
	accepted := r.given(stored)
	if stored.IsOpen() {
		for key, entry := range stored.Entries {
			for _, risk := range entry.Accepted {
				accepted.Add(risk, key)
			}
		}
	}
	return accepted
}

// AcceptedInRollback takes nothing from the record, and nothing at all unless a person gave the rollback:
// what a move was allowed must not license the rollback that follows its failure.
func (r *Request) AcceptedInRollback(stored *record.Record) plan.Risks {
	if !r.IsRollbackByHand() {
		return plan.Risks{}
	}
	return r.given(stored)
}

func (r *Request) given(stored *record.Record) plan.Risks {
	accepted := plan.Risks{}
	for _, value := range r.Options.Allow {
		if allowance := plan.Allowance(value); stored != nil && plan.IsOfGuards(allowance.Risk()) {
			for _, entry := range r.covered(allowance, stored) {
				accepted.Add(allowance.Risk(), entry.Key)
			}
		}
	}
	return accepted
}

// covered returns the entries that an allowance holds for. Where a risk destroys something, a unit stands only for
// what the last stop named of it, once there has been one. The bare risk stands only for what that stop named at all.
func (r *Request) covered(allowance plan.Allowance, stored *record.Record) []*record.Entry {
	var all, named, exact []*record.Entry
	for key, entry := range stored.Entries {
		if !allowance.IsBare() && !slices.ContainsFunc(append(entry.Units(), key), allowance.Names) {
			continue
		}
		all = append(all, entry)
		if slices.Contains(entry.Named, allowance.Risk()) {
			named = append(named, entry)
		}
		if allowance.Names(key) && !key.Is(object.Cluster) {
			exact = append(exact, entry)
		}
	}
	switch {
	case !plan.Destroys(allowance.Risk()), stored.StoppedIn == "" && !allowance.IsBare():
		return all
	case stored.StoppedIn == r.Run: // Nobody has seen that stop: an engine is only trying again.
		return exact
	}
	return append(named, exact...)
}
