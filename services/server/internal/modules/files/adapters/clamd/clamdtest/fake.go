// Package clamdtest gives tests a scanner that they can stop and start: a fake
// that costs nothing, or a real clamd.
package clamdtest

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/platform/supervise"
)

// Server is a scanner whose address outlasts Stop and Start.
type Server interface {
	// Address is a value for file.scan.clamd_address.
	Address() string
	// Stop makes the scanner unreachable.
	Stop()
	// Start returns once it answers again.
	Start()
}

// FakeVersion is what the fake replies to VERSION.
const FakeVersion = "ClamAV 1.4.3/27700/Tue Jul 15 08:30:00 2025"

// Fake speaks the protocol of clamd. It flags the probes and whatever contains
// EICAR, and calls everything else clean.
type Fake struct {
	t        testing.TB
	socket   string
	listener net.Listener
	serving  sync.WaitGroup
	answer   atomic.Pointer[func([]byte) string]
}

// NewFake starts a fake that runs until the test ends.
func NewFake(t testing.TB) *Fake {
	t.Helper()
	f := &Fake{t: t, socket: socketPath(t)}
	f.Answer(Judge)
	f.Start()
	t.Cleanup(f.Stop)
	return f
}

// socketPath is a Unix socket, because another test could take a port while it is closed.
func socketPath(t testing.TB) string {
	scratch, err := supervise.NewScratch("/tmp", "bothy-clamd-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, scratch.Remove()) })
	return filepath.Join(scratch.Path, "clamd.sock")
}

// Judge is how the fake replies to a scan unless Answer says otherwise.
func Judge(content []byte) string {
	switch {
	case bytes.Contains(content, clamd.EICAR()):
		return "stream: " + clamd.TestSignature + " FOUND"
	case bytes.Equal(content, encryptedZip):
		return "stream: Heuristics.Encrypted.Zip FOUND"
	case bytes.Equal(content, nestedZip):
		return "stream: Heuristics.Limits.Exceeded.MaxRecursion FOUND"
	}
	return "stream: OK"
}

var encryptedZip, nestedZip = clamd.EncryptedZip(), clamd.NestedZip()

// Answer replaces Judge, also for the probes. It may block. An empty reply hangs up.
func (f *Fake) Answer(reply func(content []byte) string) { f.answer.Store(&reply) }

// Address implements Server.
func (f *Fake) Address() string { return "unix://" + f.socket }

// Start implements Server.
func (f *Fake) Start() {
	listener, err := new(net.ListenConfig).Listen(f.t.Context(), "unix", f.socket)
	require.NoError(f.t, err)
	f.listener = listener
	f.serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go f.serve(conn)
		}
	})
}

// Stop implements Server.
func (f *Fake) Stop() {
	f.listener.Close()
	f.serving.Wait()
}

func (f *Fake) serve(conn net.Conn) {
	defer conn.Close()
	in := bufio.NewReader(conn)
	reply := FakeVersion
	if command, _ := in.ReadString(0); command == "zINSTREAM\x00" {
		var content bytes.Buffer
		for length := uint32(1); length > 0; {
			if binary.Read(in, binary.BigEndian, &length) != nil {
				return
			}
			if _, err := io.CopyN(&content, in, int64(length)); err != nil {
				return
			}
		}
		reply = (*f.answer.Load())(content.Bytes())
	}
	if reply != "" {
		fmt.Fprint(conn, reply, "\x00")
	}
}
