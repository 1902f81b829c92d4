package access_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/test/harness"
)

const denials = "audit_log WHERE action = 'access.denied'"

func TestTheDenialsOfOnePrincipalAreBoundedPerHour(t *testing.T) {
	t.Parallel()
	w := harness.New(t)

	for range 120 {
		w.Sam.Get("/audit").Is(http.StatusForbidden)
	}

	assert.Equal(t, 100, w.Count(denials))
	newest := harness.Decode[api.AuditList](w.Owner.Get("/audit?action=access.denied&limit=2")).Items
	assert.Equal(t, "true", newest[0].Details["limit_reached"], "an owner sees that there may have been more")
	assert.NotContains(t, newest[1].Details, "limit_reached")
	w.Robin.Get("/audit").Is(http.StatusForbidden)
	assert.Equal(t, 101, w.Count(denials), "others are counted for themselves")
	w.Time.Advance(time.Hour)
	w.Sam.Get("/audit").Is(http.StatusForbidden)
	assert.Equal(t, 102, w.Count(denials))
}

func TestOldDenialsArePrunedAndOtherEntriesStay(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	others := w.Count("audit_log")
	w.Exec(`INSERT INTO audit_log (id, occurred_at, action, target_kind, details)
		SELECT gen_random_uuid(), $1, 'access.denied', 'instance', '{}' FROM generate_series(1, 6000)`, w.Time.Now())
	w.Time.Advance(89 * 24 * time.Hour)
	w.Sam.Get("/audit").Is(http.StatusForbidden)

	w.RunPeriodic("audit.prune_denials")
	assert.Equal(t, 6001, w.Count(denials))
	w.Time.Advance(2 * 24 * time.Hour)
	w.RunPeriodic("audit.prune_denials")

	assert.Equal(t, 1, w.Count(denials))
	assert.Equal(t, others+1, w.Count("audit_log"))
}
