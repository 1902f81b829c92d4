package extract

import (
	"cmp"
	"encoding/xml"
)

var (
	denominator    = brackets{open: "/(", close: ")"}
	radical        = brackets{open: "√(", close: ")"}
	squareBrackets = brackets{open: "[", close: "]"}
)

// officeMath has the brackets for the parts of an equation of Word or PowerPoint, by parent and element.
var officeMath = map[[2]string]brackets{
	{"f", "num"}: parentheses, {"f", "den"}: denominator,
	{"sSub", "sub"}: subscript, {"sSup", "sup"}: superscript,
	{"sSubSup", "sub"}: subscript, {"sSubSup", "sup"}: superscript,
	{"sPre", "sub"}: subscript, {"sPre", "sup"}: superscript,
	{"nary", "sub"}: subscript, {"nary", "sup"}: superscript, {"nary", "e"}: parentheses,
	{"limLow", "lim"}: subscript, {"limUpp", "lim"}: superscript,
	{"rad", "deg"}: squareBrackets,
	{"m", "mr"}:    squareBrackets, {"mr", "e"}: parentheses, {"eqArr", "e"}: squareBrackets,
}

// officeEquations writes the equations of Word and PowerPoint on one line. It is told of every element.
type officeEquations struct {
	w    *writer
	open []officeElement
}

type officeElement struct {
	name string
	// delimiters are those that the element d puts around each of its parts.
	delimiters brackets
}

// mathProperties name the signs of an operator or of delimiters. Nil stands for the usual one.
type mathProperties struct {
	Operator *property `xml:"chr"`
	Open     *property `xml:"begChr"`
	Close    *property `xml:"endChr"`
}

// property is an element of formatting.
type property struct {
	Value string `xml:"val,attr"`
}

func (q *officeEquations) parent() *officeElement {
	if len(q.open) == 0 {
		return &officeElement{}
	}
	return &q.open[len(q.open)-1]
}

// readProperties reads the whole element naryPr or dPr.
func (q *officeEquations) readProperties(decoder *xml.Decoder, element xml.StartElement) error {
	var signs mathProperties
	err := decoder.DecodeElement(&signs, &element)
	if element.Name.Local == "naryPr" {
		q.w.text(cmp.Or(signs.Operator, &property{"∫"}).Value)
	} else {
		q.parent().delimiters = brackets{
			open:  cmp.Or(signs.Open, &property{"("}).Value,
			close: cmp.Or(signs.Close, &property{")"}).Value,
		}
	}
	return err
}

func (q *officeEquations) start(name string) {
	parent := q.parent()
	b := officeMath[[2]string{parent.name, name}]
	if name == "rad" {
		b = radical
	} else if parent.name == "d" && name == "e" {
		b = parent.delimiters
	}
	q.w.enclose(name, b)
	q.open = append(q.open, officeElement{name, parentheses})
}

func (q *officeEquations) end(name string) {
	q.w.leave(name)
	q.open = q.open[:len(q.open)-1]
}

// mathMLChildren has the brackets for the children of an element of MathML, in their order.
var mathMLChildren = map[string][]brackets{
	"mfrac": {parentheses, denominator},
	"msub":  {{}, subscript}, "msup": {{}, superscript}, "msubsup": {{}, subscript, superscript},
	"munder": {{}, subscript}, "mover": {{}, superscript}, "munderover": {{}, subscript, superscript},
	"mroot": {parentheses, {open: "^(1/(", close: "))"}},
}

// mathMLElements has the brackets that an element of MathML has wherever it stands.
var mathMLElements = map[string]brackets{
	"msqrt": radical, "mfenced": parentheses, "mtr": squareBrackets, "mtd": parentheses,
}

// mathML writes the equations of a page on one line. It is told of every element.
type mathML struct {
	w *writer
	// open is empty outside an equation.
	open []mathMLElement
}

type mathMLElement struct {
	name string
	// children has the brackets for the children that are still to come.
	children []brackets
}

func (m *mathML) start(name string) {
	var byPlace brackets
	if len(m.open) == 0 {
		if name != "math" {
			return
		}
	} else if parent := &m.open[len(m.open)-1]; len(parent.children) > 0 {
		byPlace, parent.children = parent.children[0], parent.children[1:]
	}
	m.w.enclose("", byPlace)
	m.w.enclose("", mathMLElements[name])
	m.open = append(m.open, mathMLElement{name, mathMLChildren[name]})
}

func (m *mathML) end(name string) {
	// The end of the equation also ends the elements in it that have no end tag.
	for len(m.open) > 0 && (name == "math" || name == m.open[len(m.open)-1].name) {
		m.w.leave("")
		m.w.leave("")
		if m.open = m.open[:len(m.open)-1]; name != "math" {
			return
		}
	}
}
