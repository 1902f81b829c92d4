package domain

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/identity"
)

// Token returns the invocation token of a run, as it is handed to one token of its agent. It is computed, so it never
// has to be stored. With ids.None for that token it has the form that version 0.1.0 handed out.
func Token(key []byte, runID, agentTokenID ids.ID) string {
	signed := runID[:]
	if agentTokenID != ids.None {
		signed = slices.Concat(signed, agentTokenID[:])
	}
	mac := hmac.New(sha256.New, key)
	mac.Write(signed)
	return identity.InvocationTokenPrefix + hex.EncodeToString(signed) + "_" + hex.EncodeToString(mac.Sum(nil))
}

// ParseToken returns what a genuine token was made from, and else ids.None twice.
func ParseToken(key []byte, token string) (runID, agentTokenID ids.ID) {
	named, _, _ := strings.Cut(strings.TrimPrefix(token, identity.InvocationTokenPrefix), "_")
	signed, err := hex.DecodeString(named)
	copy(agentTokenID[:], signed[copy(runID[:], signed):])
	if err != nil || !hmac.Equal([]byte(token), []byte(Token(key, runID, agentTokenID))) {
		return ids.None, ids.None
	}
	return runID, agentTokenID
}
