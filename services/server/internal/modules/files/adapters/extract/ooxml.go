package extract

import (
	"cmp"
	"encoding/xml"
	"path"
	"strconv"
	"strings"
)

// link leads from one part of a DOCX, XLSX or PPTX file to another.
type link struct {
	id string
	// kind is the last word of the relationship's type, which the strict and the usual form of the formats share.
	kind string
	part string
}

// links are the relationships of one part.
type links []link

// links reads the relationships of a part, or with "" those of the whole file.
func (a *archive) links(part string) (links, error) {
	folder, name := path.Split(part)
	list := folder + "_rels/" + name + ".rels"
	if !a.has(list) {
		return nil, nil
	}
	var content struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	if err := a.unmarshal(list, &content); err != nil {
		return nil, err
	}
	var all links
	for _, r := range content.Relationship {
		if !path.IsAbs(r.Target) {
			r.Target = path.Join(folder, r.Target)
		}
		// This leaves out web addresses, and parts that a program has dropped without their link.
		if a.has(r.Target) {
			all = append(all, link{id: r.ID, kind: path.Base(r.Type), part: r.Target})
		}
	}
	return all, nil
}

// first returns the part of a kind, or "".
func (all links) first(kind string) string {
	for _, l := range all {
		if l.kind == kind {
			return l.part
		}
	}
	return ""
}

// target returns the part that an element names in its attribute r:id, or "".
func (all links) target(element xml.StartElement) string {
	for _, a := range element.Attr {
		if a.Name.Local != "id" || a.Name.Space == "" {
			continue
		}
		for _, l := range all {
			if l.id == a.Value {
				return l.part
			}
		}
	}
	return ""
}

// mainPart returns the document, workbook or presentation with its relationships.
func (a *archive) mainPart() (string, links, error) {
	root, err := a.links("")
	if err != nil {
		return "", nil, err
	}
	part := root.first("officeDocument")
	related, err := a.links(part)
	return part, related, err
}

// appendix is a kind of related part whose text gets a section of its own.
type appendix struct{ kind, title string }

// readAppendices prints the related parts of the given kinds.
func readAppendices(a *archive, w *writer, related links, appendices ...appendix) error {
	for _, wanted := range appendices {
		w.section(wanted.title)
		for _, l := range related {
			if l.kind != wanted.kind || w.err != nil {
				continue
			}
			if err := readProse(a, w, l.part); err != nil {
				return err
			}
		}
	}
	return nil
}

// readProse prints a part that consists of paragraphs and tables. Word, PowerPoint and the comments of Excel have
// different namespaces for these, but the same local names.
func readProse(a *archive, w *writer, part string) error {
	p := prose{w: w, equations: officeEquations{w: w}}
	return a.walk(part, w, func(decoder *xml.Decoder, token xml.Token) error {
		switch token := token.(type) {
		case xml.StartElement:
			if p.hides(token) {
				return decoder.Skip()
			}
			switch token.Name.Local {
			case "rPr":
				var format runFormat
				err := decoder.DecodeElement(&format, &token)
				p.position = format.position()
				return err
			case "naryPr", "dPr":
				return p.equations.readProperties(decoder, token)
			}
			p.start(token)
		case xml.EndElement:
			p.end(token)
		case xml.CharData:
			p.text(string(token))
		}
		return nil
	})
}

// runFormat is the element rPr of a run. PowerPoint has the attribute, and Word and Excel have the elements.
type runFormat struct {
	Baseline  string   `xml:"baseline,attr"`
	Alignment property `xml:"vertAlign"`
	Height    property `xml:"position"`
}

func (f runFormat) position() string { return cmp.Or(f.Baseline, f.Alignment.Value, f.Height.Value) }

// prose is the state of readProse.
type prose struct {
	w         *writer
	equations officeEquations
	// inText is true in an element that holds text, and escapes if that may be written as in [unescape].
	inText, escapes bool
	// position is that of the present run.
	position string
	// alternatives holds, for each open AlternateContent, how many pieces of text came before it.
	alternatives []int
	// labelled is true between the label of a note or comment and its first paragraph, which share a line.
	labelled bool
}

// hides reports whether nothing inside the element belongs to the text.
func (p *prose) hides(element xml.StartElement) bool {
	switch element.Name.Local {
	case "del", "moveFrom": // tracked deletions
		return true
	case "pPr", "tabLst", "tcPrChange", "trPrChange": // formatting, in which "tab" is a tab stop
		return true
	case "rt", "rPh": // pronunciation, which would split the word
		return true
	case "footnote", "endnote":
		kind := attribute(element, "type")
		return kind != "" && kind != "normal"
	case "fld":
		return attribute(element, "type") == "slidenum"
	case "Fallback":
		// A text box stands twice, for new and for old programs. Some symbols are text only for the old ones.
		return len(p.alternatives) > 0 && p.w.pieces > p.alternatives[len(p.alternatives)-1]
	}
	return false
}

func (p *prose) text(s string) {
	if !p.inText {
		return
	}
	if p.escapes {
		s = unescape(s)
	}
	p.w.shift("t", p.position)
	p.w.text(s)
	p.w.leave("t")
}

func (p *prose) start(element xml.StartElement) {
	name := element.Name.Local
	p.inText = name == "t" || name == "text"
	p.escapes = !strings.Contains(element.Name.Space, "wordprocessingml")
	p.equations.start(name)
	switch name {
	case "r", "fld", "text":
		p.position = ""
	case "tbl":
		p.w.table()
	case "gridBefore":
		columns, _ := strconv.Atoi(attribute(element, "val"))
		p.w.skip(columns)
	case "p":
		if !p.labelled {
			p.w.line()
		}
		p.labelled = false
	case "br", "cr":
		p.w.line()
	case "tab", "ptab":
		p.w.text("\t")
	case "noBreakHyphen":
		p.w.text("-")
	case "tr":
		p.w.row()
	case "tc":
		p.w.cell()
	case "gridSpan":
		p.w.span(count(element, "val"))
	case "footnoteReference", "endnoteReference":
		p.w.text("[" + attribute(element, "id") + "]")
	case "footnote", "endnote":
		p.label("[" + attribute(element, "id") + "]")
	case "comment":
		if about := cmp.Or(attribute(element, "ref"), attribute(element, "author")); about != "" {
			p.label(about + ":")
		}
	case "AlternateContent":
		p.alternatives = append(p.alternatives, p.w.pieces)
	}
}

func (p *prose) label(text string) {
	p.w.text(text)
	p.w.space()
	p.labelled = true
}

func (p *prose) end(element xml.EndElement) {
	p.inText = false
	p.equations.end(element.Name.Local)
	switch element.Name.Local {
	case "tbl":
		p.w.endTable()
	case "p", "comment", "cm":
		p.w.line()
	case "tr":
		p.w.row()
	case "AlternateContent":
		p.alternatives = p.alternatives[:len(p.alternatives)-1]
	}
}
