// Package api holds the types and the server interface generated from
// docs/api/openapi.yaml. Where a value equals its schema, modules use these
// types in their ports, answers and events alike.
package api

import _ "embed"

// An embedded file must lie inside the module, so the contract is copied in.
//go:generate cp ../../../../docs/api/openapi.yaml openapi.gen.yaml
//go:generate oapi-codegen -config oapi-codegen.yaml openapi.gen.yaml

// The generator's runtime has one JSON codec for the whole process, and changing it would
// change every generated package in the program. So the calls are pointed at json.go instead.
//go:generate gofmt -w -r "runtime.JSONMarshalWrite -> writeJSON" api.gen.go
//go:generate gofmt -w -r "runtime.BindJSONBody -> readJSON" api.gen.go

// Base is the path under which every operation is served.
const Base = "/api/v1"

// Document is the OpenAPI file that this package was generated from.
//
//go:embed openapi.gen.yaml
var Document []byte
