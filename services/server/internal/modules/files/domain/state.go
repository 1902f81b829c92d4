// Package domain holds the rules of uploads and files that need no database,
// store or scanner.
package domain

import (
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// State is where a file stands.
type State struct {
	Upload  api.FileUploadState
	Scan    api.ScanStatus
	Deleted bool
}

// Final reports whether the file has stopped waiting for parts and for its check.
func (s State) Final() bool { return s.Upload != api.FileUploadStatePending }

// Servable reports whether its bytes may leave the server.
func (s State) Servable() bool {
	passed := s.Scan == api.ScanStatusClean || s.Scan == api.ScanStatusSkipped
	return !s.Deleted && s.Upload == api.FileUploadStateComplete && passed
}

// Quarantined reports whether its bytes are kept for an owner to release.
func (s State) Quarantined() bool { return !s.Deleted && s.Scan == api.ScanStatusError }

// TakesRoom reports whether its size counts as used: its bytes are stored, or are announced.
func (s State) TakesRoom() bool {
	return !s.Deleted && s.Upload != api.FileUploadStateFailed && s.Scan != api.ScanStatusInfected
}

// BecameFinal reports whether a change is the one that ends the waiting.
func BecameFinal(before, after State) bool { return !before.Final() && after.Final() }

// AttachFacts are what decides whether a message can carry a file. The zero
// value stands for a file that does not exist.
type AttachFacts struct {
	State
	Purpose                    api.FilePurpose
	Session                    SessionState
	UploadedBy, ScopeChannelID ids.ID
	Attached                   bool
}

// Attachable reports whether that author can attach the file in that channel.
// The check need not have passed: the message shows how it went.
func Attachable(f AttachFacts, authorID, channelID ids.ID) bool {
	return f.Purpose == api.FilePurposeAttachment && f.UploadedBy == authorID && f.ScopeChannelID == channelID &&
		f.Session == SessionCompleted && f.Upload != api.FileUploadStateFailed && !f.Deleted && !f.Attached
}

// Target says where the events of a file go.
type Target struct {
	ChannelID, ThreadID ids.ID
	// Audience, if set, is the only principal who receives them.
	Audience ids.ID
}

// EventTarget keeps a file private to its uploader until it has the place of a message.
func EventTarget(uploaderID, scopeChannelID ids.ID, message Target) Target {
	if message.ThreadID != ids.None {
		return message
	}
	return Target{ChannelID: scopeChannelID, Audience: uploaderID}
}

// SessionState is the state of an upload session.
type SessionState string

// The states of a session. It leaves SessionOpen once, for one of the others.
const (
	SessionOpen      SessionState = "open"
	SessionCompleted SessionState = "completed"
	SessionAborted   SessionState = "aborted"
	SessionExpired   SessionState = "expired"
)

// CanBecome reports whether the session may change to next.
func (s SessionState) CanBecome(next SessionState) bool {
	return s == SessionOpen && next != SessionOpen
}

// Gone reports whether the session is of no more use. Expiry is judged by the
// clock, however late the cleanup records it.
func (s SessionState) Gone(expiresAt, now time.Time) bool {
	return s == SessionAborted || s == SessionExpired || s == SessionOpen && !now.Before(expiresAt)
}

// Progress is what a client is told about a session that is not gone.
func (s SessionState) Progress(confirmedParts int) api.UploadProgress {
	switch {
	case s == SessionCompleted:
		return api.UploadProgressComplete
	case confirmedParts > 0:
		return api.UploadProgressUploading
	}
	return api.UploadProgressPending
}
