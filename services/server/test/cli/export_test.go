package cli_test

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/ids"
)

func TestExport_WritesAWholeNewFileOrNone(t *testing.T) {
	t.Parallel()
	bothy, dir := outside(t), t.TempDir()
	token := bothy.Owner("alex")
	base := bothy.Serve().URL + "/api/v1"
	addChannel := func(space, name string) map[string]any {
		spaceID := object(t, token, "POST", base+"/spaces", `{"name":"`+space+`"}`)["id"].(string)
		return object(t, token, "POST", base+"/spaces/"+spaceID+"/channels", `{"name":"`+name+`"}`)
	}
	channel := addChannel("R/D", "ci/cd")
	object(t, token, "POST", base+"/threads/"+channel["main_thread_id"].(string)+"/messages",
		`{"client_msg_id":"`+ids.New().String()+`","content_md":"hello"}`)

	for i, subject := range []string{"--channel=r/d/#CI/CD", "--channel=" + channel["id"].(string), "--person=@Alex"} {
		path := filepath.Join(dir, string(rune('a'+i))+".zip")
		assert.Contains(t, bothy.Must("export", subject, path), "Exported 1 message and 0 files")
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode())
		archive, err := zip.OpenReader(path)
		require.NoError(t, err)
		messages, err := fs.ReadFile(archive, "data/messages-000001.jsonl")
		require.NoError(t, err)
		assert.Contains(t, string(messages), "hello")
		require.NoError(t, archive.Close())
	}

	addChannel("R", "D/ci/cd")
	fresh := filepath.Join(dir, "new.zip")
	for complaint, args := range map[string][]string{
		"name a new file":          {"--person=alex", filepath.Join(dir, "a.zip")},
		"either --channel or":      {fresh},
		"nobody has the handle":    {"--person=sam", fresh},
		"as SPACE/general":         {"--channel=#general", fresh},
		"the name of no space":     {"--channel=Team/general", fresh},
		`has no channel "general"`: {"--channel=R/general", fresh},
		channel["id"].(string):     {"--channel=R/D/ci/cd", fresh},
	} {
		result := bothy.Run(append([]string{"export"}, args...)...)
		assert.NotZero(t, result.Code, complaint)
		assert.Contains(t, result.Stderr, complaint)
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 3)
	assert.Len(t, object(t, token, "GET", base+"/audit?action=export.made_on_host", "")["items"], 3)
}
