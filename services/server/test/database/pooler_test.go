package database_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/adapters/clamd/clamdtest"
	"example.com/bothy/services/server/internal/platform/pgtest"
	"example.com/bothy/services/server/test/outage"
	"example.com/bothy/services/server/test/program"
)

func programOn(t *testing.T, url string) *program.Program {
	return program.New(t, "BOTHY_DATABASE__URL="+url, "BOTHY_FILE__SCAN__CLAMD_ADDRESS="+clamdtest.NewFake(t).Address())
}

func TestPgBouncer_SessionModeServesAndRestores(t *testing.T) {
	t.Parallel()
	original, archive := programOn(t, pgtest.URL(t)), filepath.Join(t.TempDir(), "backup.tar")
	original.Owner("alex")
	original.Must("backup", archive)

	pooled := programOn(t, outage.StartPostgres(t).PgBouncer("pool_mode = session"))
	server := pooled.Serve()
	require.Contains(t, pooled.Run("restore", archive).Stderr, "stop `bothy serve` first")
	require.Zero(t, server.Stop())
	pooled.Must("restore", archive)
	server.Start()
	pooled.Must("token", "create", "--handle", "alex")
	pooled.Must("backup", archive+".2")
}

func TestPgBouncer_OtherModesAreRefusedAtTheStart(t *testing.T) {
	t.Parallel()
	postgres := outage.StartPostgres(t)
	for _, settings := range []string{
		"pool_mode = transaction", "pool_mode = statement",
		"pool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 3",
	} {
		url := postgres.PgBouncer(settings)
		for _, parameters := range []string{"", "&default_query_exec_mode=exec"} {
			for _, command := range [][]string{{"migrate", "up"}, {"serve"}} {
				result := programOn(t, url+parameters).Run(command...)
				require.NotZero(t, result.Code)
				require.Contains(t, result.Stderr, "pool_mode = session", settings)
			}
		}
	}
	require.Equal(t, "0", postgres.Ask("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"))
}
