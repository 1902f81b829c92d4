package api

import (
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// writeJSON encodes an answer. It writes a nil slice as [], where encoding/json would write
// the null that the contract forbids.
func writeJSON(w io.Writer, answer any) error {
	return json.MarshalWrite(w, answer, json.Deterministic(true))
}

// readJSON decodes a body that the HTTP chain has validated. An empty one gives io.EOF, which
// generated handlers take for an optional body that was left out.
func readJSON(r *http.Request, body any) error {
	return json.UnmarshalDecode(jsontext.NewDecoder(r.Body), body)
}
