package doctor

import (
	"context"
	"fmt"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files"
)

// examples is how many lost files or stray objects a finding names.
const examples = 5

// checkContent compares the store with the database.
func checkContent(ctx context.Context, host files.Host, p part) {
	report, err := host.SurveyStore(ctx)
	if err != nil {
		p.fail("compare the store with the database: "+err.Error(), "Run this as the user who runs the server, "+
			"or with sudo, and check that the store can be listed.")
		return
	}
	switch report.State {
	case api.StoreStateAbsent:
		p.fail("the store lacks the mark of this instance, so nothing is written to it or deleted from it",
			"Mount its disk, or correct file.fs.root or file.s3.bucket. If this is the right store, "+
				"run `bothy store take-over`.")
	case api.StoreStateForeign:
		p.fail("the store belongs to another instance, which may delete files of this one, while this one deletes none",
			"Give each instance a store of its own. If the other is no longer used, run `bothy store take-over`.")
	default:
		p.okf("the store belongs to this instance")
	}
	if len(report.Lost) > 0 {
		p.fail("files that the store has lost: "+countAndExamples(report.Lost),
			"Copy them back from a backup, or delete their messages. `bothy store survey` lists all.")
	}
	if report.Undeleted > 0 {
		p.fail(fmt.Sprintf("files whose bytes the store refuses to delete: %d", report.Undeleted),
			"Give the server the right to delete them, with their old versions. "+
				"It tries again within file.refused_purge_interval.")
	}
	if len(report.Strays) > 0 && report.State == api.StoreStateOwned {
		p.warn("objects that belong to no file: "+countAndExamples(report.Strays),
			"A restore or rollback leaves what was uploaded after its backup. "+
				"Delete them once no other database needs them. `bothy store survey` lists all.")
	}
}

func countAndExamples[T any](all []T) string {
	return fmt.Sprintf("%d, such as %v", len(all), all[:min(len(all), examples)])
}
