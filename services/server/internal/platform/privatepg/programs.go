package privatepg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"

	"example.com/bothy/services/server/internal/platform/pg"
)

// ErrNotInstalled means that no suitable PostgreSQL programs were found.
var ErrNotInstalled = errors.New("PostgreSQL is not installed")

var versionOutput = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// usualBinDirs lists the folders of Debian and Homebrew, newest first, then PATH.
func usualBinDirs() []string {
	var dirs []string
	for _, pattern := range []string{"/usr/lib/postgresql/*/bin", "/opt/homebrew/opt/postgresql@*/bin", "/usr/local/opt/postgresql@*/bin"} {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		dirs = append(dirs, matches...)
	}
	return append(dirs, slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir)
	})...)
}

// findPrograms returns the first folder with the server programs of the major
// that wrote the data, or of any supported major if dataMajor is zero.
func findPrograms(ctx context.Context, configured string, usual []string, dataMajor int) (string, error) {
	suits := func(major int) bool { return major == dataMajor || (dataMajor == 0 && major >= pg.MinMajor) }
	if configured != "" {
		dir, major, err := inspect(ctx, configured)
		if err != nil {
			return "", fmt.Errorf("database.bin_dir %q has no working PostgreSQL server programs: %w", configured, err)
		}
		if suits(major) {
			return dir, nil
		}
		if dataMajor == 0 {
			return "", fmt.Errorf("database.bin_dir %q has PostgreSQL %d, and Bothy needs %d or newer",
				configured, major, pg.MinMajor)
		}
	}
	for _, candidate := range usual {
		if dir, major, err := inspect(ctx, candidate); err == nil && suits(major) {
			return dir, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if dataMajor == 0 {
		return "", fmt.Errorf("%w in version %d or newer: run `%s`, or set database.bin_dir or database.url",
			ErrNotInstalled, pg.MinMajor, installCommand(0))
	}
	return "", fmt.Errorf("%w in version %d, which wrote the data: run `%s`, or set database.bin_dir",
		ErrNotInstalled, dataMajor, installCommand(dataMajor))
}

// inspect returns the real folder of the programs in dir, and their major.
func inspect(ctx context.Context, dir string) (string, int, error) {
	program, err := filepath.Abs(filepath.Join(dir, "postgres"))
	if err != nil {
		return "", 0, err
	}
	if program, err = filepath.EvalSymlinks(program); err != nil {
		return "", 0, err
	}
	dir = filepath.Dir(program)
	if _, err := exec.LookPath(filepath.Join(dir, "initdb")); err != nil {
		return "", 0, err
	}
	//nolint:gosec // An installed or configured program.
	out, err := exec.CommandContext(ctx, program, "--version").Output()
	if err != nil {
		return "", 0, err
	}
	match := versionOutput.FindSubmatch(out)
	if match == nil {
		return "", 0, fmt.Errorf("postgres --version printed %q", out)
	}
	major, err := strconv.Atoi(string(match[1]))
	return dir, major, err
}

func installCommand(major int) string {
	switch {
	case runtime.GOOS == "darwin" && major == 0:
		return "brew install postgresql@18"
	case runtime.GOOS == "darwin":
		return fmt.Sprintf("brew install postgresql@%d", major)
	case major == 0:
		return "sudo apt-get install postgresql"
	default:
		return fmt.Sprintf("sudo apt-get install postgresql-%d", major)
	}
}
