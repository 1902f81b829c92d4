package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

const (
	progressWatchers = 20
	pieceBytes       = 100
)

// measureProgress streams one reply to watchers, half of whom are on a second node.
func measureProgress(ctx context.Context, r *rig) error {
	return r.withSite(ctx, 1, nil, func(ctx context.Context, s *site) error {
		lotse, err := s.addAgent(ctx)
		if err != nil {
			return err
		}
		senders, err := s.senders(ctx, 1, 1)
		if err != nil {
			return err
		}
		if _, err := s.startNode(ctx, "api"); err != nil {
			return err
		}
		for range r.runs {
			run, err := startLongRun(s, senders[0], lotse)
			if err != nil {
				return err
			}
			if err := streamReply(ctx, s, lotse, run); err != nil {
				return err
			}
			end := api.RunFinish{State: api.RunEndStateCompleted}
			if err := lotse.call(http.MethodPost, "/runs/"+run.ID.String()+"/finish", end, nil); err != nil {
				return err
			}
		}
		return nil
	})
}

// startLongRun mentions the agent, and lets it start the run.
func startLongRun(s *site, person *sender, lotse agent) (run api.Run, err error) {
	create := api.MessageCreate{ClientMsgID: ids.New(), ContentMd: "@lotse write a long reply"}
	var sent api.Message
	if err := person.conn.call(http.MethodPost, messagesPath(person.thread), create, &sent); err != nil {
		return run, err
	}
	s.ledger.add(message{
		clientID: create.ClientMsgID, author: person.author, thread: person.thread, seq: sent.ThreadSeq,
		text: create.ContentMd,
	})
	var page api.EventPage
	if err := lotse.call(http.MethodGet, consumerPath+"/events?wait=30", nil, &page); err != nil {
		return run, err
	}
	if len(page.Events) != 1 {
		return run, fmt.Errorf("the poll returned %d events, and not just the invocation", len(page.Events))
	}
	start := api.RunStart{InvocationToken: page.Events[0].InvocationToken}
	err = lotse.call(http.MethodPost, "/runs/"+page.Events[0].Resource.ID.String()+"/start", start, &run)
	return run, err
}

// streamReply waits after each report until every watcher has it. The server can then merge no two
// updates into one, so the bytes are the most that any pace of reporting can cause.
func streamReply(ctx context.Context, s *site, lotse agent, run api.Run) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	watchers := make([]*runWatcher, progressWatchers)
	for i := range watchers {
		l, err := s.connect(ctx, i)
		if err != nil {
			return err
		}
		watchers[i] = &runWatcher{socket: l.socket}
		if err := watchers[i].focus(ctx, run.ThreadID); err != nil {
			return err
		}
	}

	// The first tenth of the reports is compared with the last.
	const parts = 10
	var reply strings.Builder
	costs := make([]reportCost, parts)
	for part := range costs {
		cost := &costs[part]
		walBefore, err := walPosition(ctx, s)
		if err != nil {
			return err
		}
		for range s.pieces / parts {
			progress := api.RunProgress{TextDelta: randomPiece(), TextOffset: new(int64(reply.Len()))}
			reply.WriteString(progress.TextDelta)
			began := time.Now()
			if err := lotse.call(http.MethodPost, "/runs/"+run.ID.String()+"/progress", progress, nil); err != nil {
				return err
			}
			cost.times, cost.answerBytes = append(cost.times, time.Since(began)), float64(lotse.body.Len())
			for _, w := range watchers {
				if err := w.readUpTo(reply.Len()); err != nil {
					return err
				}
			}
		}
		walAfter, err := walPosition(ctx, s)
		if err != nil {
			return err
		}
		cost.walBytes = (walAfter - walBefore) / float64(len(cost.times))
	}

	var most int
	for _, w := range watchers {
		if string(w.text) != reply.String() {
			return errors.New("a watcher holds another text than was reported")
		}
		most = max(most, w.receivedBytes)
	}
	first, last := costs[0], costs[parts-1]
	const atFirst = "first tenth"
	s.report.add(
		figure{
			name: "to one watcher", unit: "KiB", value: float64(most) / kib,
			against: "the reply", reference: float64(reply.Len()) / kib, atMost: 10,
		},
		figure{
			name: "a late report, p50", unit: "ms", value: last.times.percentile(50),
			against: atFirst, reference: first.times.percentile(50), atMost: 1.5,
		},
		figure{
			name: "its WAL", unit: "B", value: last.walBytes, against: atFirst, reference: first.walBytes, atMost: 1.5,
		},
		figure{
			name: "its answer", unit: "B", value: last.answerBytes,
			against: atFirst, reference: first.answerBytes, atMost: 1.5,
		},
	)
	return nil
}

// reportCost is what one report of a part of the reply costs.
type reportCost struct {
	times                 latencies
	walBytes, answerBytes float64
}

// randomPiece returns text that compresses no better than prose, or storing it again and again would look cheap.
func randomPiece() string {
	var text string
	for len(text) < pieceBytes {
		text += rand.Text() + " "
	}
	return text[:pieceBytes]
}

func walPosition(ctx context.Context, s *site) (position float64, err error) {
	err = s.db.QueryRow(ctx, `SELECT (pg_current_wal_insert_lsn() - '0/0')::float8`).Scan(&position)
	return position, err
}

// runWatcher follows the text of one run.
type runWatcher struct {
	socket        *websocket.Conn
	text          []byte
	progressSeq   int64
	receivedBytes int
}

// focus returns with the first state of the run.
func (w *runWatcher) focus(ctx context.Context, threadID ids.ID) error {
	w.socket.SetReadLimit(-1)
	frame := fmt.Appendf(nil, `{"op":"focus","d":{"thread_ids":["%s"]}}`, threadID)
	if err := w.socket.Write(ctx, websocket.MessageText, frame); err != nil {
		return err
	}
	for {
		if eventType, err := w.read(); err != nil || eventType == api.EventTypeRunUpdated {
			return err
		}
	}
}

func (w *runWatcher) readUpTo(textBytes int) (err error) {
	for err == nil && len(w.text) < textBytes {
		_, err = w.read()
	}
	return err
}

func (w *runWatcher) read() (api.EventType, error) {
	_, data, err := w.socket.Read(context.Background())
	if err != nil {
		return "", err
	}
	w.receivedBytes += len(data)
	var frame struct {
		Event struct {
			Type    api.EventType `json:"type"`
			Payload struct {
				api.RunPayload
				api.RunProgressPayload
			} `json:"payload"`
		} `json:"d"`
	}
	if err := json.Unmarshal(data, &frame); err != nil {
		return "", err
	}
	payload := frame.Event.Payload
	switch frame.Event.Type {
	case api.EventTypeRunUpdated:
		w.text, w.progressSeq = []byte(payload.Run.Text), payload.Run.ProgressSeq
	case api.EventTypeRunProgress:
		if payload.PreviousSeq != w.progressSeq {
			return "", errors.New("the progress that a watcher got has a gap")
		}
		w.text, w.progressSeq = append(w.text, payload.TextDelta...), payload.ProgressSeq
	}
	return frame.Event.Type, nil
}
