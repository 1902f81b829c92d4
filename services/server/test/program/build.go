package program

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

// coverVariable names the folder in which `make check` collects what the program executes.
const coverVariable = "BOTHY_TEST_COVER_DIR"

var build = sync.OnceValues(func() (string, error) {
	ctx := context.Background()
	out, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("find the module: %w", err)
	}
	module := filepath.Dir(strings.TrimSpace(string(out)))
	// A fixed place lets go skip the link for all test packages but the first.
	binary := filepath.Join(module, "..", "..", "bin", "test", "bothy")
	args := []string{"build", "-buildvcs=false"}
	if os.Getenv(coverVariable) != "" {
		binary = filepath.Join(filepath.Dir(binary), "cover", "bothy")
		args = append(args, "-cover", "-covermode=atomic")
	}
	if err := os.MkdirAll(filepath.Dir(binary), 0o750); err != nil {
		return "", err
	}
	lock := flock.New(binary + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()
	//nolint:gosec // Our own paths.
	command := exec.CommandContext(ctx, "go", append(args, "-o", binary, "./cmd/bothy")...)
	command.Dir = module
	if out, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build bothy: %w\n%s", err, out)
	}
	// go test reuses a result until a folder that the test has read changes, and
	// it cannot see what the compiler read.
	return binary, filepath.WalkDir(module, func(_ string, _ fs.DirEntry, err error) error { return err })
})

// Binary returns the path of bothy, built from this checkout.
func Binary(t testing.TB) string {
	t.Helper()
	binary, err := build()
	require.NoError(t, err)
	return binary
}
