package extract

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/adapters/extract/extracttest"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

func checkSamples(t *testing.T, samples map[domain.Format][]sample) {
	for format, all := range samples {
		for _, s := range all {
			t.Run(string(format)+"/"+s.name, func(t *testing.T) {
				assert.Equal(t, domain.Text{Content: s.text, Failure: s.failure}, read(t, format, []byte(s.file)))
			})
		}
	}
}

func wordOf(body string) string {
	const start = `<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">`
	return string(extracttest.Office("d.xml", start+body+"</document>"))
}

func slideOf(body string) string {
	return string(extracttest.Office("p.xml", `<presentation xmlns:r="r"><sldId r:id="r1"/></presentation>`,
		"_rels/p.xml.rels", extracttest.Links("slide", "1.xml"), "1.xml", "<sld>"+body+"</sld>"))
}

// cellOf returns a workbook with one string, and with a comment unless that is empty.
func cellOf(content, comment string) string {
	return string(extracttest.Office("w.xml", `<workbook xmlns:r="r"><sheet name="A_x0026_B" r:id="r1"/></workbook>`,
		"_rels/w.xml.rels", extracttest.Links("worksheet", "1.xml"),
		"1.xml", `<row><c t="inlineStr"><is>`+content+"</is></c></row>",
		"_rels/1.xml.rels", extracttest.Links("comments", "c.xml"), "c.xml", "<text>"+comment+"</text>"))
}

func TestRaisedAndLoweredTextStaysApart(t *testing.T) {
	const want = "10^(-6) C12 101_(2)"
	runs := func(up, down string) string {
		return "<r><t>10</t></r><r>" + up + "<t>-</t></r><r>" + up + "<t>6</t></r><r><t> C</t></r><r>" + down +
			"<t>1</t></r><r>" + down + "<t>2</t></r><r><t> 101</t></r><r>" + down + "<t>2</t></r>"
	}
	aligned := runs(`<rPr><vertAlign val="superscript"/></rPr>`, `<rPr><vertAlign val="subscript"/></rPr>`)
	checkSamples(t, map[domain.Format][]sample{
		domain.FormatHTML: {
			{name: "tags", file: "10<sup>-<b>6</b></sup> C<sub>12</sub> 101<sub>2</sub><sup> </sup></sub>", text: want},
			{name: "at the end of a line", file: "<p>2<sup>n</sup><p><sup>1</sup>Net", text: "2^(n)\n^(1)Net"},
		},
		domain.FormatDOCX: {
			{name: "runs", file: wordOf(aligned), text: want},
			{
				name: "from LibreOffice",
				file: wordOf(runs(`<rPr><position val="8"/></rPr>`, `<rPr><position val="-2"/></rPr>`)),
				text: want,
			},
		},
		domain.FormatXLSX: {{name: "runs", file: cellOf(aligned, ""), text: "# A&B\n" + want}},
		domain.FormatPPTX: {
			{
				name: "runs",
				file: slideOf(
					runs(`<rPr baseline="30000"/>`, `<rPr baseline="-25%"/>`) + `<r><rPr baseline="0"/><t>.</t></r>`,
				),
				text: "# Slide 1\n" + want + ".",
			},
		},
		domain.FormatOpenDocument: {{
			name: "styles",
			file: string(extracttest.Zip(
				"styles.xml", `<style name="Up"><text-properties text-position="super 58%"/></style>`,
				"content.xml", `<style name="T1"><text-properties text-position="-33% 58%"/></style>
				<style name="T2"><text-properties text-position="0% 100%"/></style>
				<p>10<span style-name="Up"><span style-name="T2">-</span>6</span> C<span style-name="T1">12</span>
				101<span style-name="T1">2</span></p>`)),
			text: want,
		}},
	})
}

func TestEquationsKeepTheirStructure(t *testing.T) {
	const half = "<oMath><f><num><r><t>1</t></r></num><den><r><t>2</t></r></den></f></oMath>"
	checkSamples(t, map[domain.Format][]sample{
		domain.FormatPPTX: {{name: "a half", file: slideOf(half), text: "# Slide 1\n(1)/(2)"}},
		domain.FormatDOCX: {
			{name: "a half", file: wordOf(half), text: "(1)/(2)"},
			{
				name: "a sum of roots",
				file: wordOf(`<nary><naryPr><chr val="∑"/></naryPr><sub><t>i</t></sub><sup/><e><rad><deg><t>3</t></deg>
					<e><sSup><e><d><e><t>a+b</t></e></d></e><sup><t>2</t></sup></sSup></e></rad></e></nary>`),
				text: "∑_(i)(√([3](a+b)^(2)))",
			},
			{
				name: "a matrix",
				file: wordOf(
					`<d><dPr><begChr val="|"/><endChr val="|"/></dPr><e><m><mr><e><t>1</t></e><e><t>2</t></e></mr>
					<mr><e><t>3</t></e><e><t>4</t></e></mr></m></e></d>`,
				),
				text: "|[(1)(2)][(3)(4)]|",
			},
		},
		domain.FormatHTML: {
			{
				name: "MathML",
				file: `<math><semantics><mrow><mfrac><mn>1</mn><mrow><mn>2</mn><mspace/><mi>a</mi></mrow></mfrac><mo>+</mo>` +
					`<msqrt><msubsup><mi>x</mi><mn>1</mn><mn>2</mn></msubsup></msqrt></mrow>` +
					`<annotation>\frac</annotation></semantics></math> m`,
				text: "(1)/(2a)+√(x_(1)^(2)) m",
			},
		},
	})
}

func TestCellsStayUnderTheirHeadings(t *testing.T) {
	checkSamples(t, map[domain.Format][]sample{
		domain.FormatHTML: {
			{
				name: "cells of several rows",
				file: `<table><tr><td rowspan=2 colspan=2>a<td>b<td rowspan=0>c<tr><td>d<td>e<tr><td>f<td>g<td>h<td>i
					<tbody><tr><td>j<td>k<td>l<td>m</table>`,
				text: lines("a\t\tb\tc", "\t\td\t\te", "f\tg\th\t\ti", "j\tk\tl\tm"),
			},
			{
				name: "a table in a cell",
				file: `<table><tr><td rowspan=2>a<td><table><tr><td>x<tr><td>y</table><td>c<tr><td>d</table>end`,
				text: lines("a", "\tx", "\ty", "\t\tc", "\td", "end"),
			},
		},
		domain.FormatDOCX: {
			{
				name: "a row that starts late",
				file: wordOf(
					`<tbl><tr><trPr><gridBefore val="2"/></trPr><tc><t>c</t></tc></tr><tr><trPr><gridBefore val="0"/>
					<trPrChange><gridBefore val="1"/></trPrChange></trPr><tc><t>a</t></tc></tr></tbl>`,
				),
				text: "\t\tc\na",
			},
			{
				name: "a table in a cell",
				file: wordOf(`<tbl><tr><tc><t>a</t></tc><tc><tbl><tr><tc><t>x</t></tc></tr></tbl><p/></tc>
					<tc><t>c</t></tc></tr></tbl><p><t>end</t></p>`),
				text: lines("a", "\tx", "\t\tc", "end"),
			},
		},
	})
}

func TestEscapedCharacters(t *testing.T) {
	const escapes = "<t>_xD83D__xDE00_ _x005F_x0041_</t>"
	checkSamples(t, map[domain.Format][]sample{
		domain.FormatXLSX: {{
			name: "a cell and a comment",
			file: cellOf(escapes, escapes),
			text: lines("# A&B", "😀 _x0041_", "", "# A&B, comments", "😀 _x0041_"),
		}},
		domain.FormatPPTX: {{name: "a line break", file: slideOf("<t>a_x000B_b</t>"), text: "# Slide 1\na\nb"}},
		domain.FormatDOCX: {{name: "Word has none", file: wordOf("<t>a_x0020_b</t>"), text: "a_x0020_b"}},
	})
}

func TestShiftedEncodingsAreNotGarbled(t *testing.T) {
	const tokyo, unknown = "\x1b$BEl5~\x1b(B", api.TextFailureUnknownEncoding
	checkSamples(t, map[domain.Format][]sample{
		domain.FormatPlain: {
			{name: "ISO-2022-JP", file: "name," + tokyo + "\n", failure: unknown},
			{name: "only katakana", file: "\x1b(I12\x1b(B", failure: unknown},
			{name: "ISO-2022-KR", file: "\x1b$)C\x0e0!\x0f", failure: unknown},
			{name: "tput", file: "\x1b[1mbold\x1b(B\x1b[m", text: "bold"},
		},
		domain.FormatHTML: {
			{name: "undeclared", file: "<p>" + tokyo, failure: unknown},
			{name: "declared", file: "<meta charset=iso-2022-jp><p>" + tokyo, text: "東京"},
			{name: "without a decoder", file: "<meta charset=iso-2022-kr><p>a", failure: unknown},
		},
		domain.FormatMail: {
			{name: "undeclared", file: "To: Sam\n\n" + tokyo, failure: unknown},
			{name: "without a decoder", file: "Content-Type: text/plain; charset=iso-2022-kr\n\na", failure: unknown},
			{
				name: "declared for the body only",
				file: "Subject: " + tokyo + "\nContent-Type: text/plain; charset=iso-2022-jp\n\n" + tokyo,
				text: "Subject: \uFFFD\n\n東京",
			},
		},
	})
}

func TestASmallFlawKeepsTheText(t *testing.T) {
	const mixed = "Content-Type: multipart/mixed; boundary=m\n\n--m\n"
	const envelope = "From alex@example.com Mon Jan  1 00:00:00 2024\n"
	checkSamples(t, map[domain.Format][]sample{
		domain.FormatPlain: {
			{name: "cut in a character", file: "one\nGr\xf0\x9f\x98", text: "one\nGr\uFFFD"},
			{name: "a bad last byte", file: "Gr\xfc", failure: api.TextFailureUnknownEncoding},
		},
		domain.FormatHTML: {{name: "cut in a character", file: "<p>Gr\xc3", text: "Gr\uFFFD"}},
		domain.FormatMail: {
			{name: "cut in a character", file: "To: Sam\n\nGr\xc3", text: "To: Sam\n\nGr\uFFFD"},
			{
				name: "headers that do not decode",
				file: "To: =?unknown?q?Sam?=\nSubject: K\xf6ln\nContent-Type: text/plain; charset=latin1\n\nK\xf6ln",
				text: "To: =?unknown?q?Sam?=\nSubject: K\uFFFDln\n\nKöln",
			},
			{name: "a mailbox's first line", file: envelope + "To: Sam\n\nHi", text: "To: Sam\n\nHi"},
			{
				name: "a mailbox's first line in an attached message",
				file: "Content-Type: message/rfc822\n\n" + envelope + "To: Sam\n\nHi",
				text: "# Attached message\nTo: Sam\n\nHi",
			},
			{name: "no closing boundary", file: mixed + "\nHi\n", text: "Hi\n\n"},
			{
				name: "no inner closing boundary",
				file: mixed + "Content-Type: multipart/alternative; boundary=a\n\n--a\n\nHi\n--m\n\nBye\n--m--\n",
				text: "Hi\n\nBye",
			},
			{name: "cut in base64", file: mixed + "Content-Transfer-Encoding: base64\n\nSGkhSG", text: "Hi!"},
			{
				name:    "no boundary at all",
				file:    "To: Sam\nContent-Type: multipart/mixed; boundary=m\n\nHi",
				failure: api.TextFailureDamaged,
			},
		},
	})
}
