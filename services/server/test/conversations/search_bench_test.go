package conversations_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

// BenchmarkSearchGrowth reports the median time of each search at 2 million
// messages in 500 channels, and its ratio to the time at 200,000.
func BenchmarkSearchGrowth(b *testing.B) {
	w := h.New(b)
	var channelIDs, threadIDs []ids.ID
	for i := range 500 {
		channel := w.AddChannel(api.ChannelCreate{Name: fmt.Sprint("channel ", i)})
		channelIDs, threadIDs = append(channelIDs, channel.ID), append(threadIDs, channel.MainThreadID)
		if i%25 == 0 {
			w.Grant(w.Robin, channel, api.LevelRead)
		}
	}
	grow := func(from, to int) {
		w.Exec(`WITH added AS (
			INSERT INTO messages (id, thread_id, channel_id, thread_seq, author_principal_id, client_msg_id, client_payload_sha256,
				origin, kind, content_md, silent, created_at)
			SELECT id, ($1::uuid[])[n % 500 + 1], ($2::uuid[])[n % 500 + 1], n / 500 + 1, $3, id, '', 'human', 'text',
				concat_ws(' ', 'some words about', 'w' || n % 9973 || 'x', CASE WHEN n % 7 = 0 THEN 'common' END,
					CASE WHEN n % 503 = 0 THEN 'middling' END, CASE WHEN n % 20011 = 0 THEN 'rare' END),
				false, '2020-01-01'::timestamptz + n * interval '1 second'
			FROM generate_series($4::int, $5::int - 1) n, LATERAL (SELECT ('0190000000007000800' || lpad(to_hex(n), 13, '0'))::uuid AS id) made
			RETURNING *)
			INSERT INTO search_documents SELECT id, thread_id, channel_id, author_principal_id, false, created_at, ' ' || content_md || ' ' FROM added`,
			threadIDs, channelIDs, w.Alex.ID, from, to)
		w.Exec("VACUUM ANALYZE")
	}
	measure := func() map[string]float64 {
		medians := map[string]float64{}
		for name, run := range map[string]func() *h.Response{
			"rare":               func() *h.Response { return w.Alex.Get("/search?limit=10&q=rare") },
			"middling":           func() *h.Response { return w.Alex.Get("/search?q=middling") },
			"common":             func() *h.Response { return w.Alex.Get("/search?q=common") },
			"rare+common":        func() *h.Response { return w.Alex.Get("/search?q=rare+common") },
			"common-20-channels": func() *h.Response { return w.Robin.Get("/search?q=common") },
			"common-1-channel": func() *h.Response {
				return w.Alex.Get("/search?q=common&channel_id=%s", channelIDs[1])
			},
		} {
			var times []float64
			for range 31 {
				start := time.Now()
				answer := run()
				times = append(times, time.Since(start).Seconds()*1000)
				require.NotEmpty(b, h.Decode[api.SearchResult](answer).Items)
			}
			slices.Sort(times)
			medians[name] = times[len(times)/2]
		}
		return medians
	}
	grow(0, 200_000)
	small := measure()
	grow(200_000, 2_000_000)
	for b.Loop() {
		for name, large := range measure() {
			b.ReportMetric(large, name+"-ms")
			b.ReportMetric(large/small[name], name+"-ratio")
		}
	}
}

// BenchmarkIndexing reports what indexing costs per message, and as a share of
// what 16 clients need to send the same messages.
func BenchmarkIndexing(b *testing.B) {
	const clients, each = 16, 250
	w := h.New(b)
	var sending, indexing time.Duration
	for b.Loop() {
		start := time.Now()
		var senders sync.WaitGroup
		for client := range clients {
			senders.Go(func() {
				for n := range each {
					w.Alex.Say(
						w.Main,
						fmt.Sprintf(
							"The printer on floor %d has jammed again, see ticket %d for the details",
							client,
							n,
						),
					)
				}
			})
		}
		senders.Wait()
		sent := time.Now()
		index(w)
		sending, indexing = sending+sent.Sub(start), indexing+time.Since(sent)
	}
	b.ReportMetric(float64(indexing.Microseconds())/float64(b.N*clients*each), "µs/message")
	b.ReportMetric(indexing.Seconds()/sending.Seconds(), "indexing/sending")
}
