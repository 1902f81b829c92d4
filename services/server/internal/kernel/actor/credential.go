package actor

import (
	"time"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// CredentialKind says how a caller has proven who they are.
type CredentialKind string

// The kinds of credential.
const (
	Login CredentialKind = "login"
	Token CredentialKind = "token"
	// Invocation is the token of a run. Its ID is that of the agent's token that received it, with which it ends.
	Invocation CredentialKind = "invocation"
)

// Credential describes a browser's login or a token, without its secret.
type Credential struct {
	Kind CredentialKind
	ID   ids.ID
	// ProvenAt is when the person signed in, or when the token was made. It is zero if that is not known.
	ProvenAt time.Time
	// ExpiresAt is zero for a token with no end.
	ExpiresAt time.Time
}

// ExpiredAt reports whether the credential has run out by that time.
func (c Credential) ExpiredAt(now time.Time) bool {
	return !c.ExpiresAt.IsZero() && !now.Before(c.ExpiresAt)
}
