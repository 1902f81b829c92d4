package exportzip

import (
	_ "embed"
	"maps"
	"slices"
	"time"

	"example.com/bothy/services/server/internal/api"
)

//go:embed style.css
var style []byte

// finish writes the last pages and index.html.
func (s *site) finish() error {
	if err := s.endChannel(); err != nil {
		return err
	}
	lists := slices.Sorted(maps.Keys(s.lists))
	for _, name := range lists {
		if err := s.w.end(s.lists[name]); err != nil {
			return err
		}
	}
	manifest, title := s.w.manifest, "Export"
	if s.ofPerson() {
		title = "The data of " + nameOf(s.w.people[manifest.PersonID])
	} else if len(s.conversations) > 0 {
		title = s.current().title
	}
	var out markup
	out.head(title, "")
	out.f(`<h1><bdi>%s</bdi></h1><main><p class="note">Exported from <bdi>%s</bdi> on %s. Times are in UTC. `+
		"Unpack the whole zip before you follow a link.</p>\n", title, manifest.Instance.Name, manifest.CreatedAt)
	if s.ofPerson() {
		s.personContents(&out)
	} else if len(s.conversations) > 0 {
		s.channelContents(&out, s.current())
	}
	if len(lists)+len(s.looseFiles) > 0 {
		out.f("<h2>Other data</h2>\n")
	}
	for _, name := range lists {
		contents(&out, s.lists[name], s.lists[name].title)
	}
	for _, file := range s.looseFiles {
		out.f(`<p class="entry">`)
		fileLink(&out, "", file)
		out.f("</p>\n")
	}
	out.f("</main></body></html>\n")
	if err := s.w.put("style.css", style); err != nil {
		return err
	}
	return s.w.put("index.html", out.Bytes())
}

func (s *site) personContents(out *markup) {
	out.f("<h2>Messages</h2>\n")
	before := out.Len()
	for _, c := range s.conversations {
		contents(out, c.main, c.title)
	}
	if out.Len() == before {
		out.f("<p>There are no messages.</p>\n")
	}
}

func (s *site) channelContents(out *markup, c *conversation) {
	if c.Topic != "" {
		out.f(`<p dir="auto">%s</p>`, verbatim(c.Topic))
	}
	if c.main.total+c.threads.total == 0 {
		out.f("<p>There are no messages.</p>\n")
	}
	contents(out, c.main, "Messages")
	if c.Kind == api.ChannelKindForum {
		contents(out, c.threads, "Posts")
	} else {
		contents(out, c.threads, "Threads")
	}
	contents(out, c.pins, "Pinned messages")
	if len(c.ReaderIDs) > 0 {
		out.f("<details><summary>Who could read it</summary><p>%s</p></details>\n", s.namesOf(c.ReaderIDs))
	}
}

// contents links to a series unless it is empty, and to each of its pages by date.
func contents(out *markup, s *series, title string) {
	if len(s.pages) == 0 {
		return
	}
	out.f(
		`<p class="entry"><a href="pages/%s"><bdi>%s</bdi></a> <small>%s</small></p>`,
		s.pages[0].name,
		title,
		s.total,
	)
	if len(s.pages) == 1 || s.pages[0].from.IsZero() {
		return
	}
	month := func(at time.Time) string { return at.UTC().Format("January 2006") }
	pages := slices.SortedStableFunc(slices.Values(s.pages), func(a, b page) int { return a.from.Compare(b.from) })
	for i, p := range pages {
		if i == 0 || month(pages[i-1].from) != month(p.from) {
			out.f("<details><summary>%s</summary><ul>\n", month(p.from))
		}
		out.f(`<li><a href="pages/%s">%s to %s</a></li>`+"\n", p.name, p.from, p.to)
		if i == len(pages)-1 || month(pages[i+1].from) != month(p.from) {
			out.f("</ul></details>\n")
		}
	}
}
