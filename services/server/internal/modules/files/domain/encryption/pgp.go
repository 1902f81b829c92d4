package encryption

import (
	"encoding/base64"
	"regexp"
	"slices"
)

// The tags of the OpenPGP packets that hold a session key, and of those that hold the cipher text (RFC 9580).
var (
	sessionKeyTags = []byte{1, 3}
	cipherTextTags = []byte{9, 18, 20}
)

// armor matches a message in its text form, and captures the lines of Base64 that follow its header.
var armor = regexp.MustCompile(`\A\s*-----BEGIN PGP MESSAGE-----\r?\n(?:.*:.*\n)*\s*([A-Za-z0-9+/\r\n]*)`)

// isPGPMessage reports whether head starts with session keys and goes on with cipher text. The format has no magic
// number, and a message that is only signed has the same armor.
func isPGPMessage(head []byte) bool {
	if match := armor.FindSubmatch(head); match != nil {
		// The head may end anywhere, and what precedes that is decoded.
		head, _ = base64.RawStdEncoding.AppendDecode(nil, match[1])
	}
	for keys := 0; ; keys++ {
		tag, body, end := packet(head)
		if !slices.Contains(sessionKeyTags, tag) {
			return keys > 0 && slices.Contains(cipherTextTags, tag)
		}
		// Their versions are 3 to 6, which no text has.
		if end > len(head) || body == end || head[body] < 3 || head[body] > 6 {
			return false
		}
		head = head[end:]
	}
}

// packet returns the tag of the packet at the start of data, or zero. body and end are right for the short
// lengths that session keys have.
func packet(data []byte) (tag byte, body, end int) {
	if len(data) < 3 || data[0]&0x80 == 0 {
		return 0, 0, 0
	}
	first, second := int(data[1]), int(data[2])
	switch legacy := data[0]&0x40 == 0; {
	case legacy && data[0]&3 == 0:
		return data[0] >> 2 & 0x0f, 2, 2 + first
	case legacy:
		return data[0] >> 2 & 0x0f, 3, 3 + first<<8 + second
	case first < 192:
		return data[0] & 0x3f, 2, 2 + first
	}
	return data[0] & 0x3f, 3, 3 + (first-192)<<8 + second + 192
}
