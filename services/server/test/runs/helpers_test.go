package runs_test

import (
	"strings"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

// invocations counts the invocations in the log, delivered or not.
func invocations(w *h.World) int { return w.Count("event_log WHERE type = 'agent.invocation'") }

// trigger returns the trigger state of a message with its reason.
func trigger(w *h.World, m api.Message) string {
	m = w.Owner.Message(m.ID)
	return strings.TrimSpace(string(m.TriggerState) + " " + m.TriggerStateReason)
}

// state returns the state of a run with its reason.
func state(w *h.World, run api.Run) string {
	run = w.Owner.Run(run.ID)
	return strings.TrimSpace(string(run.State) + " " + run.StateReason)
}

// started is a run that a person has triggered and Lotse has started.
type started struct {
	api.Run
	w       *h.World
	trigger api.Message
	// model holds the invocation token.
	model *h.Client
}

func start(w *h.World) started { return startIn(w, w.Alex, w.Main) }

func startIn(w *h.World, starter *h.Client, threadID ids.ID) started {
	m := starter.Say(threadID, "@lotse please")
	run := starter.RunFor(m.ID)
	return started{Run: run, w: w, trigger: m, model: w.Lotse.As(w.Lotse.StartRun(run.ID))}
}

func (s started) post(c *h.Client, action string, body any) *h.Response {
	return c.Post(body, "/runs/%s/%s", s.ID, action)
}

func (s started) report(progress api.RunProgress) api.Run {
	return h.Decode[api.Run](s.post(s.w.Lotse, "progress", progress))
}

func (s started) finish(reply string, fileIDs ...ids.ID) *h.Response {
	return s.post(s.w.Lotse, "finish", api.RunFinish{
		State: api.RunEndStateCompleted, Reply: &api.RunReply{ContentMd: reply, AttachmentFileIDs: fileIDs},
	})
}

func (s started) ask(kind api.RunInputKind) api.RunInput {
	return *h.Decode[api.Run](s.post(s.w.Lotse, "await-input", api.RunInputRequest{
		Kind: kind, Prompt: "May I?", Detail: "rm -r build",
	})).Input
}

func upload(c *h.Client, channel api.Channel) ids.ID {
	return c.Upload(channel, "report.txt", []byte("quarterly numbers")).ID
}

// uploadWithoutText gives Alex a file that is ready as soon as it is checked.
func uploadWithoutText(w *h.World) ids.ID {
	return w.Alex.Upload(w.Allgemein, "data.bin", []byte{0, 1, 2, 3}).ID
}

func contents(messages []api.Message) (list []string) {
	for _, m := range messages {
		list = append(list, string(m.Trust)+":"+m.ContentMd)
	}
	return list
}
