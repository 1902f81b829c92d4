package app

import (
	"context"
	"fmt"

	"example.com/bothy/services/server/internal/modules/importer"
	"example.com/bothy/services/server/internal/modules/importer/adapters/bothyexport"
	"example.com/bothy/services/server/internal/modules/importer/adapters/discordexport"
	"example.com/bothy/services/server/internal/modules/importer/adapters/slackexport"
	"example.com/bothy/services/server/internal/modules/importer/domain"
)

// open reads the lists of the export that the request names.
func (j *job) open(ctx context.Context) (domain.Export, error) {
	switch j.request.Format {
	case importer.Slack:
		return slackexport.Open(ctx, j.request.Path, j.Config.Import, j.request.Public, j.tally.leaveOut)
	case importer.Discord:
		return discordexport.Open(ctx, j.request.Path, j.Config.Import, j.request.Public, j.tally.leaveOut)
	case importer.Bothy:
		return bothyexport.Open(ctx, j.request.Path, j.Config.Import, j.tally.leaveOut)
	default:
		return nil, fmt.Errorf("there is no format %q", j.request.Format)
	}
}
