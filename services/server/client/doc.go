// Package client is the Go client of Bothy's public API: one generated method
// per operation, and helpers for what takes several calls.
package client

//go:generate oapi-codegen -config oapi-codegen.yaml ../../../docs/api/openapi.yaml
