package domain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/modules/files/domain"
)

func TestFormatOf(t *testing.T) {
	for mediaType, want := range map[string]domain.Format{
		"text/x-diff":           domain.FormatPlain,
		"application/x-ndjson":  domain.FormatPlain,
		"application/atom+xml":  domain.FormatPlain,
		"application/xhtml+xml": domain.FormatHTML,
		"message/rfc822":        domain.FormatMail,
		"application/vnd.openxmlformats-officedocument.presentationml.presentation": domain.FormatPPTX,
		"application/vnd.oasis.opendocument.spreadsheet":                            domain.FormatOpenDocument,
		"text/rtf":                 "",
		"image/x-portable-pixmap":  "",
		"application/zip":          "",
		"application/octet-stream": "",
		"":                         "",
	} {
		assert.Equal(t, want, domain.FormatOf(mediaType), mediaType)
		assert.Equal(t, want != "", domain.HasText(mediaType), mediaType)
	}
}
