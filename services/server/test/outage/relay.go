// Package outage gives tests real things that can fail: a network relay, a
// PostgreSQL with standbys, and a connection pooler.
package outage

import (
	"context"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// headBytes is how much of what a client sends first is shown to a Witness.
const headBytes = 256

// Address is a TCP address or the path of a Unix socket.
type Address struct{ Network, At string }

// AnyPort lets the system choose a free port on the loopback interface.
var AnyPort = Address{"tcp", "127.0.0.1:0"}

// Witness sees the start of a connection and a piece of an answer, before the client does.
type Witness func(head, answer []byte)

// Relay is a network that can fail. It hands each connection to one of its targets that answers.
type Relay struct {
	Address

	witness     Witness
	targets     atomic.Pointer[[]Address]
	down, lossy atomic.Bool
	// links holds a *link for each open connection.
	links sync.Map
}

// link is one relayed connection.
type link struct {
	silent atomic.Bool
	// cut is closed when the relay hangs up on both sides.
	cut    chan struct{}
	hangUp func()

	mu   sync.Mutex
	head []byte
}

// StartRelay relays connections until the test ends. The witness may be nil.
func StartRelay(t testing.TB, listen Address, witness Witness, targets ...Address) *Relay {
	listener, err := new(net.ListenConfig).Listen(t.Context(), listen.Network, listen.At)
	require.NoError(t, err)
	return relayFrom(t, listener, witness, targets...)
}

func relayFrom(t testing.TB, listener net.Listener, witness Witness, targets ...Address) *Relay {
	r := &Relay{Address: Address{listener.Addr().Network(), listener.Addr().String()}, witness: witness}
	r.Point(targets...)
	t.Cleanup(func() {
		_ = listener.Close()
		r.Stop()
	})
	go func() {
		for turn := 0; ; turn++ {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(client, turn)
		}
	}()
	return r
}

// Point sends new connections to other targets.
func (r *Relay) Point(targets ...Address) { r.targets.Store(&targets) }

// Stop hangs up on every connection, open or new, until heal is called.
func (r *Relay) Stop() (heal func()) {
	r.down.Store(true)
	for l := range r.links.Range {
		l.(*link).hangUp()
	}
	return func() { r.down.Store(false) }
}

// LoseAnswers hangs up on some connections just as an answer comes, when the
// other side has already done what was asked.
func (r *Relay) LoseAnswers() (heal func()) {
	r.lossy.Store(true)
	return func() { r.lossy.Store(false) }
}

// Silence stops forwarding on the connections that are open now, for good.
// Neither side is told, not even when the other hangs up. New connections work.
func (r *Relay) Silence() {
	for l := range r.links.Range {
		l.(*link).silent.Store(true)
	}
}

func (r *Relay) serve(client net.Conn, turn int) {
	targets := *r.targets.Load()
	for i := range targets {
		target := targets[(turn+i)%len(targets)]
		if server, err := new(net.Dialer).DialContext(context.Background(), target.Network, target.At); err == nil {
			r.relay(client, server)
			return
		}
	}
	_ = client.Close()
}

func (r *Relay) relay(client, server net.Conn) {
	l := &link{cut: make(chan struct{})}
	l.hangUp = sync.OnceFunc(func() {
		_, _ = client.Close(), server.Close()
		close(l.cut)
	})
	defer l.hangUp()
	r.links.Store(l, nil)
	defer r.links.Delete(l)
	if r.down.Load() {
		return
	}
	go l.forward(client, server, func(request []byte) bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.head = append(l.head, request[:min(len(request), headBytes-len(l.head))]...)
		return true
	})
	l.forward(server, client, func(answer []byte) bool {
		if r.witness != nil {
			l.mu.Lock()
			defer l.mu.Unlock()
			r.witness(l.head, answer)
		}
		return !r.lossy.Load() || rand.IntN(8) != 0 //nolint:gosec // No secret.
	})
}

// forward copies one direction for as long as passes agrees, and then hangs up on the receiver.
func (l *link) forward(from, to net.Conn, passes func([]byte) bool) {
	defer to.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, readErr := from.Read(buffer)
		if l.silent.Load() {
			<-l.cut
			return
		}
		if !passes(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil || readErr != nil {
			return
		}
	}
}
