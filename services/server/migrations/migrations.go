// Package migrations embeds the database schema as goose migrations.
//
// The files are append-only: an instance that has applied one never reads it
// again, so a change to a landed file would split the installed base in two.
package migrations

import "embed"

// FS holds every migration, named <number>_<owner>.sql.
//
//go:embed *.sql
var FS embed.FS
