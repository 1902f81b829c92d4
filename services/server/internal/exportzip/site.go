package exportzip

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/markdown"
)

// site is the HTML of an export. It places threads and messages on pages.
type site struct {
	w             *Writer
	conversations []*conversation
	lists         map[string]*series
	looseFiles    []File
	// headed says that the current thread has its heading, and newestThreadID is the last on the pages of threads.
	headed         bool
	newestThreadID api.ID
	// whole is kept from page to page for its memory.
	whole markup
}

// conversation has the pages of one channel. In a person's export, all messages are in main.
type conversation struct {
	Channel
	title                        string
	main, replies, threads, pins *series
}

func newSite(w *Writer) *site { return &site{w: w, lists: map[string]*series{}} }

func (s *site) ofPerson() bool { return s.w.manifest.PersonID != ids.None }

func (s *site) current() *conversation { return s.conversations[len(s.conversations)-1] }

func (s *site) addChannel(channel Channel) error {
	if err := s.endChannel(); err != nil {
		return err
	}
	title := "#" + channel.Name
	if channel.Kind == api.ChannelKindDm {
		title = "Conversation of " + s.namesOf(channel.MemberIDs)
	} else if channel.SpaceName != "" {
		title = channel.SpaceName + " / " + title
	}
	c := &conversation{
		Channel: channel, title: title,
		main:    &series{name: "messages", title: title},
		replies: &series{name: "replies", title: title},
		threads: &series{name: "threads", title: "Threads in " + title},
		pins:    &series{name: "pins", title: "Pinned in " + title},
	}
	if s.ofPerson() {
		c.main.name = fmt.Sprint("conversation-", len(s.conversations)+1)
	}
	s.conversations = append(s.conversations, c)
	return nil
}

func (s *site) endChannel() error {
	if len(s.conversations) == 0 {
		return nil
	}
	c := s.current()
	return s.w.end(c.main, c.replies, c.threads, c.pins)
}

// addThread begins the writer's thread. In a person's export its heading waits for a message.
func (s *site) addThread() error {
	c, t := s.current(), &s.w.thread
	s.headed = false
	if s.ofPerson() || t.Kind == api.ThreadKindMain {
		return nil
	}
	if len(c.main.pages) > 0 || ids.Compare(t.ID, s.newestThreadID) <= 0 {
		return fmt.Errorf("thread %s is out of order", t.ID)
	}
	s.headed, s.newestThreadID = true, t.ID
	if _, err := s.w.makeRoom(c.replies, page{threadID: t.ID}); err != nil {
		return err
	}
	s.heading(&c.replies.body, false)
	if _, err := s.w.makeRoom(c.threads, page{}); err != nil {
		return err
	}
	c.threads.count(t.CreatedAt)
	c.threads.body.f(
		`<p class="entry"><a href="%s#t-%s"><bdi>%s</bdi></a>`,
		c.replies.last().name,
		t.ID,
		titleOf(&t.Thread),
	)
	s.threadFacts(&c.threads.body)
	c.threads.body.f("</p>\n")
	return nil
}

func (s *site) addMessage(m *Message) (err error) {
	c, begins := s.current(), page{threadID: m.ThreadID, seq: m.ThreadSeq}
	pages, turned := c.main, false
	switch {
	case s.ofPerson():
		turned, err = s.w.makeRoom(pages, begins)
	case s.w.thread.Kind == api.ThreadKindMain:
		s.headed, err = true, s.makeRoomInMain(begins)
	default:
		pages = c.replies
		turned, err = s.w.makeRoom(pages, begins)
	}
	if err != nil {
		return err
	}
	if turned || !s.headed {
		s.heading(&pages.body, s.headed)
		s.headed = true
	}
	pages.count(m.CreatedAt)
	s.message(&pages.body, m)
	if !m.Pinned || s.ofPerson() {
		return nil
	}
	if _, err := s.w.makeRoom(c.pins, page{}); err != nil {
		return err
	}
	c.pins.count(m.CreatedAt)
	s.excerpt(&c.pins.body, &m.Message, pages.last().name+"#"+s.anchorOf(&m.Message))
	return nil
}

// mainPage returns the page on which the stretch of the main thread with that thread_seq begins. It follows from the
// number alone, because a thread links to its parent before that has a page.
func mainPage(seq int64) string { return fmt.Sprintf("messages-%d.html", (seq-1)/pageItems+1) }

func (s *site) makeRoomInMain(next page) error {
	main := s.current().main
	first := mainPage(next.seq)
	switch {
	case len(main.pages) == 0 || mainPage(main.last().seq) != first:
		next.name = first
	case main.full():
		// The links to the rest of the stretch end here, beside the link to the next page.
		for seq := next.seq; main.last().name == first && mainPage(seq) == first; seq++ {
			main.body.f(`<span id="n%s"></span>`, seq)
		}
		next.name = fmt.Sprintf("%s-%d.html", strings.TrimSuffix(first, ".html"), next.seq)
	default:
		return nil
	}
	return s.w.turn(main, next)
}

func (s *site) anchorOf(m *api.Message) string {
	if !s.ofPerson() && m.ThreadID == s.current().MainThreadID {
		return fmt.Sprint("n", m.ThreadSeq)
	}
	return "m-" + m.ID.String()
}

// linkTo returns the address of a message that is written or in the main thread, or "".
func (s *site) linkTo(m *api.Message) string {
	c := s.current()
	name := c.replies.find(m.ThreadID, m.ThreadSeq)
	if m.ThreadID == c.MainThreadID {
		name = cmp.Or(c.main.find(m.ThreadID, m.ThreadSeq), mainPage(m.ThreadSeq))
	}
	if s.ofPerson() || name == "" || m.ChannelID != c.ID {
		return ""
	}
	return name + "#" + s.anchorOf(m)
}

// linkToThread returns the address of a thread that is written, or "".
func (s *site) linkToThread(t *api.Thread) string {
	name := s.current().replies.find(t.ID, 0)
	if name == "" || t.ChannelID != s.current().ID || ids.Compare(t.ID, s.newestThreadID) > 0 {
		return ""
	}
	return name + "#t-" + t.ID.String()
}

// heading says which thread the next messages are in.
func (s *site) heading(out *markup, continued bool) {
	t := &s.w.thread
	switch {
	case t.Kind == api.ThreadKindMain:
		out.f("<h2>Outside threads</h2>\n")
	case continued:
		out.f("<h2><bdi>%s</bdi> <small>continued</small></h2>\n", titleOf(&t.Thread))
	default:
		out.f(`<h2 id="t-%s"><bdi>%s</bdi>`, t.ID, titleOf(&t.Thread))
		s.threadFacts(out)
		out.f("</h2>\n")
		if t.Parent != nil {
			s.excerpt(out, t.Parent, s.linkTo(t.Parent))
		}
	}
}

func (s *site) threadFacts(out *markup) {
	t := &s.w.thread
	out.f(" <small>%s", t.CreatedAt)
	if t.State == api.ThreadStateClosed {
		out.f(` <span class="badge">Closed</span>`)
	}
	for _, tag := range s.current().Tags {
		if slices.Contains(t.TagIDs, tag.ID) {
			out.f(` <bdi class="badge">%s</bdi>`, tag.Name)
		}
	}
	out.f("</small>")
}

// titleOf takes the marks out of a derived title, which is a line of Markdown.
func titleOf(t *api.Thread) string {
	title := t.Title
	if t.TitleSource == api.TitleSourceDerived {
		title = strings.TrimSpace(markdown.PlainText(title))
	}
	return cmp.Or(title, "Without a title")
}

func nameOf(person api.PrincipalRef) string {
	return cmp.Or(person.DisplayName, person.Handle, "Someone")
}

func (s *site) namesOf(people []api.ID) string {
	names := make([]string, len(people))
	for i, id := range people {
		names[i] = nameOf(s.w.people[id])
	}
	return strings.Join(names, ", ")
}
