package domain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/modules/messaging/domain"
)

func TestRementionChangesOnlyWhatMentions(t *testing.T) {
	t.Parallel()
	rename := func(handle string) string { return map[string]string{"alex": "alex-2", "sam": "sam"}[handle] }
	const kept = " @Sam `@alex` sam@alex https://example.com/@alex @alex/docs\n\n> @alex"
	assert.Equal(t, `@alex-2, \@robin &#xFF20;robin`+kept, domain.Remention("@Alex, @robin ＠robin"+kept, rename))
}
