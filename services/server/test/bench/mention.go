package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	files "example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
)

// mentioner is a person who calls the agent, with the agent's side of it.
type mentioner struct {
	site   *site
	person *sender
	agent  agent
}

func measureMention(ctx context.Context, r *rig) error {
	return r.withSite(ctx, 1, []string{partSetting()}, func(ctx context.Context, s *site) error {
		senders, err := s.senders(ctx, 1, 1)
		if err != nil {
			return err
		}
		m := mentioner{site: s, person: senders[0]}
		if m.agent, err = s.addAgent(ctx); err != nil {
			return err
		}
		// The warm-up includes the probes that the server sends to a new scanner.
		if _, _, err := m.withFile(ctx); err != nil {
			return err
		}
		for range r.runs {
			if err := m.compare(ctx); err != nil {
				return err
			}
		}
		return nil
	})
}

func (m mentioner) compare(ctx context.Context) error {
	lone, err := m.site.loneSend(ctx, m.person)
	if err != nil {
		return err
	}
	var plain, attached, scans, added latencies
	_, err = closedLoop(ctx, 1, m.site.duration, func(int) error {
		taken, err := m.mention(ctx, nil)
		plain = append(plain, taken)
		return err
	})
	if err != nil {
		return err
	}
	_, err = closedLoop(ctx, 1, m.site.duration, func(int) error {
		taken, scan, err := m.withFile(ctx)
		attached, scans, added = append(attached, taken), append(scans, scan), append(added, taken-scan)
		return err
	})
	if err != nil {
		return err
	}
	m.site.report.add(
		figure{
			name:      "no file, p50",
			unit:      "ms",
			value:     plain.percentile(50),
			against:   "lone send",
			reference: lone,
			atMost:    6,
		},
		figure{
			name:      "1 MiB file, p50",
			unit:      "ms",
			value:     attached.percentile(50),
			against:   "clamd alone",
			reference: scans.percentile(50),
		},
		figure{
			name:      "1 MiB file, added to clamd",
			unit:      "ms",
			value:     added.percentile(50),
			against:   "lone send",
			reference: lone,
			atMost:    30,
		},
	)
	return nil
}

// mention times from just before the first request to the return of the waiting
// poll. With an upload, that first request is its completion.
func (m mentioner) mention(ctx context.Context, upload *transfer) (time.Duration, error) {
	c, create := m.person.conn, api.MessageCreate{ClientMsgID: ids.New(), ContentMd: "@lotse look at this"}
	if upload != nil {
		create.AttachmentFileIDs = []ids.ID{upload.fileID}
	}
	body, err := json.Marshal(create)
	if err != nil {
		return 0, err
	}
	request := c.withJSON(http.MethodPost, messagesPath(m.person.thread), body)
	if err := m.agent.beginPoll(ctx); err != nil {
		return 0, err
	}

	began := time.Now()
	if upload != nil {
		if err := upload.complete(c); err != nil {
			return 0, err
		}
	}
	if _, err := c.Write(request); err != nil {
		return 0, err
	}
	// The poll is read first, because it may return before the send does.
	page, err := m.agent.receive()
	taken := time.Since(began)
	if err != nil {
		return 0, err
	}

	answer, err := c.receive()
	if err != nil {
		return 0, err
	}
	var sent api.Message
	if err := json.Unmarshal(answer, &sent); err != nil {
		return 0, err
	}
	m.site.ledger.add(
		message{
			clientID: create.ClientMsgID,
			author:   m.person.author,
			thread:   m.person.thread,
			seq:      sent.ThreadSeq,
			text:     create.ContentMd,
		},
	)
	return taken, m.agent.work(page, sent.ID)
}

// withFile times a mention with a new file, and clamd alone on the same bytes.
func (m mentioner) withFile(ctx context.Context) (taken, scan time.Duration, err error) {
	f, err := m.site.writeSample(mib)
	if err != nil {
		return 0, 0, err
	}
	upload, err := f.sendParts(ctx, []*conn{m.person.conn}, m.site.rooms[0].ID)
	if err != nil {
		return 0, 0, err
	}
	if taken, err = m.mention(ctx, &upload); err != nil {
		return 0, 0, err
	}
	if err := f.checkDownload(m.agent.conn, upload.fileID); err != nil {
		return 0, 0, err
	}
	scan, err = m.site.scanAlone(ctx, f)
	return taken, scan, err
}

func (r *rig) scanAlone(ctx context.Context, f sample) (time.Duration, error) {
	content, err := os.ReadFile(f.path)
	if err != nil {
		return 0, err
	}
	// clamd remembers verdicts by digest, and has just seen this file.
	content[len(content)-1]++
	scanner := clamd.Private(r.scanner, config.Default().File.Scan, clock.System{})
	began := time.Now()
	verdict, err := scanner.Scan(ctx, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
	if err == nil && verdict.Finding != files.Clean {
		err = fmt.Errorf("clamd did not pass the file: %s", verdict.Detail)
	}
	return time.Since(began), err
}
