package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// stopTimeout lies above the server's own time for a shutdown.
const stopTimeout = time.Minute

// node is a running `bothy serve`.
type node struct {
	address string
	process *exec.Cmd
}

func (s *site) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, cmp.Or(s.program, s.bothy), args...) //nolint:gosec // The program to measure.
	// Of two variables with one name the later counts. So nothing inherited can
	// lead the load to the database or the files of a real instance.
	command.Env = slices.Concat(s.env, []string{
		"PATH=" + os.Getenv("PATH"),
		"BOTHY_CONFIG=" + os.DevNull,
		"BOTHY_DATA_DIR=" + s.dataDir,
		"BOTHY_DATABASE__URL=" + s.url,
		"BOTHY_HTTP__LISTEN=127.0.0.1:0",
		"BOTHY_FILE__STORAGE__DRIVER=fs",
		"BOTHY_FILE__FS__ROOT=",
		"BOTHY_FILE__SCAN__CLAMD_ADDRESS=" + s.scanner.Address(),
		"BOTHY_RATELIMIT__ENABLED=false",
	}, s.settings)
	return command
}

func (s *site) hostCommand(ctx context.Context, args ...string) (string, error) {
	var complaint bytes.Buffer
	command := s.command(ctx, args...)
	command.Stderr = &complaint
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("bothy %s: %w\n%s", strings.Join(args, " "), err, &complaint)
	}
	return strings.TrimSpace(string(out)), nil
}

// restart replaces the site's servers with one new process.
func (s *site) restart(ctx context.Context) (err error) {
	if err := s.stopNodes(); err != nil {
		return err
	}
	s.node, err = s.startNode(ctx, "all")
	return err
}

// startNode returns once the server answers. It runs until stopNodes.
func (s *site) startNode(ctx context.Context, role string) (*node, error) {
	process := s.command(context.WithoutCancel(ctx), "serve", "--role="+role)
	if len(s.nodes) > 0 {
		process.Env = append(process.Env, "BOTHY_METRICS__LISTEN=") // The first one has that port.
	}
	// A file, so that this process spends nothing on the log.
	process.Stderr, process.SysProcAttr = s.serverLog, endWithParent()
	banner, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	n := &node{process: process}
	s.nodes = append(s.nodes, n)
	defer context.AfterFunc(ctx, func() { _ = banner.Close() })()
	for lines := bufio.NewScanner(banner); lines.Scan(); {
		if _, address, ok := strings.Cut(lines.Text(), "listening on http://"); ok {
			n.address = address
			go func() { _, _ = io.Copy(io.Discard, banner) }()
			return n, nil
		}
	}
	return nil, errors.New("bothy serve did not say where it listens")
}

func (s *site) stopNodes() (err error) {
	for _, n := range s.nodes {
		_ = n.process.Process.Signal(syscall.SIGTERM) // Wait tells if it has ended already.
		kill := time.AfterFunc(stopTimeout, func() { _ = n.process.Process.Kill() })
		if ended := n.process.Wait(); ended != nil {
			err = errors.Join(err, fmt.Errorf("bothy serve: %w\n%s", ended, s.endOfLog()))
		}
		kill.Stop()
	}
	s.node, s.nodes = nil, nil
	return err
}

func (r *rig) endOfLog() string {
	const most = 4096
	content, err := os.ReadFile(r.serverLog.Name())
	if err != nil {
		return err.Error()
	}
	return string(content[max(0, len(content)-most):])
}

// memory is a process's resident memory in bytes: now, and the most since its start.
type memory struct{ resident, peak float64 }

func (n *node) memory() (memory, error) { return memoryOf(n.process.Process.Pid) }
