// Package config loads and checks the server's settings.
//
// [Config] is the only schema. Loading, checking, printing and the reference
// page all read its struct tags, so a new key is one new field:
//
//	key      the name within its section
//	doc      the description, for operators and programmers alike; 'quotes' mark code
//	default  written as a user would; on a section, "key=value" pairs for its fields
//	min, max inclusive bounds, written as a user would
//	oneof    the allowed words, separated by spaces
//	format   for text, the name of a narrower syntax in formats
//	secret   "true" keeps the value out of printed output
//
// The field's type selects the syntax: int64 is a size, int a count, and a
// slice a list. Errors name keys and never repeat a value, because a secret can
// end up under the wrong key.
package config

//go:generate go run ./gendocs ../../../../../docs/operations/configuration.md
