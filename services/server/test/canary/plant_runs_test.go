package canary_test

import (
	"fmt"
	"net/http"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

func (g *garden) plantRuns() {
	g.Grant(g.Alex, g.Allgemein, api.LevelTrigger, api.CapabilityApproveActions)
	trigger := once(g.Alex).Say(g.Main, "@lotse "+wordOf("createMessage content_md, as a trigger"))
	run := g.Alex.RunFor(trigger.ID)
	model := g.Lotse.As(g.Lotse.StartRun(run.ID))
	post := func(c *h.Client, body any, verb string) {
		g.T.Helper()
		once(c).Post(body, "/runs/%s/%s", run.ID, verb).OK()
		g.settle()
	}
	followup := once(g.Alex).Say(run.ThreadID, "@lotse "+wordOf("createMessage content_md, as a follow-up"))
	post(model, with(
		words("reportRunProgress", "status_line", "text_delta"),
		"absorbed_message_ids",
		[]ids.ID{followup.ID},
		"setup",
		api.RunSetup{Mode: wordOf("reportRunProgress setup.mode"), Model: wordOf("reportRunProgress setup.model")},
		"steps",
		[]api.RunStep{{
			ID: wordOf("reportRunProgress steps.id"), Title: wordOf("reportRunProgress steps.title"),
			Detail: wordOf("reportRunProgress steps.detail"),
		}},
	), "progress")

	option := api.RunOption{
		ID: wordOf("awaitRunInput options.id"), Label: wordOf("awaitRunInput options.label"), Approves: true,
	}
	post(model, with(words("awaitRunInput", "id", "prompt", "detail"),
		"kind", "approval", "options", []api.RunOption{option, {ID: "no", Label: "No"}}), "await-input")
	post(g.Alex, api.RunAnswerCreate{OptionID: option.ID}, "answer")
	post(model, h.Object{"kind": "question", "prompt": "Which one?"}, "await-input")
	post(g.Alex, words("answerRun", "text"), "answer")
	post(model, h.Object{"kind": "question", "prompt": "And then?"}, "await-input")
	g.say("createMessage content_md, as an answer", run.ThreadID)

	reply := h.Text(wordOf("finishRun reply.content_md"))
	post(g.Lotse, h.Object{
		"state": "completed", "reply": reply, "usage": api.RunUsage{Model: wordOf("finishRun usage.model")},
	}, "finish")

	g.SetDirectMessages(g.Lotse, true)
	run = g.Alex.RunFor(g.say("createMessage content_md, to an agent", g.Alex.OpenDM(g.Lotse).MainThreadID).ID)
	g.Lotse.StartRun(run.ID)
	post(g.Lotse, with(words("finishRun", "reason"), "state", "failed"), "finish")
}

// finishRuns has Lotse complete every run that waits for it.
func (g *garden) finishRuns() {
	g.settle()
	for _, run := range h.Decode[api.RunList](g.Owner.Get("/runs?state=queued")).Items {
		g.Lotse.StartRun(run.ID)
		once(g.Lotse).Post(h.Object{"state": "completed", "reply": h.Text("Done")}, "/runs/%s/finish", run.ID).OK()
	}
}

func (g *garden) plantHooks() {
	add := func(request h.Object) api.Hook {
		hook := h.Decode[api.Hook](once(g.Owner).Post(request, "/channels/%s/hooks", g.Allgemein.ID))
		g.removedBy(g.Owner, "DELETE", nil, "/hooks/%s", hook.ID)
		return hook
	}
	filtered := add(h.Object{
		"name": "Filtered", "agent_id": g.Lotse.ID, "events": []string{wordOf("createHook events")},
		"secret": password("createHook secret"), "instructions": wordOf("createHook instructions"),
	})
	g.Deliver(filtered, "Ignored", "Authorization", "Bearer "+password("createHook secret")).OK()
	refiltered := add(h.Object{"name": "Refiltered"})
	change(g.Owner, "PATCH", h.Object{"events": []string{wordOf("updateHook events")}}, "/hooks/%s", refiltered.ID)

	hook := add(with(words("createHook", "name"), "agent_id", g.Lotse.ID, "instructions", "Look"))
	secret := password("updateHook secret")
	change(g.Owner, "PATCH", with(words("updateHook", "name", "instructions"), "secret", secret), "/hooks/%s", hook.ID)
	deliver := func(way, body string, headers ...string) {
		g.Deliver(hook, fmt.Sprintf(body, wordOf(way)), append(headers, "Authorization", "Bearer "+secret)...).
			Is(http.StatusOK)
		g.finishRuns()
	}
	deliver("delivery of a text", "%s", "Content-Type", "text/plain",
		"Idempotency-Key", wordOf("delivery, its Idempotency-Key"))
	deliver("delivery of JSON", `{"host": %q}`)
	deliver("delivery for Slack", `{"text": %[1]q, "attachments": [{"title": %[1]q}]}`)
	deliver("delivery of an alert", `{"version": "4", "status": "firing", "groupKey": %[1]q, "receiver": %[1]q,
		"groupLabels": {"alertname": %[1]q}, "alerts": [{"status": "firing", "fingerprint": %[1]q,
		"labels": {"alertname": %[1]q}, "annotations": {"summary": %[1]q}}]}`)
	deliver(
		"delivery from GitHub",
		`{"action": "opened", "sender": {"login": %[1]q}, "repository": {"full_name": %[1]q},
		"issue": {"number": 1, "title": %[1]q, "body": %[1]q, "html_url": "https://example.com/%[1]s"}}`,
		"X-GitHub-Event",
		"issues",
	)
}

func (g *garden) plantSchedule() {
	request := with(
		words("createSchedule", "name", "prompt"),
		"agent_id",
		g.Lotse.ID,
		"cron",
		"0 0 1 1 *",
		"time_zone",
		"UTC",
	)
	schedule := change(g.Owner, "POST", request, "/channels/%s/schedules", g.Allgemein.ID)
	change(g.Owner, "POST", nil, "/schedules/%s/run", schedule)
	g.finishRuns()
	change(g.Owner, "PATCH", words("updateSchedule", "name", "prompt"), "/schedules/%s", schedule)
	change(g.Owner, "POST", nil, "/schedules/%s/run", schedule)
	g.finishRuns()
	g.removedBy(g.Owner, "DELETE", nil, "/schedules/%s", schedule)
}
