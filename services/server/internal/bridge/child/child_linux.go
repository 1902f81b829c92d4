package child

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// hideFromChildren closes this process's memory and /proc/PID/environ, which
// hold the agent's token, to other processes of the same user.
func hideFromChildren() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
