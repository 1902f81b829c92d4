package canary_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"

	h "example.com/bothy/services/server/test/harness"
)

func TestEveryFreeTextOfARequestHasItsLine(t *testing.T) {
	t.Parallel()
	listed := slices.Clone(noWords)
	for way := range ways {
		member, _, _ := strings.Cut(way, ",")
		listed = append(listed, member)
	}
	var members []string
	for _, operation := range h.Spec().Operations {
		for _, member := range freeTexts(operation.Body, "") {
			members = append(members, operation.ID+" "+member[1:])
		}
	}
	for _, member := range members {
		assert.True(t, slices.Contains(listed, member), "give %q a line in ways, and plant its word", member)
	}
	assert.Subset(t, members, noWords)
}

// freeTexts returns the paths of the members that take any string or any object.
func freeTexts(schema *jsonschema.Schema, path string) (paths []string) {
	if schema == nil {
		return nil
	}
	is := func(name string) bool { return schema.Types != nil && slices.Contains(schema.Types.ToStrings(), name) }
	fixed := schema.Enum != nil || schema.Const != nil ||
		schema.Format != nil && (schema.Format.Name == "uuid" || schema.Format.Name == "date-time")
	if is("string") && !fixed || is("object") && schema.Properties == nil && path != "" {
		paths = append(paths, path)
	}
	for name, property := range schema.Properties {
		paths = append(paths, freeTexts(property, path+"."+name)...)
	}
	inner := []*jsonschema.Schema{schema.Ref, schema.Items2020}
	for _, same := range slices.Concat(inner, schema.AllOf, schema.AnyOf, schema.OneOf) {
		paths = append(paths, freeTexts(same, path)...)
	}
	return paths
}
