package api_test

import (
	"testing"

	"github.com/oapi-codegen/runtime"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
)

func TestTheCodecOfTheProcessIsLeftAlone(t *testing.T) {
	encoded, err := runtime.JSONMarshal(api.RunList{})
	require.NoError(t, err)
	assert.JSONEq(t, `{"items":null}`, string(encoded), "what encoding/json writes")
}
