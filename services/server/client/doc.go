// Package client is the Go client of Bothy's public API: one generated method
// per operation, and helpers for what takes several calls.
package client

//go:generate oapi-codegen -config oapi-codegen.yaml ../../../docs/api/openapi.yaml

// The generator's runtime has one JSON codec for the whole process. Requests use marshal
// instead, so that they are the same in every program.
//go:generate gofmt -w -r "runtime.JSONMarshal -> marshal" client.gen.go
