package domain

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"strings"

	"example.com/bothy/services/server/internal/kernel/ids"
)

const ticketPrefix = "bothy_ticket_"

// Ticket says who may fetch one address without sending their credential, and until when. Every field has a fixed
// size, so the path that is signed after them cannot be mistaken for a part of them.
type Ticket struct {
	PrincipalID, CredentialID ids.ID
	// Login tells whether the credential is a login or a token.
	Login           bool
	ExpiresAtMillis int64
}

// Sign returns the ticket as a text that holds only for path.
func (t Ticket) Sign(key []byte, path string) string {
	fields, _ := binary.Append(nil, binary.BigEndian, t) // It fails only for a type without a fixed size.
	mac := hmac.New(sha256.New, key)
	mac.Write(fields)
	mac.Write([]byte(path))
	return ticketPrefix + base64.RawURLEncoding.EncodeToString(mac.Sum(fields))
}

// ParseTicket returns what text was made from. ok is false unless Sign has returned exactly this text for path.
func ParseTicket(key []byte, text, path string) (t Ticket, ok bool) {
	fields, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(text, ticketPrefix))
	if err == nil {
		_, err = binary.Decode(fields, binary.BigEndian, &t)
	}
	return t, err == nil && hmac.Equal([]byte(text), []byte(t.Sign(key, path)))
}
