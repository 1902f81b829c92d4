package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// endWithParent stops a server even if this process is killed.
func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }

func memoryOf(pid int) (m memory, err error) {
	for name, value := range map[string]*float64{"VmRSS": &m.resident, "VmHWM": &m.peak} {
		text, err := procField(fmt.Sprintf("/proc/%d/status", pid), name)
		if err != nil {
			return m, err
		}
		if _, err := fmt.Sscanf(text, "%f kB", value); err != nil {
			return m, fmt.Errorf("read %s of the server: %w", name, err)
		}
		*value *= kib
	}
	return m, nil
}

func cpuModel() string {
	model, err := procField("/proc/cpuinfo", "model name")
	if err != nil {
		return "unknown model" // Most ARM kernels name none.
	}
	return model
}

func procField(path, name string) (string, error) {
	content, err := os.ReadFile(filepath.Clean(path))
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(content)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value), nil
		}
	}
	return "", fmt.Errorf("%s has no %s", path, name)
}
