package exportzip

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/markdown"
)

const excerptChars = 200

// pictures are the types that every browser shows, and that hold no script.
var pictures = []string{"image/png", "image/jpeg", "image/gif", "image/webp", "image/avif"}

func (s *site) message(out *markup, m *Message) {
	out.f(`<article id="%s">`, s.anchorOf(&m.Message))
	switch {
	case !m.DeletedAt.IsZero():
		out.f(`<p class="note">%s This message was deleted.</p>`, m.CreatedAt)
	case m.Kind == api.MessageKindSystem:
		out.f(`<p class="note">%s <bdi>%s</bdi></p>`, m.CreatedAt, m.SystemLine())
	default:
		byline(out, &m.Message)
		s.content(out, m)
	}
	if m.Thread != nil {
		if link := s.linkToThread(m.Thread); link != "" {
			out.f(`<p class="thread"><a href="%s">Thread: <bdi>%s</bdi></a></p>`, link, titleOf(m.Thread))
		}
	}
	out.f("</article>\n")
}

func byline(out *markup, m *api.Message) {
	out.f(`<header><bdi class="name">%s</bdi> <span>@%s</span>`, nameOf(m.Author), m.Author.Handle)
	if m.Author.Kind != api.PrincipalKindUser {
		out.f(` <span class="badge">%s</span>`, m.Author.Kind)
	}
	if m.Automation != nil {
		out.f(` <span class="badge">%s <bdi>%s</bdi></span>`, m.Automation.Kind, m.Automation.Name)
	}
	out.f(" %s", m.CreatedAt)
	if !m.EditedAt.IsZero() {
		out.f(" <span>edited %s</span>", m.EditedAt)
	}
	if m.Pinned {
		out.f(` <span class="badge">Pinned</span>`)
	}
	out.f("</header>")
}

func (s *site) content(out *markup, m *Message) {
	if m.Quoted != nil {
		s.excerpt(out, m.Quoted, s.linkTo(m.Quoted))
	} else if m.ReplyToMessageID != (api.ID{}) {
		out.f(`<p class="note">In answer to a message that is not in this export.</p>`)
	}
	if m.Kind == api.MessageKindRun && m.ContentMd == "" {
		out.f(`<p class="note">%s</p>`, RunLine)
	}
	s.text(out, m.ContentMd, m.MentionIDs)
	for _, card := range m.Components {
		out.f(`<div class="card">`)
		if card.Detail != "" {
			out.f("<pre>%s</pre>", verbatim(card.Detail))
		}
		for _, line := range CardLines(card, s.w.people) {
			out.f(`<p dir="auto">%s</p>`, line)
		}
		out.f("</div>")
	}
	for i, stored := range m.Files {
		attachment(out, m.Attachments[i].File, stored)
	}
	s.reactions(out, m)
	if len(m.Revisions) > 0 {
		out.f("<details><summary>%s</summary>", counted(int64(len(m.Revisions)), "earlier version", "earlier versions"))
		for _, revision := range m.Revisions {
			out.f(`<p class="note">%s</p>`, revision.CreatedAt)
			s.text(out, revision.ContentMd, nil)
		}
		out.f("</details>")
	}
}

func (s *site) text(out *markup, content string, mentioned []api.ID) {
	if content == "" {
		return
	}
	var handles []string
	for _, id := range mentioned {
		handles = append(handles, s.w.people[id].Handle)
	}
	out.f(`<div class="text" dir="auto">`)
	markdown.WriteHTML(&out.Buffer, content, handles)
	out.f("</div>")
}

// excerpt shows the beginning of a message, as a link unless that is "".
func (s *site) excerpt(out *markup, m *api.Message, link string) {
	text := []rune(strings.Join(strings.Fields(markdown.PlainText(m.ContentMd)), " "))
	if len(text) > excerptChars {
		text = append(text[:excerptChars], '…')
	}
	name, shown := nameOf(m.Author), cmp.Or(string(text), "A message without text")
	if !m.DeletedAt.IsZero() {
		name, shown = "", "This message was deleted."
	}
	out.f(`<p class="excerpt"><bdi class="name">%s</bdi> `, name)
	if link == "" {
		out.f("<bdi>%s</bdi></p>", shown)
	} else {
		out.f(`<a href="%s"><bdi>%s</bdi></a></p>`, link, shown)
	}
}

func (s *site) reactions(out *markup, m *Message) {
	if len(m.Reactions) == 0 {
		return
	}
	out.f(`<ul class="reactions">`)
	for _, reaction := range m.Reactions {
		var people []api.ID
		for _, given := range m.Reacted {
			if given.Emoji == reaction.Emoji {
				people = append(people, given.PrincipalID)
			}
		}
		out.f("<li>%s %s <bdi>%s</bdi></li>", reaction.Emoji, reaction.Count, s.namesOf(people))
	}
	out.f("</ul>")
}

func attachment(out *markup, file api.File, stored File) {
	out.f(`<div class="file">`)
	address := "../" + addressOf(stored)
	switch {
	case stored.Withheld != "":
	case slices.Contains(pictures, file.MimeType):
		size := ""
		if file.Width > 0 {
			size = fmt.Sprintf(` width="%d" height="%d"`, file.Width, file.Height)
		}
		out.f(`<a href="%s"><img loading="lazy" src="%s" alt="%s"`+size+`></a>`, address, address, stored.Name)
	case strings.HasPrefix(file.MimeType, "audio/") || file.DurationMs > 0:
		out.f(`<audio controls preload="none" src="%s"></audio>`, address)
	case strings.HasPrefix(file.MimeType, "video/"):
		out.f(`<video controls preload="none" src="%s"></video>`, address)
	}
	out.f("<p>")
	fileLink(out, "../", stored)
	out.f(" <small>%s</small></p>", humanize.Bytes(uint64(max(file.SizeBytes, 0))))
	if file.Transcript.Text != "" {
		out.f(`<p class="transcript" dir="auto">%s</p>`, verbatim(file.Transcript.Text))
	}
	out.f("</div>")
}

func fileLink(out *markup, top string, stored File) {
	if stored.Withheld != "" {
		out.f("<bdi>%s</bdi> <small>Not in this export: %s.</small>", stored.Name, stored.Withheld.Reason())
		return
	}
	out.f(`<a href="%s"><bdi>%s</bdi></a>`, top+addressOf(stored), stored.Name)
	if ending := path.Ext(stored.Path); ending != path.Ext(stored.Name) {
		out.f(" <small>saved as %s</small>", ending)
	}
}

func addressOf(stored File) string { return (&url.URL{Path: stored.Path}).EscapedPath() }
