// Package api holds the types and the server interface generated from
// docs/api/openapi.yaml. Where a value equals its schema, modules use these
// types in their ports, answers and events alike.
package api

import (
	_ "embed"

	"github.com/go-json-experiment/json"
	"github.com/oapi-codegen/runtime"
)

// An embedded file must lie inside the module, so the contract is copied in.
//go:generate cp ../../../../docs/api/openapi.yaml openapi.gen.yaml
//go:generate oapi-codegen -config oapi-codegen.yaml openapi.gen.yaml

// Base is the path under which every operation is served.
const Base = "/api/v1"

// Document is the OpenAPI file that this package was generated from.
//
//go:embed openapi.gen.yaml
var Document []byte

// The codec is process-wide and unsynchronised, so it is set before any
// goroutine can use it.
func init() { runtime.SetJSONCodec(codec{}) }

// codec writes an empty list as [] where encoding/json would write null.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return json.Marshal(v, json.Deterministic(true)) }
func (codec) Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v) }
