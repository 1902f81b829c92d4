package limits_test

import (
	"fmt"
	"os"
	"strings"

	"github.com/stretchr/testify/require"
)

func (s *site) peakBytes() (peak int64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.PID()))
	require.NoError(s.t, err)
	_, value, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(value, &peak)
	require.NoError(s.t, err)
	return peak << 10
}
