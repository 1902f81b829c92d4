// Package backup_test saves instances and restores them with the built program.
package backup_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/backup"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pgtest"
	"example.com/bothy/services/server/internal/wire"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/program"
)

func TestMain(m *testing.M) { h.Main(m) }

// host returns the program with the database and the store of cfg.
func host(t *testing.T, cfg config.Config) *program.Program {
	p := program.New(t, "BOTHY_DATABASE__URL="+cfg.Database.URL, "BOTHY_FILE__FS__ROOT="+cfg.File.FS.Root)
	if s3 := cfg.File.S3; cfg.File.Storage.Driver == config.DriverS3 {
		p = p.With(
			"BOTHY_FILE__STORAGE__DRIVER=s3",
			"BOTHY_FILE__S3__ENDPOINT="+s3.Endpoint,
			"BOTHY_FILE__S3__BUCKET="+s3.Bucket,
			"BOTHY_FILE__S3__REGION="+s3.Region,
			"BOTHY_FILE__S3__ACCESS_KEY="+s3.AccessKey,
			"BOTHY_FILE__S3__SECRET_KEY="+s3.SecretKey,
			"BOTHY_FILE__UPLOAD_PART_BYTES="+strconv.Itoa(5<<20),
		)
	}
	return p
}

func save(t *testing.T, s *h.Server) (archive string) {
	t.Helper()
	archive = filepath.Join(t.TempDir(), "Sicherung März 1.tar")
	host(t, s.Config).Must("backup", archive)
	return archive
}

func filesOf(t *testing.T, cfg config.Config) files.Backup {
	t.Helper()
	port, err := wire.BackupFiles(cfg)
	require.NoError(t, err)
	return port
}

// saveWhile saves in this process, and calls during once the snapshot is taken.
func saveWhile(t *testing.T, s *h.Server, during func()) (archive string) {
	t.Helper()
	archive = filepath.Join(t.TempDir(), "backup.tar")
	_, err := backup.Source{Pool: s.Pool, Files: filesOf(t, s.Config), Fault: func(err error) {
		t.Error(err)
	}, Progress: func(string, int64, int64) {
		during()
		during = func() {}
	}}.WriteFile(t.Context(), archive)
	require.NoError(t, err)
	return archive
}

// blank returns settings with an empty database and an empty folder for files.
func blank(t *testing.T) config.Config {
	cfg := config.Default()
	cfg.Database.URL, cfg.File.FS.Root = pgtest.EmptyURL(t), filepath.Join(t.TempDir(), "files")
	return cfg
}

func onS3(bucket config.S3) func(*config.Config) {
	return func(cfg *config.Config) { cfg.File.Storage.Driver, cfg.File.S3 = config.DriverS3, bucket }
}

// at gives a server the database and the store of target.
func at(target config.Config) h.Option {
	return h.Configure(func(cfg *config.Config) {
		cfg.Database.URL, cfg.File.FS.Root = target.Database.URL, target.File.FS.Root
		cfg.File.Storage, cfg.File.S3 = target.File.Storage, target.File.S3
	})
}

// restored restores an archive and starts a server on the result.
func restored(t *testing.T, archive string, target config.Config, flags ...string) *h.Server {
	t.Helper()
	host(t, target).Must(append([]string{"restore", archive}, flags...)...)
	s := h.NewServer(t, at(target))
	s.Time.Advance(max(0, time.Since(s.Time.Now()))) // A live source has written real times.
	return s
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func write(t *testing.T, content []byte) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "backup.tar")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}
