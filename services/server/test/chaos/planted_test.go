package chaos_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// After a short real run, each rule must notice a fault of its kind.
func TestCheckerCatchesPlantedFaults(t *testing.T) {
	t.Parallel()
	c, people := survive(t, 1, 1)
	r := people.record
	requireRulesHold(t, c, r)
	caught := map[string]bool{}
	expect := func(db querier, planted, name string) {
		for _, rule := range rules {
			if rule.name == name {
				caught[name] = true
				assert.NotEmpty(t, rule.check(t, db, r), planted)
				return
			}
		}
		t.Errorf("there is no rule %q", name)
	}

	const hello = `(SELECT id FROM messages WHERE content_md LIKE 'hello%' ORDER BY id LIMIT 1)`
	for statement, rule := range map[string]string{
		`DELETE FROM messages WHERE id = ` + hello:                                                     "every acknowledged message exists exactly once",
		`UPDATE messages SET content_md = 'twice' WHERE origin = 'agent' AND kind = 'text'`:            "every acknowledged message exists exactly once",
		`UPDATE messages SET thread_seq = thread_seq + 1000000 WHERE id = ` + hello:                    "sequences have no gap",
		`DELETE FROM event_log WHERE seq = 3`:                                                          "sequences have no gap",
		`UPDATE event_log SET id = gen_random_uuid() WHERE resource_id = ` + hello:                     "every reader saw every event in order",
		`UPDATE event_log SET payload = '{"run":{"state":"running"}}' WHERE type LIKE 'run.%'`:         "no run was started twice",
		`UPDATE runs SET state = 'running' WHERE id = (SELECT id FROM runs ORDER BY id LIMIT 1)`:       "no run is stuck",
		`UPDATE files SET upload_state = 'pending', scan_status = 'pending'`:                           "every confirmed upload became final",
		`UPDATE files SET upload_state = 'failed', scan_status = 'pending'`:                            "every file is what was uploaded",
		`UPDATE files SET scan_status = 'clean', failure_reason = NULL WHERE scan_status = 'infected'`: "every file is what was uploaded",
	} {
		tx, err := c.db.Begin(t.Context())
		require.NoError(t, err)
		_, err = tx.Exec(t.Context(), statement)
		if assert.NoError(t, err) {
			expect(tx, statement, rule)
		}
		require.NoError(t, tx.Rollback(t.Context()))
	}

	seen := r.events["pages"]
	swapped := slices.Clone(seen)
	swapped[1], swapped[2] = seen[2], seen[1]
	for planted, events := range map[string][]seenEvent{
		"one event lost": slices.Delete(slices.Clone(seen), 1, 2), "two swapped": swapped, "the last repeated": append(slices.Clone(seen), seen[len(seen)-1]),
	} {
		r.note(func() { r.events["pages"] = events })
		expect(c.db, planted, "every reader saw every event in order")
	}
	r.note(func() { r.executions[people.channel.ID] = 2 })
	expect(c.db, "executed twice", "no run was started twice")
	people.send(t.Context(), people.alex, people.channel.ID, "to what is no thread")
	expect(c.db, "a 404", "a request succeeds or may be repeated")

	// A server that calls a file clean without having asked.
	c.clamd.Stop()
	r.note(func() { r.uploads = nil }) // The first upload is harmless.
	file, _ := people.upload(t.Context(), 100, false)
	_, err := c.db.Exec(t.Context(), `UPDATE files SET upload_state = 'complete', scan_status = 'clean' WHERE id = $1`, file.id)
	require.NoError(t, err)
	require.NoError(t, people.download(t.Context(), file))
	expect(c.db, "served without a verdict", "no unchecked byte was served")

	assert.Len(t, caught, len(rules))
}
