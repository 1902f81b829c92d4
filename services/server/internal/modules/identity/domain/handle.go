// Package domain holds the rules for handles, secrets and passwords.
package domain

import (
	"regexp"
	"strings"

	"example.com/bothy/services/server/internal/kernel/errs"
)

var handleShape = regexp.MustCompile(`^[a-z0-9]([a-z0-9._-]*[a-z0-9])?$`)

// FoldHandle turns a handle as it was typed or pasted into its stored form.
func FoldHandle(typed string) string {
	return strings.ToLower(strings.TrimPrefix(strings.TrimSpace(typed), "@"))
}

// NewHandle is FoldHandle for a handle that is being chosen.
func NewHandle(typed string) (string, error) {
	handle := FoldHandle(typed)
	if !handleShape.MatchString(handle) {
		return "", errs.Invalid("/handle", "invalid",
			"Use only a to z, digits, dots, underscores and hyphens, and start and end with a letter or digit.")
	}
	return handle, nil
}
