package files_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/test/harness"
)

func askTicket(c *harness.Client, fileID ids.ID, body any) *harness.Response {
	return c.Post(body, "/files/%s/tickets", fileID)
}

// ticketPath returns the address of a new ticket from below /api/v1 on, so that any node can be asked for it.
func ticketPath(c *harness.Client, fileID ids.ID, body any) string {
	ticket := harness.Decode[api.FileTicket](askTicket(c, fileID, body).Is(http.StatusCreated))
	path, absolute := strings.CutPrefix(ticket.URL, c.Server.URL+api.Base)
	require.True(c.Server.T, absolute, ticket.URL)
	return path
}

func useTicket(s *harness.Server, path string) *harness.Response {
	return s.Anonymous().Get("%s", path)
}

// signedIn returns a browser of that person.
func signedIn(w *harness.World, person *harness.Client) *harness.Client {
	link := harness.Decode[api.SignInLink](w.Owner.Post(nil, "/users/%s/sign-in-links", person.ID))
	answer := w.Anonymous().Post(api.Redeem{Token: link.Token}, "/auth/redeem").OK()
	cookie, err := http.ParseSetCookie(answer.Header.Get("Set-Cookie"))
	require.NoError(w.T, err)
	return w.Anonymous().With("Cookie", cookie.Name+"="+cookie.Value).With("Origin", w.URL)
}

func TestTicketServesAPlayerOnEveryNode(t *testing.T) {
	w := newWorld(t)
	file := checked(w, "a.txt", content)
	w.Alex.Say(w.Main, "", file.ID)
	path := ticketPath(w.Sam, file.ID, nil)

	whole := useTicket(w.Server, path).Is(http.StatusOK)
	assert.Equal(t, content, whole.Body)
	for name, want := range map[string]string{
		"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "Cross-Origin-Resource-Policy": "cross-origin",
		"Set-Cookie": "",
	} {
		assert.Equal(t, want, whole.Header.Get(name), name)
	}
	w.Stop()
	player := w.Node().Anonymous()
	assert.Equal(t, "10", player.Do(http.MethodHead, nil, "%s", path).OK().Header.Get("Content-Length"))
	assert.Equal(t, "789", string(player.With("Range", "bytes=7-").Get("%s", path).Is(http.StatusPartialContent).Body))
	player.With("Range", "bytes=10-").Get("%s", path).Is(http.StatusRequestedRangeNotSatisfiable)
	player.As("bothy_pat_stale").Get("%s", path).OK()
}

func TestTicketsOfNodesThatMakeTheKeyAtOnceAgree(t *testing.T) {
	w := newWorld(t)
	file := checked(w, "a.txt", content)
	nodes := []*harness.Server{w.Server, w.Node()}
	release := w.Hold("LOCK TABLE ticket_key IN SHARE MODE")
	paths := make([]string, len(nodes))
	var asking sync.WaitGroup
	for i, node := range nodes {
		asking.Go(func() { paths[i] = ticketPath(w.Alex.On(node), file.ID, nil) })
	}
	w.AwaitLockWaits(len(nodes))
	release()
	asking.Wait()

	useTicket(nodes[0], paths[1]).OK()
	useTicket(nodes[1], paths[0]).OK()
}

func TestTicketNamesThePublicAddressAndItsEnd(t *testing.T) {
	w := newWorld(t, harness.Configure(func(c *config.Config) {
		c.HTTP.PublicURL, c.Auth.TicketTTL = "https://chat.example.com", time.Hour
	}))
	file := checked(w, "a.txt", content)

	ticket := harness.Decode[api.FileTicket](askTicket(w.Alex, file.ID, harness.Object{}))
	assert.Regexp(
		t,
		`^https://chat\.example\.com/api/v1/files/`+file.ID.String()+`/content\?ticket=[\w-]+$`,
		ticket.URL,
	)
	assert.WithinDuration(t, w.Time.Now().Add(time.Hour), ticket.ExpiresAt, time.Millisecond)

	end := w.Time.Now().Add(time.Minute)
	brief := harness.Decode[api.Token](
		w.Alex.Post(api.TokenCreate{Name: "brief", ExpiresAt: &end}, "/principals/%s/tokens", w.Alex.ID))
	ticket = harness.Decode[api.FileTicket](askTicket(w.Alex.As(brief.Token), file.ID, nil))
	assert.WithinDuration(t, end, ticket.ExpiresAt, time.Millisecond)
}

func TestTicketIsOnlyForWhatTheCallerCanDownloadAndNotForARun(t *testing.T) {
	w := newWorld(t)
	file := checked(w, "a.txt", content)
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse look", file.ID).ID)
	w.RunJobs()
	model := w.Lotse.As(w.Lotse.StartRun(run.ID))
	reader, writer := w.AddApp("reader", api.ScopeFilesRead), w.AddApp("writer", api.ScopeFilesWrite)
	w.Grant(reader, w.Support, api.LevelRead)
	w.Grant(writer, w.Support, api.LevelRead)

	useTicket(w.Server, ticketPath(reader, file.ID, nil)).OK()
	useTicket(w.Server, ticketPath(w.Lotse, file.ID, nil)).OK()
	model.Download(file.ID).OK()
	askTicket(model, file.ID, nil).Refused(http.StatusForbidden, "forbidden")
	askTicket(writer, file.ID, nil).Refused(http.StatusForbidden, "scope_missing")
	askTicket(w.Robin, file.ID, nil).Missing()
	askTicket(w.Alex, file.ID, api.FileTicketCreate{Thumbnail: api.ThumbnailSizeSmall}).Missing()
	askTicket(w.Alex, file.ID, harness.Object{"size": "small"}).Invalid("/size", "unknown_member")
	askTicket(w.Alex, checked(w, "virus", clamd.EICAR()).ID, nil).Refused(http.StatusConflict, "file_blocked")
	pending := w.Alex.Upload(w.Allgemein, "late.txt", content)
	askTicket(w.Alex, pending.ID, nil).Refused(http.StatusConflict, "file_not_ready")
}

func TestTicketOpensNothingElse(t *testing.T) {
	w := newWorld(t)
	photo, other := checked(w, "a.png", picturetest.Plain(t, "image/png", 2, 2)), checked(w, "a.txt", content)
	path := ticketPath(w.Alex, photo.ID, api.FileTicketCreate{Thumbnail: api.ThumbnailSizeSmall})
	address, ticket, _ := strings.Cut(path, "?ticket=")
	assert.Equal(t, w.Alex.Get("/files/%s/thumbnails/small", photo.ID).OK().Body, useTicket(w.Server, path).OK().Body)

	w.Anonymous().Get("/files/%s/thumbnails/large?ticket=%s", photo.ID, ticket).Missing()
	w.Anonymous().Get("/files/%s/content?ticket=%s", photo.ID, ticket).Missing()
	useTicket(
		w.Server,
		strings.Replace(ticketPath(w.Alex, photo.ID, nil), photo.ID.String(), other.ID.String(), 1),
	).Missing()
	for _, refused := range []*harness.Response{
		w.Anonymous().Get("/files/%s?ticket=%s", photo.ID, ticket),
		w.Anonymous().Get("/files/%s/text?ticket=%s", photo.ID, ticket),
		w.Anonymous().Post(nil, "/files/%s/tickets?ticket=%s", photo.ID, ticket),
		w.Anonymous().As(ticket).Get("%s", address),
		w.Anonymous().With("Cookie", "bothy_login="+ticket).Get("/me"),
	} {
		refused.Is(http.StatusUnauthorized)
	}

	altered := []string{"", ticket + "A", ticket + "%0A", ticket[:len(ticket)-1], "%00"}
	for i := range ticket {
		replacement := "A"
		if ticket[i] == 'A' {
			replacement = "B"
		}
		altered = append(altered, ticket[:i]+replacement+ticket[i+1:])
	}
	for _, text := range altered {
		w.Alex.Get("%s?ticket=%s", address, text).Missing()
	}
}

func TestTicketEndsWithWhatItRestsOn(t *testing.T) {
	// scene is a file that Sam reads, and for which each of Sam's credentials has made a ticket.
	type scene struct {
		*harness.World
		message api.Message
		token   api.Token
		browser *harness.Client
	}
	for name, tc := range map[string]struct {
		change                 func(scene)
		tokenHolds, loginHolds bool
	}{
		"nothing but time": {tokenHolds: true, loginHolds: true, change: func(s scene) {
			s.Time.Advance(s.Config.Auth.TicketTTL - time.Millisecond)
		}},
		"its end":         {change: func(s scene) { s.Time.Advance(s.Config.Auth.TicketTTL) }},
		"a revoked token": {loginHolds: true, change: func(s scene) { s.Sam.Delete("/tokens/%s", s.token.ID).OK() }},
		"a sign-out":      {tokenHolds: true, change: func(s scene) { s.browser.Post(nil, "/auth/logout").OK() }},
		"a deactivation":  {change: func(s scene) { s.Owner.Post(nil, "/users/%s/disable", s.Sam.ID).OK() }},
		"the end of the account": {change: func(s scene) {
			s.Owner.Patch(harness.Object{"expires_at": s.Time.Now().Add(time.Second)}, "/users/%s", s.Sam.ID).OK()
			s.Time.Advance(time.Second)
		}},
		"a lost grant":   {change: func(s scene) { s.Revoke(s.SamGrant) }},
		"a moved thread": {change: func(s scene) { s.Move(s.message.ThreadID, s.Eskalation) }},
		"a deleted file": {change: func(s scene) { s.Alex.Delete("/messages/%s", s.message.ID).OK() }},
		"a blocked file": {change: func(s scene) {
			s.Exec(`UPDATE files SET scan_status = 'error', failure_reason = 'encrypted'`)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			file, node := checked(w, "a.txt", content), w.Node()
			s := scene{World: w, message: w.Alex.Say(w.Alex.OpenThread(w.Allgemein).ID, "", file.ID)}
			s.token = harness.Decode[api.Token](
				w.Sam.Post(api.TokenCreate{Name: "x"}, "/principals/%s/tokens", w.Sam.ID),
			)
			s.browser = signedIn(w, w.Sam)
			holds := map[string]bool{
				ticketPath(w.Sam.As(s.token.Token), file.ID, nil): tc.tokenHolds,
				ticketPath(s.browser, file.ID, nil):               tc.loginHolds,
			}
			for path := range holds {
				useTicket(node, path).OK()
			}

			tc.change(s)

			for path, stillHolds := range holds {
				if answer := useTicket(node, path); stillHolds {
					answer.OK()
				} else {
					requireSameMissing(t, answer, node.Anonymous().Get("/files/%s/content?ticket=x", ids.New()))
				}
			}
		})
	}
}

func TestTicketLeavesNoTraceAndIsNoUseOfItsLogin(t *testing.T) {
	var recorded recording
	w := newWorld(
		t,
		recorded.option(t),
		harness.Configure(func(c *config.Config) { c.Auth.TicketTTL = 24 * time.Hour }),
	)
	path := ticketPath(signedIn(w, w.Alex), checked(w, "a.txt", content).ID, nil)
	_, ticket, _ := strings.Cut(path, "?ticket=")
	w.Time.Advance(w.Config.Auth.LastUsedInterval)
	before := w.Dump()

	useTicket(w.Server, path).OK()
	refusal := useTicket(w.Server, path+"A")

	assert.Equal(t, before, w.Dump())
	places := map[string]string{"log": w.Log(), "metrics": recorded.metrics(t), "refusal": string(refusal.Body)}
	for _, span := range recorded.spans.Ended() {
		places["traces"] += fmt.Sprint(span.Name(), span.Status(), span.Events())
		for _, attribute := range span.Attributes() {
			places["traces"] += fmt.Sprint(attribute.Value.AsInterface())
		}
	}
	assert.NotContains(t, before, ticket)
	for place, seen := range places {
		assert.Contains(t, seen, "/content", place)
		assert.NotContains(t, seen, ticket, place)
	}
}

func TestTicketsHaveRatesOfTheirOwn(t *testing.T) {
	const burst = 3
	w := newWorld(t)
	path := ticketPath(w.Alex, checked(w, "a.txt", content).ID, nil)
	rate := config.Rate{PerSecond: 1, Burst: burst}
	w.Config.RateLimit.Enabled, w.Config.RateLimit.Read, w.Config.RateLimit.Anonymous = true, rate, rate
	node := w.Node()

	for range burst {
		useTicket(node, path+"A").Missing()
	}
	useTicket(node, path+"A").Refused(http.StatusTooManyRequests, "rate_limited")
	for range burst {
		useTicket(node, path).OK()
	}
	useTicket(node, path).Refused(http.StatusTooManyRequests, "rate_limited")
	w.Alex.On(node).Get("/me").OK()
}
