// Package app holds the use cases of lifecycle: exports, erasures and retention.
package app
