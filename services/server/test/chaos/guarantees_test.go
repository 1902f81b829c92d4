package chaos_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGuaranteesNameTestsThatExist(t *testing.T) {
	t.Parallel()
	var source strings.Builder
	module := os.DirFS("../..")
	require.NoError(t, fs.WalkDir(module, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "_test.go") {
			return err
		}
		content, err := fs.ReadFile(module, path)
		source.Write(content)
		return err
	}))
	page, err := os.ReadFile("../../../../docs/guarantees.md")
	require.NoError(t, err)
	names := regexp.MustCompile(`Test[A-Z]\w+`).FindAllString(string(page), -1)
	require.NotEmpty(t, names)
	for _, name := range names {
		assert.True(t, strings.Contains(source.String(), "\nfunc "+name+"("), name)
	}
}
