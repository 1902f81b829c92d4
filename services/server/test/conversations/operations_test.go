package conversations_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/apispec"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/pushtest"
)

var (
	placeholder = regexp.MustCompile(`\{(\w+)\}`)
	// notIDs fills the path parameters that name no resource.
	notIDs   = map[string]string{"emoji": "👍", "part_number": "1", "size": "small", "consumer": "c"}
	digest   = sha256.Sum256([]byte("x"))
	required = map[string]string{
		"search": "q=x", "uploadFile": "name=x", "getUsage": "group_by=day",
		"previewChannelRetention": "days=1", "previewSpaceRetention": "days=1", "previewDirectRetention": "days=1",
	}
	// bodies are valid, so that an answer is about the id and not about the body.
	bodies = map[string]any{
		"updateUser":           h.Object{"display_name": "x"},
		"eraseUser":            h.Object{"messages": "keep"},
		"updateGroup":          h.Object{"name": "x"},
		"addGroupMember":       h.Object{"user_id": ids.New()},
		"updateAgent":          h.Object{},
		"updateApp":            h.Object{},
		"createToken":          h.Object{"name": "x"},
		"updateSpace":          h.Object{},
		"createChannel":        h.Object{"name": "x"},
		"updateChannel":        h.Object{"topic": "x"},
		"createTag":            h.Object{"name": "x"},
		"updateSavedText":      h.Object{"name": "x"},
		"createHook":           h.Object{"name": "x"},
		"updateHook":           h.Object{"name": "x"},
		"createSchedule":       h.Object{"name": "x", "agent_id": ids.New(), "prompt": "x", "cron": "0 9 * * *"},
		"updateSchedule":       h.Object{"name": "x"},
		"updateTag":            h.Object{"name": "x"},
		"createThread":         h.Object{"first_message": h.Text("x")},
		"updateThread":         h.Object{"title": "x"},
		"moveThread":           h.Object{"channel_id": ids.New()},
		"putDraft":             h.Object{"content_md": "x"},
		"putReadState":         h.Object{"last_read_seq": 1},
		"putFollow":            h.Object{"following": true},
		"putNotificationLevel": h.Object{"level": "all"},
		"putStar":              h.Object{"starred": true},
		"putMembership":        h.Object{"joined": true},
		"markInboxRead":        h.Object{},
		"createMessage":        h.Text("x"),
		"editMessage":          h.Object{"content_md": "x"},
		"uploadFile":           []byte("x"),
		"uploadPart":           []byte("x"),
		"createUpload":         h.Object{"name": "x", "size_bytes": 1, "sha256": hex.EncodeToString(digest[:])},
		"completeUpload":       h.Object{"parts": []h.Object{{"part_number": 1, "etag": "x"}}},
		"startRun":             h.Object{"invocation_token": "x"},
		"setRunQueueReason":    h.Object{"reason": "busy"},
		"reportRunProgress":    h.Object{},
		"awaitRunInput":        h.Object{"kind": "question", "prompt": "x"},
		"answerRun":            h.Object{"text": "x"},
		"finishRun":            h.Object{"state": "completed"},
	}
)

// call performs an operation with id for each id in its path, and extra in its query.
func call(c *h.Client, op *apispec.Operation, id func(name string) ids.ID, extra string) *h.Response {
	path := placeholder.ReplaceAllStringFunc(op.Path, func(match string) string {
		name := strings.Trim(match, "{}")
		if value, ok := notIDs[name]; ok {
			return value
		}
		return id(name).String()
	})
	if _, raw := bodies[op.ID].([]byte); raw {
		c = c.With("Content-Type", "application/octet-stream").
			With("Content-Digest", "sha-256=:"+base64.StdEncoding.EncodeToString(digest[:])+":")
	}
	return c.Do(op.Method, bodies[op.ID], "%s?%s&%s", path, required[op.ID], extra)
}

func unknown(string) ids.ID { return ids.New() }

func TestEveryOperationNeedsAToken(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	revoked := h.Decode[api.Token](w.Owner.Post(api.TokenCreate{Name: "old"}, "/principals/%s/tokens", w.Owner.ID))
	w.Owner.Delete("/tokens/%s", revoked.ID).OK()
	var public []string
	for _, op := range h.Spec().Operations {
		if op.Public() {
			public = append(public, op.ID)
			continue
		}
		for _, token := range []string{"", "bothy_pat_made-up", revoked.Token} {
			answer := call(w.Anonymous().As(token), op, unknown, "")
			assert.Equal(t, http.StatusUnauthorized, answer.Status, op.ID)
			assert.Equal(t, "Bearer", answer.Header.Get("WWW-Authenticate"), op.ID)
		}
	}
	assert.ElementsMatch(t, []string{
		"login", "inspectSignInLink", "redeemSignInLink", "getInstance", "downloadLogo",
		"inspectInvitation", "acceptInvitation", "getSignInMethods", "startOidc", "finishOidc",
	}, public)
}

// comparableAnswer is an answer without what differs between any two requests.
func comparableAnswer(t *testing.T, r *h.Response) []any {
	var body h.Object
	if len(r.Body) > 0 {
		require.NoError(t, json.Unmarshal(r.Body, &body), "%s", r.Body)
	}
	delete(body, "correlation_id")
	delete(body, "instance")
	var headers []string
	for name := range r.Header {
		headers = append(headers, name)
	}
	slices.Sort(headers)
	return []any{r.Status, headers, body}
}

// foreignIDs makes one of everything where only the owner and Alex can see it.
func foreignIDs(w *h.World) map[string][]ids.ID {
	agent, app := w.AddAgent("hidden"), w.AddApp("hidden-app", api.ScopeMessagesRead)
	space := h.Decode[api.Space](
		w.Owner.Post(api.SpaceCreate{Name: "Hidden", DefaultOperatorAgentID: agent.ID}, "/spaces"),
	)
	forum := h.Decode[api.Channel](
		w.Owner.Post(api.ChannelCreate{Name: "Forum", Kind: "forum"}, "/spaces/%s/channels", space.ID),
	)
	grant := w.Grant(w.Alex, forum, api.LevelTrigger, api.CapabilityUpload)
	tag := h.Decode[api.Tag](w.Owner.Post(api.TagName{Name: "Tag"}, "/channels/%s/tags", forum.ID))
	created, dm := post(w.Alex, forum, "", "x @hidden"), openDM(w.Alex, w.Owner)
	saveText := func(channelID ids.ID) ids.ID {
		request := api.SavedTextCreate{ChannelID: channelID, Name: "x", ContentMd: "x"}
		return h.Decode[api.SavedText](w.Alex.Post(request, "/saved-texts")).ID
	}
	daily := api.ScheduleCreate{Name: "x", AgentID: agent.ID, Prompt: "x", Cron: "0 9 * * *"}
	schedule := h.Decode[api.Schedule](w.Owner.Post(daily, "/channels/%s/schedules", forum.ID))
	attached := w.Alex.Upload(forum, "x", []byte("x"))
	w.Alex.Say(post(w.Alex, forum, "", "x").Thread.ID, "", attached.ID)
	link := h.Decode[api.SignInLink](w.Owner.Post(nil, "/users/%s/sign-in-links", w.Alex.ID))
	w.Anonymous().Post(api.Redeem{Token: link.Token}, "/auth/redeem").OK()
	w.RunJobs()
	index(w)
	return map[string][]ids.ID{
		"space_id":    {space.ID},
		"channel_id":  {forum.ID, dm.ID},
		"tag_id":      {tag.ID},
		"grant_id":    {grant.ID},
		"thread_id":   {created.Thread.ID, dm.MainThreadID},
		"message_id":  {created.FirstMessage.ID, w.Alex.Say(dm.MainThreadID, "x").ID},
		"run_id":      {w.Alex.RunFor(created.FirstMessage.ID).ID},
		"root_run_id": {w.Alex.RunFor(created.FirstMessage.ID).ID},
		"file_id": {
			attached.ID,
			w.Alex.Upload(w.Allgemein, "unattached", []byte("x")).ID,
			h.Decode[api.UploadSession](
				w.Alex.Post(bodies["createUpload"], "/channels/%s/uploads", w.Allgemein.ID),
			).FileID,
		},
		"token_id": {
			h.Decode[api.Token](w.Alex.Post(api.TokenCreate{Name: "x"}, "/principals/%s/tokens", w.Alex.ID)).ID,
		},
		"login_id":        {h.Decode[api.BrowserLoginList](w.Alex.Get("/me/logins")).Items[0].ID},
		"notice_id":       {h.Decode[api.SignInNoticeList](w.Alex.Get("/me/sign-in-notices")).Items[0].ID},
		"saved_text_id":   {saveText(ids.None), saveText(forum.ID)},
		"invitation_id":   {h.Decode[api.Invitation](w.Owner.Post(h.Object{}, "/invitations")).ID},
		"export_id":       {h.Decode[api.Export](w.Alex.Post(api.ExportCreate{UserID: w.Alex.ID}, "/exports")).ID},
		"hook_id":         {w.Owner.AddHook(forum, api.HookCreate{}).ID},
		"schedule_id":     {schedule.ID},
		"subscription_id": {w.Alex.AddDevice(w.Alex.NewDevice(pushtest.New(w.T, w.Time))).ID},
		"agent_id":        {agent.ID},
		"app_id":          {app.ID},
		"principal_id":    {agent.ID, app.ID},
		"user_id":         {agent.ID, app.ID},
		"person_id":       {agent.ID, app.ID},
		"author_id":       {agent.ID},
		"subject_id":      {agent.ID},
		"target_id":       {forum.ID},
		"created_by":      {w.Alex.ID},
		// Everyone may know the people and their groups, so none is foreign.
		"group_id": {},
	}
}

func TestEveryOperationAnswersForeignAndUnknownAlike(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.PushToLoopback())
	foreign := foreignIDs(w)
	// The callers hold all they can elsewhere, so that no earlier refusal hides a difference.
	app := w.AddApp(
		"caller",
		api.ScopeMessagesRead,
		api.ScopeMessagesWrite,
		api.ScopeFilesRead,
		api.ScopeFilesWrite,
		api.ScopeUsersRead,
	)
	w.Grant(app, w.Support, api.LevelWrite, api.CapabilityUpload)
	w.Grant(
		w.Robin,
		w.Support,
		api.LevelTrigger,
		api.CapabilityUpload,
		api.CapabilityManage,
		api.CapabilityApproveActions,
	)
	model := w.Lotse.As(w.Lotse.StartRun(w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse go").ID).ID))
	callers := map[string]*h.Client{"person": w.Robin, "agent": w.Lotse, "app": app, "invocation": model}
	head, compared := w.Head(), 0

	for _, op := range h.Spec().Operations {
		for _, parameter := range op.Parameters {
			candidates, known := foreign[parameter.Name]
			require.True(
				t,
				known || !strings.HasSuffix(parameter.Name, "_id"),
				"%s: add a foreign %s",
				op.ID,
				parameter.Name,
			)
			for name, c := range callers {
				try := func(id ids.ID) *h.Response {
					query := parameter.Name + "=" + id.String()
					if parameter.In == "path" {
						query = ""
					} else if parameter.Name == "target_id" {
						query += "&target_kind=channel"
					}
					return call(c, op, func(other string) ids.ID {
						if other == parameter.Name {
							return id
						}
						return map[string]ids.ID{"channel_id": w.Allgemein.ID, "tag_id": foreign["tag_id"][0], "group_id": w.Leser.ID}[other]
					}, query)
				}
				for _, id := range candidates {
					answer, what := try(id), op.ID+" "+parameter.Name+" as "+name
					assert.Equal(t, comparableAnswer(t, try(ids.New())), comparableAnswer(t, answer), what)
					if compared++; parameter.In == "path" && parameter.Name != "tag_id" {
						assert.Contains(
							t,
							[]int{http.StatusNotFound, http.StatusForbidden},
							answer.Status,
							"%s: %s",
							what,
							answer.Body,
						)
					}
				}
			}
		}
	}
	assert.Greater(t, compared, 400)
	assert.Empty(t, w.Logged(head), "none of the calls changes anything")
}
