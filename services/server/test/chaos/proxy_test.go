package chaos_test

import (
	"context"
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// headBytes is how much of what a client sends first is shown to a witness.
const headBytes = 256

type address struct{ network, at string }

// proxy is a network that can fail. It hands each connection to one of its targets that answers.
type proxy struct {
	address
	// down hangs up on every connection. lossy hangs up on some just as the
	// answer comes, when the other side has already done what was asked.
	down, lossy atomic.Bool
	open        sync.Map
}

// witness sees the start of a connection and a piece of an answer, before the client does.
type witness func(head, answer []byte)

func startProxy(t *testing.T, listen address, see witness, targets ...address) *proxy {
	listener, err := new(net.ListenConfig).Listen(t.Context(), listen.network, listen.at)
	require.NoError(t, err)
	p := &proxy{address: address{listen.network, listener.Addr().String()}}
	t.Cleanup(func() {
		listener.Close()
		p.cut()
	})
	go func() {
		for turn := 0; ; turn++ {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client, see, targets, turn)
		}
	}()
	return p
}

func (p *proxy) serve(client net.Conn, see witness, targets []address, turn int) {
	defer client.Close()
	p.open.Store(client, nil)
	defer p.open.Delete(client)
	for i := 0; i < len(targets) && !p.down.Load(); i++ {
		target := targets[(turn+i)%len(targets)]
		if server, err := new(net.Dialer).DialContext(context.Background(), target.network, target.at); err == nil {
			p.relay(client, server, see)
			return
		}
	}
}

func (p *proxy) relay(client, server net.Conn, see witness) {
	defer server.Close()
	var head head
	go func() {
		_, _ = io.Copy(io.MultiWriter(&head, server), client) // Either side may hang up.
		server.Close()
	}()
	for buffer := make([]byte, 32<<10); ; {
		n, err := server.Read(buffer)
		if see != nil {
			see(head.bytes(), buffer[:n])
		}
		if p.lossy.Load() && rand.IntN(8) == 0 { //nolint:gosec // No secret.
			return
		}
		if _, lost := client.Write(buffer[:n]); err != nil || lost != nil {
			return
		}
	}
}

// cut ends the connections that are open now.
func (p *proxy) cut() {
	p.open.Range(func(client, _ any) bool {
		client.(net.Conn).Close()
		return true
	})
}

type head struct {
	mu    sync.Mutex
	start []byte
}

func (h *head) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.start = append(h.start, p[:min(len(p), headBytes-len(h.start))]...)
	return len(p), nil
}

func (h *head) bytes() []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.start
}
