package privatepg

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func fakePrograms(t *testing.T, version string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for _, name := range []string{"postgres", "initdb"} {
		script := "#!/bin/sh\necho '" + name + " (PostgreSQL) " + version + "'\n"
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(script), 0o700)) //nolint:gosec // It must run.
	}
	return dir
}

// Not parallel: a fork elsewhere would keep a fresh script open for writing.
func TestFindPrograms(t *testing.T) {
	v14, v15, v18 := fakePrograms(t, "14.9"), fakePrograms(t, "15.3 (Debian 15.3-1)"), fakePrograms(t, "18beta1")
	empty := t.TempDir()
	for name, c := range map[string]struct {
		configured string
		usual      []string
		dataMajor  int
		want, fail string
	}{
		"new data takes the first supported": {usual: []string{empty, v14, v18, v15}, want: v18},
		"configured folder wins":             {configured: v15, usual: []string{v18}, want: v15},
		"data keeps its major":               {configured: v18, usual: []string{v18, v15}, dataMajor: 15, want: v15},
		"nothing installed":                  {usual: []string{v14}, fail: "version 15 or newer: run `" + installCommand(0)},
		"major of the data is gone":          {usual: []string{v18}, dataMajor: 16, fail: "version 16, which wrote the data: run `" + installCommand(16)},
		"configured folder is empty":         {configured: empty, usual: []string{v18}, fail: "database.bin_dir"},
		"configured folder is too old":       {configured: v14, usual: []string{v18}, fail: "has PostgreSQL 14"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, err := findPrograms(t.Context(), c.configured, c.usual, c.dataMajor)
			require.Equal(t, c.want, dir)
			if c.fail == "" {
				require.NoError(t, err)
				return
			}
			require.ErrorContains(t, err, c.fail)
			require.NotContains(t, err.Error(), "\n")
		})
	}
}
