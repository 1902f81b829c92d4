package harness

import (
	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Voice returns a request for a new voice message of a second and a half.
func Voice(caption string, fileIDs ...ids.ID) api.MessageCreate {
	request := Text(caption, fileIDs...)
	request.Kind, request.DurationMs = api.MessageKindVoice, 1500
	return request
}
