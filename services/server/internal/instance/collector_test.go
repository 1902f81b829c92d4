package instance

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGCPercent(t *testing.T) {
	const mib = 1 << 20
	assert.Equal(t, 100, gcPercent(8*mib, mib), "idle")
	assert.Equal(t, 400, gcPercent(8*mib, 50*mib), "busy")
	assert.Equal(t, 800, gcPercent(0, 50*mib), "before the first collection")
	assert.Equal(t, 100, gcPercent(200*mib, 50*mib), "a large heap has room enough")
}
