// Package canary_test plants a distinct word through every way in which text enters Bothy, and looks for each in the
// whole database, the store and the log, before and after a deletion, an erasure or the end of its retention.
package canary_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func TestMain(m *testing.M) { h.Main(m) }

func TestWhatIsDeletedOrReplacedIsGone(t *testing.T) {
	t.Parallel()
	g := plant(t, h.Configure(func(c *config.Config) { c.Retention.AuditDays, c.Retention.BusyPercent = 7, 100 }))
	g.deleteMessages()
	for _, remove := range slices.Backward(g.removals) {
		remove()
	}
	g.assertForgotten(deletion, func(f fate, place string) bool { return slices.Contains(f.keptIn, place) })
	assert.Empty(t, g.Stored(), "thumbnails hold no word, but must go too")

	g.CleanFiles(g.Config.Sync.EventRetention + time.Hour)
	g.RunPeriodic("idempotency.purge")
	g.RunPeriodic("sync.prune_events")
	g.RunPeriodic("lifecycle.retention")
	expired := []string{answers, events, failedUploads, audit}
	g.assertForgotten(deletion, func(f fate, place string) bool {
		return slices.Contains(f.keptIn, place) && !slices.Contains(expired, place)
	})
}

func TestWhatIsOfAnErasedPersonIsGone(t *testing.T) {
	t.Parallel()
	for messages, e := range map[api.ErasureMessages]end{
		api.ErasureMessagesKeep: erasure, api.ErasureMessagesDelete: erasure | withMessages,
	} {
		t.Run(string(messages), func(t *testing.T) {
			t.Parallel()
			g := plant(t)
			for _, person := range g.people {
				once(g.Owner).Post(nil, "/users/%s/disable", person).OK()
				once(g.Owner).Post(api.ErasureCreate{Messages: messages}, "/users/%s/erase", person).OK()
			}
			g.assertForgotten(e, nowhere)
		})
	}
}

// No stored event or answer expires here, as with a period that is shorter than theirs.
func TestWhatIsOlderThanItsRetentionIsGone(t *testing.T) {
	t.Parallel()
	g := plantLongAgo(t, func(r *config.Retention) { r.DirectDays = 1 })
	g.Owner.Patch(h.Object{"retention_days": 1}, "/spaces/%s", g.Support.ID).OK()
	g.assertForgotten(retention, nowhere)
}

func TestWhatARunReportedIsGoneAfterItsOwnPeriod(t *testing.T) {
	t.Parallel()
	g := plantLongAgo(t, func(r *config.Retention) { r.RunDays = 1 })
	g.RunPeriodic("lifecycle.retention")
	g.assertForgotten(runDays, nowhere)
}

// plantLongAgo returns a garden that is more than a day old, and in which only the periods that are set remove anything.
func plantLongAgo(t *testing.T, setPeriods func(*config.Retention)) *garden {
	g := plant(t, h.Configure(func(c *config.Config) {
		setPeriods(&c.Retention)
		c.Retention.BusyPercent = 100
		c.File.UploadSessionTTL, c.File.UnattachedTTL, c.Export.TTL = 100*time.Hour, 100*time.Hour, 100*time.Hour
	}))
	g.Pass(25 * time.Hour)
	return g
}

func nowhere(fate, string) bool { return false }

// assertForgotten checks that an end has removed its words from all places that do not keep them, and no other word.
func (g *garden) assertForgotten(e end, keeps func(f fate, place string) bool) {
	g.T.Helper()
	g.settle()
	g.CleanFiles(10 * time.Minute)
	d := takeDump(g.Server)
	for _, way := range sortedWays {
		f, places := ways[way], d.find(wordOf(way))
		if f.ends != 0 && f.ends&e == 0 {
			if len(places) == 0 {
				g.T.Errorf("%s: is gone, and should have stayed", way)
			}
		} else if left := slices.DeleteFunc(places, func(place string) bool { return keeps(f, place) }); len(left) > 0 {
			g.T.Errorf("%s: is left in %q", way, left)
		}
	}
}
