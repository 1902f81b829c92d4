package extract

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChildStartsAfterAnUpgradeHasRemovedTheProgram(t *testing.T) {
	binary, err := os.ReadFile("/proc/self/exe")
	require.NoError(t, err)
	program := filepath.Join(t.TempDir(), "bothy")
	require.NoError(t, os.WriteFile(program, binary, 0o700)) //nolint:gosec // A program has to be executable.
	_, out, goAhead := startServer(t, program, "text/plain")
	require.NoError(t, os.Remove(program))
	require.NoError(t, goAhead.Close())

	answer, err := out.ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "words <nil>\n", answer)
}

func TestChildLeavesNoCoreFileAndYieldsItsMemoryFirst(t *testing.T) {
	fakePDFToText(t, `printf '%100000s' ''; ulimit -H -c; cat /proc/$$/oom_score_adj`)
	assert.Equal(t, "0\n1000\n", extract(t, settings(), typePDF, nil).Content[100000:])
}
