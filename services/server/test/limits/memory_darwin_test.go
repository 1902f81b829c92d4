package limits_test

import (
	"fmt"
	"os/exec"
	"strconv"

	"github.com/stretchr/testify/require"
)

// macOS tells only the present size, which Go lowers slowly.
func (s *site) peakBytes() (size int64) {
	out, err := exec.CommandContext(s.t.Context(), "ps", "-o", "rss=", "-p", strconv.Itoa(s.PID())).Output()
	require.NoError(s.t, err)
	_, err = fmt.Sscan(string(out), &size)
	require.NoError(s.t, err)
	return size << 10
}
