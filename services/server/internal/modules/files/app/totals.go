package app

import (
	"context"

	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
)

// share returns what a file adds to the totals of the store. The zero record adds nothing.
func (r record) share() (files, bytes int64) {
	if r.UploadState == "" || !r.state().TakesRoom() {
		return 0, 0
	}
	return 1, r.SizeBytes
}

// count adds the change of a locked file to the totals, in the unit of work of that change.
func (s *Service) count(ctx context.Context, before, after record) error {
	filesBefore, bytesBefore := before.share()
	filesAfter, bytesAfter := after.share()
	change := sqlcgen.AddToTotalsParams{FileCount: filesAfter - filesBefore, UsedBytes: bytesAfter - bytesBefore}
	if change == (sqlcgen.AddToTotalsParams{}) {
		return nil
	}
	return s.deferred.AddToTotals(ctx, change)
}
