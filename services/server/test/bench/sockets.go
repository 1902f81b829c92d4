package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/google/uuid"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// listener is a gateway socket that notes when each new message arrives.
type listener struct {
	socket *websocket.Conn
	frame  bytes.Buffer
	// typing receives when a typing notice has arrived.
	typing chan struct{}

	mu       sync.Mutex
	receipts []receipt
	// ended is why it no longer reads.
	ended error
}

type receipt struct {
	clientID ids.ID
	at       time.Time
}

// listen connects count people to the nodes in turn, until ctx ends. It
// returns once every socket is live.
func (s *site) listen(ctx context.Context, count int) ([]*listener, error) {
	all := make([]*listener, count)
	for i := range all {
		l, err := s.connect(ctx, i)
		if err != nil {
			return nil, fmt.Errorf("open socket %d: %w", i+1, err)
		}
		all[i] = l
		go l.follow()
	}
	return all, nil
}

// connect returns the live socket of client i, which nothing reads yet.
func (s *site) connect(ctx context.Context, i int) (*listener, error) {
	options := &websocket.DialOptions{
		// Unlike the default transport, this one knows no proxy.
		HTTPClient: &http.Client{Transport: &http.Transport{}},
		HTTPHeader: http.Header{"Authorization": {"Bearer " + s.person(i).token}},
	}
	//nolint:bodyclose // The socket owns the body.
	socket, _, err := websocket.Dial(ctx, "ws://"+s.nodes[i%len(s.nodes)].address+"/api/v1/gateway", options)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = socket.CloseNow() })
	l := &listener{socket: socket, typing: make(chan struct{}, 1)}
	for !bytes.Contains(l.frame.Bytes(), []byte(`"catchup.complete"`)) {
		if err := l.readFrame(); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// readFrame passes no context that can end, because watching one costs work for each frame.
func (l *listener) readFrame() error {
	_, frame, err := l.socket.Reader(context.Background())
	if err != nil {
		return err
	}
	l.frame.Reset()
	_, err = l.frame.ReadFrom(frame)
	return err
}

func (l *listener) follow() {
	for {
		err := l.readFrame()
		r := receipt{at: time.Now()}
		if err == nil {
			if !bytes.Contains(l.frame.Bytes(), []byte(`"message.created"`)) {
				if bytes.Contains(l.frame.Bytes(), []byte(`"typing.started"`)) {
					l.typing <- struct{}{}
				}
				continue
			}
			_, rest, _ := bytes.Cut(l.frame.Bytes(), []byte(`"client_msg_id":"`))
			id, _, _ := bytes.Cut(rest, []byte(`"`))
			r.clientID, err = uuid.ParseBytes(id)
		}
		l.mu.Lock()
		if l.ended = err; err == nil {
			l.receipts = append(l.receipts, r)
		}
		l.mu.Unlock()
		if err != nil {
			return
		}
	}
}

// take waits for at least count receipts, and removes and returns all there are.
func (l *listener) take(ctx context.Context, count int) (taken []receipt, err error) {
	err = await(ctx, "acknowledged messages to arrive", func() (bool, error) {
		l.mu.Lock()
		defer l.mu.Unlock()
		taken, l.receipts = append(taken, l.receipts...), nil
		return len(taken) >= count, l.ended
	})
	return taken, err
}

// broadcast sends to one thread in an open loop, and returns the time from
// each due time to each receipt. It fails unless every listener gets every
// message once and in order.
func broadcast(
	ctx context.Context,
	senders []*sender,
	listeners []*listener,
	perSecond int,
	d time.Duration,
) (latencies, error) {
	sent, err := openLoop(ctx, senders, perSecond, d)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(sent, func(a, b scheduled) int { return cmp.Compare(a.seq, b.seq) })
	var all latencies
	for i, l := range listeners {
		receipts, err := l.take(ctx, len(sent))
		if err == nil {
			err = checkReceipts(sent, receipts)
		}
		if err != nil {
			return nil, fmt.Errorf("socket %d: %w", i+1, err)
		}
		for j, r := range receipts {
			all = append(all, r.at.Sub(sent[j].due))
		}
	}
	return all, nil
}

func checkReceipts(sent []scheduled, receipts []receipt) error {
	if !slices.EqualFunc(sent, receipts, func(s scheduled, r receipt) bool { return s.clientID == r.clientID }) {
		return fmt.Errorf("the %d messages that arrived are not the %d acknowledged ones in their order",
			len(receipts), len(sent))
	}
	return nil
}
