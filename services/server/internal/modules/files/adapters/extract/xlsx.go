package extract

import (
	"encoding/xml"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"
)

// workbook prints the sheets of an XLSX file. It reads them as streams, and stops when the text is full. excelize
// would first unpack every part, into memory or into temporary files, so it only formats the numbers.
type workbook struct {
	archive *archive
	w       *writer
	numbers *numberFormats
	// shared holds the shared strings that were read so far from moreShared. Programs list them in the order of
	// their first use, so the start of a large workbook needs only the start of the list.
	shared     []string
	moreShared *xml.Decoder
}

func readXLSX(a *archive, w *writer) error {
	part, related, err := a.mainPart()
	if err != nil {
		return err
	}
	b := workbook{archive: a, w: w}
	if b.numbers, err = readNumberFormats(a, related.first("styles")); err != nil {
		return err
	}
	if list := related.first("sharedStrings"); list != "" {
		if b.moreShared, err = a.open(list); err != nil {
			return err
		}
	}
	return a.walk(part, w, func(_ *xml.Decoder, token xml.Token) error {
		element, _ := token.(xml.StartElement)
		switch element.Name.Local {
		case "workbookPr":
			if from1904, _ := strconv.ParseBool(attribute(element, "date1904")); from1904 {
				return b.numbers.countFrom1904()
			}
		case "sheet":
			// The macro modules of old workbooks are sheets without a part.
			if attribute(element, "id") != "" {
				return b.readSheet(unescape(attribute(element, "name")), related.target(element))
			}
		}
		return nil
	})
}

func (b *workbook) readSheet(name, part string) error {
	b.w.section(name)
	err := b.archive.walk(part, b.w, func(decoder *xml.Decoder, token xml.Token) error {
		element, _ := token.(xml.StartElement)
		switch element.Name.Local {
		case "row":
			b.w.row()
		case "c":
			var c cell
			if err := decoder.DecodeElement(&c, &element); err != nil {
				return err
			}
			return b.print(c)
		}
		return nil
	})
	if err != nil {
		return err
	}
	related, err := b.archive.links(part)
	if err != nil {
		return err
	}
	return readAppendices(b.archive, b.w, related, appendix{"comments", name + ", comments"})
}

// cell is the element c of a sheet.
type cell struct {
	Name    string   `xml:"r,attr"`
	Type    string   `xml:"t,attr"`
	Style   int      `xml:"s,attr"`
	Value   string   `xml:"v"`
	Formula string   `xml:"f"`
	Inline  richText `xml:"is"`
}

func (b *workbook) print(c cell) error {
	if column, _, err := excelize.CellNameToCoordinates(c.Name); err == nil {
		b.w.cellAt(column - 1)
	} else {
		b.w.cell() // A cell need not have a name.
	}
	text, err := b.shown(c)
	b.w.text(text)
	return err
}

// shown returns what a person sees in the cell.
func (b *workbook) shown(c cell) (string, error) {
	switch {
	case c.Type == "inlineStr":
		return c.Inline.String(), nil
	case c.Type == "str":
		return unescape(c.Value), nil
	case c.Value == "" && c.Formula != "":
		// Libraries write formulas without computing them.
		return "=" + c.Formula, nil
	case c.Value == "":
		return "", nil
	case c.Type == "s":
		return b.sharedString(c.Value)
	case c.Type == "b":
		value, err := strconv.ParseBool(c.Value)
		return strings.ToUpper(strconv.FormatBool(value)), err
	case c.Type == "e", c.Type == "d": // an error such as #DIV/0!, or a date in ISO 8601
		return c.Value, nil
	}
	return b.numbers.format(c.Value, c.Style)
}

func (b *workbook) sharedString(number string) (string, error) {
	index, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || index < 0 || b.moreShared == nil {
		return "", errDamaged
	}
	for index >= len(b.shared) {
		token, err := b.moreShared.Token()
		if err != nil {
			return "", err
		}
		if element, _ := token.(xml.StartElement); element.Name.Local == "si" {
			var text richText
			if err := b.moreShared.DecodeElement(&text, &element); err != nil {
				return "", err
			}
			b.shared = append(b.shared, text.String())
		}
	}
	return b.shared[index], nil
}

// richText is a string, whole or in runs of different formatting.
type richText struct {
	Whole string `xml:"t"`
	Runs  []struct {
		Format runFormat `xml:"rPr"`
		Text   string    `xml:"t"`
	} `xml:"r"`
}

func (t richText) String() string {
	if len(t.Runs) == 0 {
		return unescape(t.Whole)
	}
	var text strings.Builder
	w := newWriter(&text)
	w.text(unescape(t.Whole))
	for _, run := range t.Runs {
		w.shift("r", run.Format.position())
		w.text(unescape(run.Text))
		w.leave("r")
	}
	_ = w.flush() // A strings.Builder does not fail.
	return text.String()
}

// escaped matches the form in which Excel and PowerPoint write units of UTF-16, such as _x000D_.
var escaped = regexp.MustCompile(`(_x[[:xdigit:]]{4}_)+`)

func unescape(text string) string {
	return escaped.ReplaceAllStringFunc(text, func(match string) string {
		var units []uint16
		for ; match != ""; match = match[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(match[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		// A vertical tab is PowerPoint's line break.
		return strings.ReplaceAll(string(utf16.Decode(units)), "\v", "\n")
	})
}
