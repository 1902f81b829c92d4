package access_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

// releasedRows are rows of schema 16. Each person who is no owner has a link, and Alex has a login.
const releasedRows = `
INSERT INTO principals (id, kind, handle, display_name, is_owner, disabled, created_at)
SELECT md5(handle)::uuid, 'user', handle, handle, handle IN ('alex', 'robin', 'gone'), handle = 'gone', now()
FROM unnest('{alex, robin, gone, sam, kim, noa, eli}'::text[]) handle;
INSERT INTO sign_in_links SELECT sha256(handle::bytea), id, now() + '1 day' FROM principals WHERE NOT is_owner;
INSERT INTO logins VALUES (sha256('bothy_login_old'), md5('alex')::uuid, now() + '1 day');
INSERT INTO audit_log (id, occurred_at, action, actor_id, target_kind, target_id, details)
SELECT lpad(n::text, 32, '0')::uuid, now(), action, md5(actor)::uuid, 'principal', md5(target)::uuid, '{}'
FROM (VALUES
    (1, 'user.password_set', 'sam', 'sam'), (2, 'user.sign_in_link_created', 'robin', 'sam'),
    (3, 'user.sign_in_link_created', 'gone', 'kim'),
    (4, 'user.sign_in_link_created', 'alex', 'noa'), (5, 'user.password_set', 'noa', 'noa'),
    (6, 'user.sign_in_link_created', NULL, 'eli')) entries (n, action, actor, target)`

func TestUpgrade_KeepsLoginsAndOnlyTheLinksThatAreStillGood(t *testing.T) {
	t.Parallel()
	s := h.Upgraded(t, releasedRows)

	alex := s.Anonymous().With("Cookie", "bothy_login=bothy_login_old").With("Origin", s.URL)
	logins := h.Decode[api.BrowserLoginList](alex.Get("/me/logins")).Items
	require.Len(t, logins, 1)
	assert.True(t, logins[0].Current && ids.IsV7(logins[0].ID))

	inspect := func(token string) *h.Response {
		return s.Anonymous().Post(api.SignInLinkToken{Token: token}, "/auth/link")
	}
	inspect("sam").OK()
	inspect("eli").OK()
	inspect("kim").Is(http.StatusGone)
	inspect("noa").Is(http.StatusGone)
	alex.Delete("/owners/%s", h.Scalar[ids.ID](s, "SELECT md5('robin')::uuid")).OK()
	inspect("sam").Is(http.StatusGone)
}
