package pgtest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"

	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/modules/postgres"

	"example.com/bothy/services/server/internal/platform/privatepg"
	"example.com/bothy/services/server/internal/platform/supervise"
)

const (
	urlVariable = "BOTHY_TEST_DATABASE_URL"
	binVariable = "BOTHY_TEST_POSTGRES_BIN"
	maxConns    = 500
)

// BinDir is the folder of the PostgreSQL programs under test, for tests that
// start a private database themselves. Empty means the usual places.
func BinDir() string { return os.Getenv(binVariable) }

func startOwnServer(ctx context.Context) (address string, stop func() error, err error) {
	address, stop, err = startInstalled(ctx)
	if !errors.Is(err, privatepg.ErrNotInstalled) {
		return address, stop, err
	}
	address, stop, containerErr := startContainer(ctx)
	if containerErr != nil {
		return "", nil, fmt.Errorf("no PostgreSQL for tests: %s is not set; %w; and no container starts: %w",
			urlVariable, err, containerErr)
	}
	return address, stop, nil
}

func startInstalled(ctx context.Context) (address string, stop func() error, err error) {
	dir, err := supervise.NewScratch(os.TempDir(), "bothy-pgtest-")
	if err != nil {
		return "", nil, err
	}
	private, err := privatepg.Start(ctx, privatepg.Options{
		DataDir: dir.Path, BinDir: BinDir(), Create: true, MaxConns: maxConns, Throwaway: true,
		Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	if err != nil {
		return "", nil, errors.Join(err, dir.Remove())
	}
	return private.URL(), func() error { return errors.Join(private.Close(), dir.Remove()) }, nil
}

func startContainer(ctx context.Context) (address string, stop func() error, err error) {
	// testcontainers panics when it finds no container engine.
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%v", reason)
		}
	}()
	container, err := postgres.Run(ctx, "postgres:18", postgres.BasicWaitStrategies(),
		testcontainers.WithCmdArgs("-c", "max_connections="+strconv.Itoa(maxConns)))
	stop = func() error { return testcontainers.TerminateContainer(container) }
	if err == nil {
		address, err = container.ConnectionString(ctx, "sslmode=disable")
	}
	if err != nil {
		return "", nil, errors.Join(err, stop())
	}
	return address, stop, nil
}
