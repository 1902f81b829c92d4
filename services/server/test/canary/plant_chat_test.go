package canary_test

import (
	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/adapters/extract/extracttest"
	"example.com/bothy/services/server/internal/modules/files/adapters/transcription/transcriptiontest"
	h "example.com/bothy/services/server/test/harness"
)

func (g *garden) plantPlaces() {
	change(g.Owner, "PATCH", words("updateInstance", "name"), "/instance")
	g.removedBy(g.Owner, "PATCH", h.Object{"name": "Other"}, "/instance")
	once(
		g.Owner,
	).With("Content-Type", "application/octet-stream").
		Put(g.picture("setLogo bytes"), "/instance/logo").
		OK()
	g.removedBy(g.Owner, "DELETE", nil, "/instance/logo")

	space := change(g.Owner, "POST", words("createSpace", "name"), "/spaces")
	change(g.Owner, "PATCH", words("updateSpace", "name"), "/spaces/%s", space)
	g.removedBy(g.Owner, "PATCH", h.Object{"name": "Other"}, "/spaces/%s", space)

	forum := change(g.Owner, "POST", with(words("createChannel", "name", "topic"), "kind", "forum"),
		"/spaces/%s/channels", space)
	change(g.Owner, "PATCH", words("updateChannel", "name", "topic", "prompt"), "/channels/%s", forum)
	g.removedBy(g.Owner, "PATCH", h.Object{"name": "Other", "topic": "", "prompt": ""}, "/channels/%s", forum)

	tag := change(g.Owner, "POST", words("createTag", "name"), "/channels/%s/tags", forum)
	change(g.Owner, "PATCH", words("updateTag", "name"), "/channels/%s/tags/%s", forum, tag)
	g.removedBy(g.Owner, "DELETE", nil, "/channels/%s/tags/%s", forum, tag)
}

func (g *garden) plantMessages() {
	m := once(g.Alex).Say(g.Main, "@owner "+wordOf("createMessage content_md"))
	once(g.Owner).Put(nil, "/messages/%s/pin", m.ID).OK()
	once(g.Owner).Put(nil, "/messages/%s/reactions/👍", m.ID).OK()
	reply := h.Text(wordOf("createMessage content_md, pushed"))
	reply.ReplyToMessageID = m.ID
	once(g.Owner).Send(g.Main, reply).OK()
	g.Owner.Get("/search?q=%s", wordOf("search")).OK()

	edited := g.say("createMessage content_md, edited away", g.Main)
	g.settle()
	change(g.Alex, "PATCH", words("editMessage", "content_md"), "/messages/%s", edited.ID)

	g.say("createMessage content_md, to a person", g.Alex.OpenDM(g.Owner).MainThreadID)
}

func (g *garden) plantThreads() {
	open := func(c *h.Client, channel api.Channel, request api.ThreadCreate) ids.ID {
		return h.Decode[api.ThreadCreated](once(c).Post(request, "/channels/%s/threads", channel.ID)).Thread.ID
	}
	parent := g.say("createMessage content_md, as a parent", g.Main)
	under := open(g.Owner, g.Allgemein, api.ThreadCreate{ParentMessageID: parent.ID})
	g.say("createMessage content_md, moved", under)
	once(g.Owner).Post(api.ThreadMove{ChannelID: g.Eskalation.ID}, "/threads/%s/move", under).OK()

	forum := g.AddChannel(api.ChannelCreate{Name: "Forum", Kind: api.ChannelKindForum})
	post := open(
		g.Alex,
		forum,
		api.ThreadCreate{FirstMessage: new(h.Text(wordOf("createThread first_message.content_md")))},
	)
	once(g.Owner).Post(nil, "/threads/%s/close", post).OK()

	titled := open(g.Lotse, forum, api.ThreadCreate{
		Title: wordOf("createThread title"), FirstMessage: new(h.Text("See this")),
	})
	change(g.Owner, "PATCH", words("updateThread", "title"), "/threads/%s", titled)
	g.removedBy(g.Owner, "PATCH", h.Object{"title": "Other"}, "/threads/%s", titled)
}

func (g *garden) upload(name string, content []byte) ids.ID {
	return once(g.Alex).Upload(g.Allgemein, name, content).ID
}

// announce opens an upload and sends its bytes.
func (g *garden) announce(name, mimeType, bytesWay string) ids.ID {
	content := []byte(wordOf(bytesWay))
	request := h.Announcement(name, content)
	request.DeclaredMimeType = mimeType
	session := h.Decode[api.UploadSession](once(g.Alex).Post(request, "/channels/%s/uploads", g.Allgemein.ID))
	g.Alex.PutParts(session, content)
	return session.FileID
}

func (g *garden) plantFiles() {
	inParts := g.announce(
		wordOf("createUpload name"),
		"text/"+wordOf("createUpload declared_mime_type"),
		"uploadPart bytes",
	)
	once(g.Alex).Complete(inParts).OK()
	once(g.Alex).Say(g.Main, "", inParts,
		g.upload(wordOf("uploadFile name")+".txt", []byte(wordOf("uploadFile bytes, of a text"))),
		g.upload("plan.docx", extracttest.DOCX(wordOf("uploadFile bytes, of a zipped document"))),
		g.upload("photo.png", g.picture("uploadFile bytes, of a picture")),
		g.upload(wordOf("uploadFile name, quarantined"), clamd.EICAR()))

	g.transcriber.Answer(transcriptiontest.Text(wordOf("transcript")))
	recording := g.upload("recording", transcriptiontest.WAV())
	g.RunJobs()
	once(g.Alex).Send(g.Main, h.Voice("", recording)).OK()
}

func (g *garden) plantUnsent() {
	g.removedBy(g.Alex, "DELETE", nil, "/uploads/%s",
		g.announce(wordOf("createUpload name, never completed"), "", "uploadPart bytes, never completed"))
	file := g.upload(wordOf("uploadFile name, never sent"), []byte("Not yet"))
	g.removedBy(g.Alex, "DELETE", nil, "/files/%s", file)

	once(g.Alex).Put(words("putDraft", "content_md"), "/threads/%s/draft", g.Eskalation.MainThreadID).OK()
	g.removedBy(g.Alex, "DELETE", nil, "/threads/%s/draft", g.Eskalation.MainThreadID)
	draft := api.DraftPut{ContentMd: wordOf("putDraft content_md, with a file"), FileIDs: []ids.ID{file}}
	once(g.Alex).Put(draft, "/threads/%s/draft", g.Main).OK()
	g.removedBy(g.Alex, "PUT", api.DraftPut{ContentMd: "Other"}, "/threads/%s/draft", g.Main)

	own := change(g.Alex, "POST", words("createSavedText", "name", "content_md"), "/saved-texts")
	g.removedBy(g.Alex, "DELETE", nil, "/saved-texts/%s", own)
	ofChannel := change(g.Owner, "POST", h.Object{"name": "Hello", "content_md": "Hello", "channel_id": g.Allgemein.ID},
		"/saved-texts")
	change(g.Owner, "PATCH", words("updateSavedText", "name", "content_md"), "/saved-texts/%s", ofChannel)
	g.removedBy(g.Owner, "DELETE", nil, "/saved-texts/%s", ofChannel)
}
