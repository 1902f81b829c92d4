package clamd

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheSystemsFolderNeedsMainAndDaily(t *testing.T) {
	t.Parallel()
	for _, order := range [][]string{
		{"daily.cvd", "bytecode.cvd", "local.ndb", "main.cvd"},
		{"main.cld", "daily.cld"},
	} {
		dir := t.TempDir()
		for i, name := range order {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
			for _, chosen := range []string{"", dir + "/"} {
				found, err := findSignatures(chosen, []string{t.TempDir(), dir})
				if i < len(order)-1 {
					require.ErrorIs(t, err, ErrNoSignatures, name)
				} else {
					require.Equal(t, dir, found)
				}
			}
			found, err := findSignatures(dir, nil)
			require.NoError(t, err, "the operator's own folder")
			require.Equal(t, dir, found)
		}
	}
}
