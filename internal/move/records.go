package move

import (
	"context"
	"net/http"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
)

// Records returns the source's records and mirrors. If a target is named, each record is merged with its mirror there.
func (m *Move) Records(ctx context.Context) ([]record.Listed, error) {
	records, err := record.List(ctx, m.Source, m.Config.RecordNamespace)
	if err != nil || m.Target == nil || m.Target.ID == m.Source.ID {
		return records, err
	}
	mirrors, err := record.List(ctx, m.Target, m.Config.RecordNamespace)
	if fault.HTTPStatus(err) == http.StatusForbidden { // The rule on permissions names it.
		return records, nil
	}
	for _, mirror := range mirrors {
		if mirror.Err != nil || !mirror.Mirror || mirror.Source.ID != m.Source.ID {
			continue
		}
		at := slices.IndexFunc(records, func(own record.Listed) bool { return own.Err == nil && !own.Mirror && own.Name == mirror.Name })
		if at < 0 {
			if merged := journal.Merge(nil, mirror.Record); merged.Record != nil {
				records = append(records, record.Listed{Record: merged.Record})
			}
			continue
		}
		merged := journal.Merge(records[at].Record, mirror.Record)
		records[at].Record = merged.Record
		if merged.Verdict == protocol.Stranded {
			mirror.State = protocol.Abandoned(mirror.State)
			records = append(records, record.Listed{Record: mirror.Record})
		}
	}
	return records, err
}
