package app

import (
	"context"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/audit/adapters/postgres/sqlcgen"
)

// exportPage is how many entries an export reads at once.
const exportPage = 1000

// OnExport adds the entries that involve a person. The log is for owners, so people themselves learn only what
// happened when, and neither the details nor anybody else's part in it.
func (l *Log) OnExport(ctx context.Context, e lifecycle.Export) error {
	if e.PersonID == ids.None {
		return nil
	}
	for page := (sqlcgen.EntriesAboutParams{PersonID: e.PersonID, Fetch: exportPage}); ; {
		rows, err := l.replanned.EntriesAbout(ctx, page)
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			entry, err := exportedEntry(e, row)
			if err == nil {
				err = e.Add("audit_entries", entry)
			}
			if err != nil {
				return err
			}
			page.After = row.ID
		}
		if err := e.Rest(ctx); err != nil {
			return err
		}
	}
}

func exportedEntry(e lifecycle.Export, row sqlcgen.AuditLog) (api.AuditEntry, error) {
	entry := api.AuditEntry{ID: row.ID, OccurredAt: row.OccurredAt, Action: row.Action, TargetKind: row.TargetKind}
	if e.Overseen() || row.ActorID == e.PersonID {
		entry.ActorID = row.ActorID
	}
	if e.Overseen() || row.TargetID == e.PersonID {
		entry.TargetID = row.TargetID
	}
	if !e.Overseen() {
		return entry, nil
	}
	err := json.Unmarshal(row.Details, &entry.Details)
	return entry, err
}
