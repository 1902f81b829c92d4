package exportzip

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/tidwall/gjson"
)

// addRecord shows a record of a module's list.
func (s *site) addRecord(name string, record any) error {
	encoded, err := json.Marshal(record, encoding)
	if err != nil {
		return err
	}
	if s.lists[name] == nil {
		s.lists[name] = &series{name: "list-" + name, title: words(name)}
	}
	pages := s.lists[name]
	if _, err := s.w.makeRoom(pages, page{}); err != nil {
		return err
	}
	pages.count(time.Time{})
	pages.body.f(`<article class="record">`)
	s.value(&pages.body, gjson.ParseBytes(encoded))
	pages.body.f("</article>\n")
	return nil
}

// value shows any JSON value.
func (s *site) value(out *markup, value gjson.Result) {
	switch {
	case value.IsObject():
		s.object(out, value)
	case value.IsArray():
		out.f("<ul>")
		for _, item := range value.ForEach {
			out.f("<li>")
			s.value(out, item)
			out.f("</li>")
		}
		out.f("</ul>")
	case value.Type == gjson.True:
		out.f("Yes")
	case value.Type == gjson.False:
		out.f("No")
	default:
		if at, err := time.Parse(time.RFC3339, value.Str); err == nil {
			out.f("%s", at)
		} else if name := s.nameOfID(value.Str); name != "" {
			out.f("<bdi>%s</bdi>", name)
		} else {
			out.f(`<p dir="auto">%s</p>`, verbatim(value.String()))
		}
	}
}

// member is a part of a JSON object, with its name in words.
type member struct {
	label string
	value gjson.Result
}

// object shows first what means something to a reader, and folds away the ids and counters that only programs need.
func (s *site) object(out *markup, object gjson.Result) {
	var plain, technical []member
	for key, value := range object.ForEach {
		name := key.Str
		switch {
		case value.Type == gjson.Null || value.String() == "" || value.Raw == "[]" || value.Raw == "{}":
		case name == "id" || name == "version" || strings.HasSuffix(name, "_seq"),
			uuid.Validate(value.Str) == nil && s.nameOfID(value.Str) == "":
			technical = append(technical, member{words(name), value})
		default:
			plain = append(plain, member{words(withoutID(name)), value})
		}
	}
	s.members(out, plain)
	if len(technical) > 0 {
		out.f("<details><summary>Technical details</summary>")
		s.members(out, technical)
		out.f("</details>")
	}
}

func (s *site) members(out *markup, members []member) {
	out.f("<dl>")
	for _, m := range members {
		out.f("<dt>%s</dt><dd>", m.label)
		s.value(out, m.value)
		out.f("</dd>")
	}
	out.f("</dl>")
}

// withoutID turns "agent_id" into "agent" and "member_ids" into "members", since the page shows names in their place.
func withoutID(name string) string {
	if one, ok := strings.CutSuffix(name, "_ids"); ok {
		return one + "s"
	}
	return strings.TrimSuffix(name, "_id")
}

// nameOfID returns the name of the person or the channel with that id, if the export has met them so far.
func (s *site) nameOfID(text string) string {
	id, err := uuid.Parse(text)
	if err != nil {
		return ""
	}
	for _, c := range s.conversations {
		if c.ID == id {
			return c.title
		}
	}
	return s.w.people[id].DisplayName
}

// words turns "saved_texts" into "Saved texts".
func words(name string) string {
	if name == "" || name[0] < 'a' || name[0] > 'z' {
		return name
	}
	return strings.ToUpper(name[:1]) + strings.ReplaceAll(strings.TrimSuffix(name[1:], "_md"), "_", " ")
}
