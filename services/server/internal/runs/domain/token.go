package domain

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/google/uuid"

	"example.com/bothy/services/server/internal/identity"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Token returns the invocation token of a run. It is computed, so it never has to be stored.
func Token(key []byte, runID ids.ID) string {
	mac := hmac.New(sha256.New, key)
	mac.Write(runID[:])
	return identity.InvocationTokenPrefix + hex.EncodeToString(runID[:]) + "_" + hex.EncodeToString(mac.Sum(nil))
}

// RunOfToken returns the run of a genuine token, and else ids.None.
func RunOfToken(key []byte, token string) ids.ID {
	named, _, _ := strings.Cut(strings.TrimPrefix(token, identity.InvocationTokenPrefix), "_")
	runID, err := uuid.Parse(named)
	if err != nil || !hmac.Equal([]byte(token), []byte(Token(key, runID))) {
		return ids.None
	}
	return runID
}
