package outage

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/supervise"
	"example.com/bothy/services/server/internal/platform/supervise/supervisetest"
)

const pgBouncerConfig = `[databases]
* = host=%s port=5432
[pgbouncer]
listen_port = 5432
unix_socket_dir = %s
auth_type = trust
auth_file = users.txt
default_pool_size = 40
%s
`

// PgBouncer starts the installed PgBouncer in front of the server until the
// test ends, with these lines in its settings. It returns the URL that leads through it.
func (p *Postgres) PgBouncer(settings string) string {
	t, dir := p.t, supervisetest.Dir(p.t)
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	require.NoError(t, err, "run tools/setup.sh check")
	// Like PostgreSQL, it refuses to run as root.
	account, err := supervise.AccountFor("postgres", filepath.Dir(p.data()))
	require.NoError(t, err)
	require.NoError(t, account.Give(dir))
	for name, content := range map[string]string{
		"pgbouncer.ini": fmt.Sprintf(pgBouncerConfig, filepath.Dir(p.Address().At), dir, settings),
		"users.txt":     `"bothy" ""` + "\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		require.NoError(t, account.Give(filepath.Join(dir, name)))
	}
	pooler := supervise.Start(supervise.Options{
		Name: "pgbouncer", Logger: slog.New(slog.DiscardHandler),
		Prepare: func() (supervise.Command, error) {
			return supervise.Command{
				Path: program, Args: []string{"pgbouncer.ini"}, Dir: dir, Account: account, StopSignal: syscall.SIGQUIT,
			}, nil
		},
		Ready: func(context.Context) error {
			_, err := os.Stat(filepath.Join(dir, socketName))
			return err
		},
	})
	t.Cleanup(pooler.Stop)
	require.NoError(t, pooler.Wait(t.Context()))
	return socketURL(dir)
}
