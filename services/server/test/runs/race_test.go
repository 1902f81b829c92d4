package runs_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd/clamdtest"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

// race is a world in which several actors do random things at once. A seed
// fixes what each of them tries; the order between them is left to chance.
type race struct {
	*h.World
	mu       sync.Mutex
	messages []api.Message
	// contents holds what each uploaded file is, by its id.
	contents sync.Map
	starts   sync.Map
}

func pick[T any](r *rand.Rand, list []T) (item T) {
	if len(list) > 0 {
		item = list[r.IntN(len(list))]
	}
	return item
}

// tolerate fails only for an answer that no race can explain.
func (w *race) tolerate(r *h.Response) bool {
	assert.Contains(w.T, []int{200, 201, 204, 403, 404, 409}, r.Status, "%s", r.Body)
	return r.Status < 300
}

func (w *race) anyRun(r *rand.Rand) api.Run {
	return pick(r, h.Decode[api.RunList](w.Owner.Get("/runs?limit=6")).Items)
}

func (w *race) person(r *rand.Rand) {
	threadID, channel := w.Main, w.Allgemein
	if run := w.anyRun(r); r.IntN(2) == 0 && run.ID != ids.None {
		threadID, channel.ID = run.ThreadID, run.ChannelID
	}
	request := h.Text("@lotse look")
	for range r.IntN(3) {
		content := pick(r, [][]byte{[]byte("harmless"), []byte("harmless"), clamd.EICAR()})
		response := w.Alex.With("Content-Type", "application/octet-stream").Post(content,
			"/channels/%s/files?name=a.txt", channel.ID)
		if w.tolerate(response) {
			id := h.Decode[api.File](response).ID
			w.contents.Store(id, string(content))
			request.AttachmentFileIDs = append(request.AttachmentFileIDs, id)
		}
	}
	if response := w.Alex.Send(threadID, request); w.tolerate(response) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.messages = append(w.messages, h.Decode[api.Message](response))
	}
}

func (w *race) manager(r *rand.Rand) {
	w.mu.Lock()
	m := pick(r, w.messages)
	w.mu.Unlock()
	switch run := w.anyRun(r); r.IntN(8) {
	case 0, 1:
		w.tolerate(w.Owner.Delete("/messages/%s", m.ID))
	case 2, 3:
		w.tolerate(
			w.Owner.Post(
				api.ThreadMove{ChannelID: pick(r, []ids.ID{w.Allgemein.ID, w.Eskalation.ID})},
				"/threads/%s/move",
				run.ThreadID,
			),
		)
	case 4, 5:
		w.tolerate(w.Owner.Post(nil, "/runs/%s/cancel", run.ID))
	case 6:
		w.tolerate(w.Owner.Post(nil, "/runs/%s/retry", run.ID))
	default:
		w.Revoke(w.AlexGrant)
		w.AlexGrant = w.Grant(w.Alex, w.Support, api.LevelTrigger, api.CapabilityUpload)
	}
}

func (w *race) worker(r *rand.Rand) {
	if r.IntN(5) == 0 {
		w.Time.Advance(w.Config.File.InvocationHoldMax)
		w.RunPeriodic("files.sweep")
	}
	w.RunJobs()
	assert.Zero(w.T, w.Count(heldForNothing), "the last verdict releases a run, not only the end of its hold")
	w.anyRun(r) // paces this actor like the others
}

func (w *race) agent(r *rand.Rand) {
	for _, event := range w.Lotse.Poll() {
		id := event.Resource.ID
		if event.Type != "agent.invocation" ||
			!w.tolerate(w.Lotse.Post(api.RunStart{InvocationToken: event.InvocationToken}, "/runs/%s/start", id)) {
			continue
		}
		_, twice := w.starts.Swap(id, true)
		assert.False(w.T, twice, "started twice")
		if r.IntN(4) > 0 {
			w.tolerate(
				w.Lotse.Post(
					api.RunFinish{State: api.RunEndStateCompleted, Reply: &api.RunReply{ContentMd: "done"}},
					"/runs/%s/finish",
					id,
				),
			)
		}
	}
	w.contents.Range(func(id, content any) bool {
		if r.IntN(8) > 0 {
			return true
		}
		if response := w.Lotse.Get("/files/%s/content", id); w.tolerate(response) {
			assert.Equal(w.T, []any{"harmless", "harmless"}, []any{content, string(response.Body)})
			assert.Equal(
				w.T,
				1,
				w.Count("files WHERE id = $1 AND scan_status = 'clean'", id),
				"served before it was checked",
			)
		}
		return true
	})
}

// heldForNothing finds the runs that are held although none of their files is pending.
const heldForNothing = `runs r WHERE state = 'queued' AND invocation_held_until IS NOT NULL AND NOT EXISTS (
	SELECT FROM jsonb_array_elements(r.awaited_files) awaited JOIN files f ON f.id = (awaited ->> 'file_id')::uuid
	WHERE f.deleted_at IS NULL AND 'pending' IN (f.upload_state, f.text_status))`

func TestRuns_HoldTheirPromisesUnderRaces(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := &race{World: h.New(t, h.Configure(func(c *config.Config) { c.Database.MaxConnections = 12 }))}
			var flaky atomic.Uint64
			w.Clamd.Answer(func(content []byte) string {
				if string(content) == "harmless" && (flaky.Add(1)+seed)%4 == 0 {
					return "" // hangs up, so that some holds run out
				}
				return clamdtest.Judge(content)
			})
			var people, others sync.WaitGroup
			var done atomic.Bool
			for i, act := range []func(*rand.Rand){w.person, w.person, w.manager, w.worker, w.worker, w.agent, w.agent} {
				r := rand.New(rand.NewPCG(seed, uint64(i))) //nolint:gosec // The test must be repeatable.
				if i < 3 {
					people.Go(func() {
						for range 20 {
							act(r)
						}
					})
					continue
				}
				others.Go(func() {
					for !done.Load() {
						act(r)
					}
				})
			}
			people.Wait()
			done.Store(true)
			others.Wait()
			for range 3 { // holds run out, then the runs, then their follow-on runs
				w.Time.Advance(w.Config.File.InvocationHoldMax)
				w.RunJobs()
				assert.Zero(
					t,
					w.Count("runs WHERE state = 'queued' AND invocation_held_until IS NOT NULL"),
					"every hold ends in time",
				)
				w.Pass(w.Config.Run.QueuedMaxAge)
			}

			assert.Greater(t, w.Count("runs"), 5)
			assert.Zero(t, w.Count("runs WHERE finished_at IS NULL"), "every run ends")
			assert.Zero(
				t,
				w.Count(
					`runs r WHERE (SELECT count(*) FROM event_log e WHERE e.resource_id = r.id AND e.type = 'agent.invocation')
				<> CASE WHEN r.invocation_held_until IS NULL THEN 1 ELSE 0 END`,
				),
				"one invocation, unless it ended while held",
			)
			assert.Zero(
				t,
				w.Count("messages WHERE trigger_state IN ('received', 'queued', 'working')"),
				"no message waits forever",
			)
			assert.Zero(t, w.Count("runs r JOIN threads t ON t.id = r.thread_id WHERE r.channel_id <> t.channel_id"))
		})
	}
}
