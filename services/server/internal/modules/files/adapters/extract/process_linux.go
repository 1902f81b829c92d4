package extract

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// ownPath names the running program, also after an upgrade has replaced its file.
func ownPath() (string, error) { return "/proc/self/exe", nil }

// confine keeps a crash from writing a person's text into a core file, and makes the child the first that the
// kernel ends when memory runs out. Both are precautions, so a child that has already ended is no error.
func confine(pid int) {
	_ = unix.Prlimit(pid, unix.RLIMIT_CORE, &unix.Rlimit{}, nil)
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", pid), []byte("1000"), 0)
}
