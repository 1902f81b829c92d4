package database_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/pg"
	"example.com/bothy/services/server/test/outage"
)

// The details and the parameters of an error can quote what people wrote.
func TestErrorsLeaveNoTextInTheLogOfAnOutsideDatabase(t *testing.T) {
	t.Parallel()
	postgres := outage.StartPostgres(t)
	postgres.Ask("ALTER DATABASE bothy SET log_error_verbosity = 'default'")
	postgres.Ask("ALTER DATABASE bothy SET log_parameter_max_length_on_error = -1")
	postgres.Ask("CREATE ROLE ordinary LOGIN")
	postgres.Ask("CREATE ROLE as_in_the_manual LOGIN")
	postgres.Ask("GRANT SET ON PARAMETER log_error_verbosity TO as_in_the_manual")
	wanted := map[string]string{"bothy": "terse 0", "as_in_the_manual": "terse 0", "ordinary": "default 0"}
	for role, want := range wanted {
		pool, err := pg.Open(t.Context(), pg.Options{URL: postgres.URL() + "&user=" + role})
		require.NoError(t, err)
		t.Cleanup(pool.Close)
		var got string
		require.NoError(t, pool.QueryRow(t.Context(), `
			SELECT current_setting('log_error_verbosity') || ' '
				|| current_setting('log_parameter_max_length_on_error')`,
		).Scan(&got))
		require.Equal(t, want, got, role)
	}
}
