package client

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// marshal encodes the body of a request. It writes a nil slice as [], because the server
// refuses null, and replaces invalid UTF-8 with U+FFFD as encoding/json does.
func marshal(body any) ([]byte, error) {
	return json.Marshal(body, jsontext.AllowInvalidUTF8(true))
}
