package outage

import (
	"sync"
	"syscall"
	"testing"
)

// Freeze stops processes that the test has started with SIGSTOP, until thaw is called or the test ends.
func Freeze(t testing.TB, pids ...int) (thaw func()) {
	signal := func(signal syscall.Signal) {
		for _, pid := range pids {
			_ = syscall.Kill(pid, signal) // A session of PostgreSQL may have ended by itself.
		}
	}
	signal(syscall.SIGSTOP)
	thaw = sync.OnceFunc(func() { signal(syscall.SIGCONT) })
	t.Cleanup(thaw)
	return thaw
}
