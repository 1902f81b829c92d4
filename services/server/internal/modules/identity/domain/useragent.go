package domain

import "strings"

// userAgentBytes holds what browsers send, which is about half of it.
const userAgentBytes = 300

// UserAgent returns a User-Agent header as it is stored. Clients send any bytes there,
// and that must not fail a sign-in.
func UserAgent(header string) string {
	return strings.ToValidUTF8(header[:min(len(header), userAgentBytes)], "")
}
