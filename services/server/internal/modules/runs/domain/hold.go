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

// RecentSince returns the time after which a file is recent for a request. A file that was posted before has had as
// long to get ready as a hold would give it, and one that was quarantined before is no news to its uploader.
func (l HoldLimits) RecentSince(sentAt time.Time) time.Time {
	return sentAt.Add(-max(l.CheckAndText, l.Transcript))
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
