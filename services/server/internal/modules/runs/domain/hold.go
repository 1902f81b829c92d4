// Package domain holds the rules of runs that need no database.
package domain

import (
	"time"

	"example.com/bothy/services/server/internal/api"
)

// HoldLimits say how long an agent is kept waiting for files.
type HoldLimits struct {
	// CheckAndText is file.invocation_hold_max. A file's check and its text share it.
	CheckAndText time.Duration
	// Transcript is voice.transcript_hold_max.
	Transcript time.Duration
}

// Until returns when a hold that began at since ends if none of the files gets ready.
// It is zero if there is nothing to wait for. Nobody waits for an owner to release a file.
func (l HoldLimits) Until(since time.Time, files []api.UnreadyFile) time.Time {
	var longest time.Duration
	for _, file := range files {
		switch file.Lacks {
		case api.FileLackCheck, api.FileLackText:
			longest = max(longest, l.CheckAndText)
		case api.FileLackTranscript:
			longest = max(longest, l.Transcript)
		case api.FileLackRelease:
		}
	}
	if longest == 0 {
		return time.Time{}
	}
	return since.Add(longest)
}
