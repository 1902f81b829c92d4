package domain_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/runs/domain"
)

func TestHoldUntil(t *testing.T) {
	now, limits := time.Now(), domain.HoldLimits{CheckAndText: time.Hour, Transcript: time.Minute}
	until := func(lacks ...api.FileLack) time.Time {
		var files []api.UnreadyFile
		for _, lack := range lacks {
			files = append(files, api.UnreadyFile{Lacks: lack})
		}
		return limits.Until(now, files)
	}
	assert.Zero(t, until())
	assert.Zero(t, until(api.FileLackRelease))
	assert.Equal(t, now.Add(time.Hour), until(api.FileLackCheck))
	assert.Equal(t, now.Add(time.Minute), until(api.FileLackTranscript, api.FileLackRelease))
	assert.Equal(t, now.Add(time.Hour), until(api.FileLackText, api.FileLackTranscript))
}

func TestTextAppend(t *testing.T) {
	var text string
	var length domain.TextLength
	add := func(delta string, offset int64) (err error) {
		var piece string
		piece, length, err = length.Append(delta, &offset, 7)
		text += piece
		return err
	}
	require.NoError(t, add("aä", 0))
	require.NoError(t, add("aä", 0), "a repeat")
	require.NoError(t, add("äb", 1), "an overlap")
	require.Error(t, add("x", 5), "a gap")
	require.Error(t, add("ää", 3), "the middle of a character")
	assert.Equal(t, "aäb", text)
	assert.Equal(t, domain.TextLength{Kept: 4, Reported: 4}, length)

	require.NoError(t, add("c🙂", 4))
	require.NoError(t, add("d", 9))
	assert.Equal(t, "aäbc", text, "nothing may follow the cut")
	assert.Equal(t, domain.TextLength{Kept: 5, Reported: 10}, length)
}

func TestPlaceSteps(t *testing.T) {
	reported := []api.RunStep{
		{ID: "c"},
		{ID: "a", Title: "dropped"},
		{ID: "b", Title: "again"},
		{ID: "c", Title: "last"},
	}
	placed, dropped := domain.PlaceSteps([]string{"a", "b"}, reported, 2)
	assert.Equal(t, map[int]api.RunStep{1: {ID: "b", Title: "again"}, 2: {ID: "c", Title: "last"}}, placed)
	assert.Equal(t, 1, dropped)
}

func TestToken(t *testing.T) {
	key, run := []byte("key"), ids.New()
	agentToken := ids.New()
	token := domain.Token(key, run, agentToken)
	parse := func(token string) []ids.ID {
		runID, agentTokenID := domain.ParseToken(key, token)
		return []ids.ID{runID, agentTokenID}
	}
	assert.Equal(t, []ids.ID{run, agentToken}, parse(token))
	mac := hmac.New(sha256.New, key)
	mac.Write(run[:])
	released := fmt.Sprintf("bothy_run_%x_%x", run[:], mac.Sum(nil))
	assert.Equal(t, []ids.ID{run, ids.None}, parse(released), "a run that was active during an upgrade goes on")
	other := ids.New()
	for _, forged := range []string{
		"", token[:len(token)-1], domain.Token([]byte("other"), run, agentToken),
		strings.Replace(token, hex.EncodeToString(agentToken[:]), "", 1),
		strings.Replace(token, hex.EncodeToString(run[:]), hex.EncodeToString(other[:]), 1),
	} {
		assert.Equal(t, []ids.ID{ids.None, ids.None}, parse(forged), forged)
	}
}
