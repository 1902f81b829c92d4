package conversations_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	h "example.com/bothy/services/server/test/harness"
)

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
