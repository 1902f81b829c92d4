package extract

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/adapters/extract/extracttest"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

const testLimit = 4 << 10

// read parses in this process, so that coverage and fuzzing see the parsers.
func read(t *testing.T, format domain.Format, file []byte) domain.Text {
	t.Helper()
	text := &collector{limit: testLimit}
	content := io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file)))
	err := parse(format, content, limits{unpackedBytes: 1 << 20, entries: 50}, text)
	if cause, ok := errors.AsType[failure](err); ok {
		return domain.Text{Failure: api.TextFailure(cause)}
	}
	if !text.full {
		require.NoError(t, err)
	}
	return text.result()
}

func inUTF16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func lines(all ...string) string { return strings.Join(all, "\n") }

func crlf(all ...string) string { return strings.Join(all, "\r\n") }

// sample is a file with its text or its failure.
type sample struct {
	name, file, text string
	failure          api.TextFailure
}

var samples = map[domain.Format][]sample{
	domain.FormatPlain: {
		{name: "as it is", file: "\n a,\tb \n\nKöln 😀", text: "\n a,\tb \n\nKöln 😀"},
		{name: "line ends", file: "a\r\nb\rc\n", text: "a\nb\nc\n"},
		{name: "UTF-8 with a mark", file: "\uFEFFKöln", text: "Köln"},
		{name: "UTF-16", file: inUTF16("Köln 😀\r\n"), text: "Köln 😀\n"},
		{name: "UTF-16, big-endian", file: "\xfe\xff\x00K\x00\xf6", text: "Kö"},
		{name: "colours", file: "\x1b[1;31mrot\x1b[0m Ü\a\x00\n\x1b]0;endless\nnext", text: "rot Ü\nnext"},
		{name: "Latin-1", file: "K\xf6ln", failure: api.TextFailureUnknownEncoding},
		{name: "Latin-1 after a mark", file: "\uFEFFK\xf6ln", failure: api.TextFailureUnknownEncoding},
		{name: "GBK", file: "id,\xb3\xc7\xca\xd0\n", failure: api.TextFailureUnknownEncoding},
		{name: "blank", file: " \n\t\n", failure: api.TextFailureNoText},
	},
	domain.FormatHTML: {
		{
			name: "a page",
			file: `<!doctype html><title>Plan</title><style>p { color: red }</style><script>a("<p>")</script>
				<h1>Fish &amp;
				chips</h1><!-- remark --><p>un<b>broken</b><br>line<template><p>later</template>
				<noscript><p>no script</p></noscript><pre>a  b` + "\n" + ` c</pre><ul><li>one<li>two</ul>
				<table><tr><td colspan=2><p>wide<p>cell<td>c <tr><td><td> b </td></table>end`,
			text: lines("Plan", "Fish & chips", "unbroken", "line", "no script", "a  b", " c", "one", "two",
				"wide cell\t\tc", "\tb", "end"),
		},
		{name: "XHTML", file: `<html><script src="a"/><title/><p>text</p></html>`, text: "text"},
		{name: "declared", file: "<meta charset=windows-1252><p>K\xf6ln \x80", text: "Köln €"},
		{name: "Shift JIS", file: "<meta charset=shift_jis><p>\x93\x8c\x8b\x9e", text: "東京"},
		{name: "UTF-16", file: inUTF16("<p>Köln"), text: "Köln"},
		{name: "undeclared UTF-8", file: "<p>" + strings.Repeat(" ", 2000) + "Köln", text: "Köln"},
		{name: "undeclared Latin-1", file: "<p>K\xf6ln", failure: api.TextFailureUnknownEncoding},
		{name: "wrongly declared", file: "<meta charset=utf-8><p>K\xf6ln", failure: api.TextFailureUnknownEncoding},
		{name: "only a script", file: "<script>start()</script>", failure: api.TextFailureNoText},
	},
	domain.FormatMail: {
		{
			name: "text, HTML and attachments",
			file: crlf(
				"Received: by mail.example.com",
				"From: =?iso-8859-1?q?Alex_M=FCller?= <alex@example.com>",
				"To: sam@example.com",
				"Subject: =?utf-8?b?R3LDvMOfZQ==?=",
				"Content-Type: multipart/mixed; boundary=m",
				"",
				"--m",
				"Content-Type: multipart/alternative; boundary=a",
				"",
				"--a",
				"Content-Type: text/plain; charset=iso-8859-1",
				"Content-Transfer-Encoding: quoted-printable",
				"",
				"Sch=F6ne Gr=FC=",
				"=DFe",
				"--a",
				"Content-Type: text/html",
				"",
				"<p>the same",
				"--a--",
				"--m",
				"Content-Type: text/plain; charset=unknown",
				"Content-Disposition: attachment; filename*=utf-8''K%C3%B6ln.txt",
				"",
				"attached",
				"--m",
				"Content-Type: message/rfc822",
				"",
				"Subject: Earlier",
				"",
				"forwarded",
				"--m--",
			),
			text: lines(
				"From: Alex Müller <alex@example.com>",
				"To: sam@example.com",
				"Subject: Grüße",
				"",
				"Schöne Grüße",
				"",
				"# Attached message",
				"Subject: Earlier",
				"",
				"forwarded",
				"",
				"# Attachments",
				"Köln.txt",
			),
		},
		{
			name: "HTML beside a blank text",
			file: crlf("Subject: Hi", "Content-Type: multipart/alternative; boundary=a", "", "--a", "", "", "--a",
				"Content-Type: text/html; charset=koi8-r", "", "<meta charset=koi8-r><p>\xc4\xc1", "--a--"),
			text: "Subject: Hi\n\nда",
		},
		{
			name: "only HTML",
			file: crlf("Content-Type: text/html", "Content-Transfer-Encoding: base64", "", "PHA+SGk8L3A+"),
			text: "Hi",
		},
		{name: "no header", file: "Dear Sam,\n", failure: api.TextFailureDamaged},
		{
			name:    "an unknown charset",
			file:    "Content-Type: text/plain; charset=unknown\n\nHi",
			failure: api.TextFailureUnknownEncoding,
		},
		{
			name:    "nested without end",
			file:    strings.Repeat("Content-Type: message/rfc822\n\n", 60),
			failure: api.TextFailureTooComplex,
		},
	},
	domain.FormatDOCX: {
		{
			name: "every part",
			file: string(extracttest.Office("word/document2.xml", wordBody,
				"word/_rels/document2.xml.rels", extracttest.Links("header", "/word/Header1.xml", "footer", "gone.xml",
					"footnotes", "footnotes.xml", "comments", "comments.xml", "hyperlink", "https://example.com"),
				`word\header1.xml`, inUTF16(`<?xml version="1.0" encoding="UTF-16"?><hdr><p><t>Draft</t></p></hdr>`),
				"word/footnotes.xml", `<footnotes><footnote type="separator" id="0"><p/></footnote>
					<footnote id="1"><p><tab/><t>Net.</t></p></footnote></footnotes>`,
				"word/comments.xml", `<comments><comment author="Sam"><p><t>Sure?</t></p></comment></comments>`)),
			text: lines("The price\tis 12[1]", "e-mail", "Boxed", "🙂", "Wide cell\t\tc", "\tb", "", "# Footnotes",
				"[1] Net.", "", "# Comments", "Sam: Sure?", "", "# Headers", "Draft"),
		},
		{name: "empty", file: string(extracttest.DOCX("", " ")), failure: api.TextFailureNoText},
		{name: "cut off", file: string(extracttest.DOCX("text")[:300]), failure: api.TextFailureDamaged},
		{name: "no document", file: string(extracttest.Zip("a", "b")), failure: api.TextFailureDamaged},
		{name: "broken XML", file: string(extracttest.Office("d.xml", "<p><t>a</p>")), failure: api.TextFailureDamaged},
		{
			name:    "a bomb",
			file:    string(extracttest.DOCX(strings.Repeat("a", 1<<20))),
			failure: api.TextFailureTooComplex,
		},
		{
			name:    "many entries",
			file:    string(extracttest.Office(strings.Fields(strings.Repeat("d.xml <t>a</t> ", 60))...)),
			failure: api.TextFailureTooComplex,
		},
		{
			name: "large pictures",
			file: string(extracttest.Office("d.xml", "<t>a</t>", "media/a.bmp", strings.Repeat("a", 2<<20))),
			text: "a",
		},
	},
	domain.FormatXLSX: {
		{
			name: "every kind of cell",
			file: workbookOf("", `<row><c r="A1" t="s"><v>1</v></c><c r="C1" t="s"><v>0</v></c><c r="D1" s="1"/></row>
				<row/><row><c s="1"><v>45352</v></c><c s="2"><v>1234.5</v></c><c s="3"><v>0.256</v></c>
				<c s="99"><v>0.30000000000000004</v></c><c s="4"><v>45352.75</v></c><c s="5"><v>4006381333931</v></c></row>
				<row><c r="B9"><f>1+1</f><v>2</v></c><c t="str"><f>A1</f><v>cached</v></c><c><f>SUM(A:A)</f><v/></c>
				<c t="b"><v>1</v></c><c t="e"><v>#DIV/0!</v></c><c t="inlineStr"><is><t>inline</t></is></c></row>`),
			text: lines(
				"# Q1",
				"two lines\t\t東京",
				"2024-03-01\t1,234.50 €\t25.60%\t0.3\t2024-03-01 18:00\t4006381333931",
				"\t2\tcached\t=SUM(A:A)\tTRUE\t#DIV/0!\tinline",
				"",
				"# Q1, comments",
				"B9: Check",
				"",
				"# Q2",
				"7",
			),
		},
		{
			name: "dates from 1904",
			file: workbookOf(`<workbookPr date1904="1"/>`, `<row><c s="1"><v>43890</v></c></row>`),
			text: lines("# Q1", "2024-03-01", "", "# Q1, comments", "B9: Check", "", "# Q2", "7"),
		},
		{
			name:    "a string that is not there",
			file:    workbookOf("", `<row><c t="s"><v>2</v></c></row>`),
			failure: api.TextFailureDamaged,
		},
	},
	domain.FormatPPTX: {{
		name: "slides in their order",
		file: string(extracttest.Office(
			"ppt/presentation.xml", `<presentation xmlns:r="r"><sldId id="r1" r:id="r2"/><sldId r:id="r1"/>
				<extLst><sldId id="256"/></extLst></presentation>`,
			"ppt/_rels/presentation.xml.rels", extracttest.Links("slide", "slides/1.xml", "slide", "slides/2.xml"),
			"ppt/slides/1.xml", `<sld><tr><tc><p><t>a</t></p></tc><tc><p><t>b</t></p></tc></tr></sld>`,
			"ppt/slides/2.xml", `<sld><p><r><t>Welcome</t></r><br/><r><t>all</t></r></p></sld>`,
			"ppt/slides/_rels/2.xml.rels", extracttest.Links("notesSlide", "../notes/1.xml"),
			"ppt/notes/1.xml", `<notes><p><t>Smile</t></p><p><fld type="slidenum"><t>1</t></fld></p></notes>`)),
		text: lines("# Slide 1", "Welcome", "all", "", "# Slide 1, notes", "Smile", "", "# Slide 2", "a\tb"),
	}},
	domain.FormatOpenDocument: {
		{
			name: "a text",
			file: string(extracttest.Zip("content.xml", `<body><text><tracked-changes><p>deleted</p></tracked-changes>
				<h>Title</h><p>a<s c="2"/>b<tab/><span>c</span><line-break/>
				price<note><note-citation>1</note-citation><note-body><p>Net.</p></note-body></note> on <date>Monday</date>
				<annotation><creator>Sam</creator><date>2024</date><p>Sure?</p></annotation></p></text></body>`,
				"styles.xml", `<styles><header><p>Draft</p></header></styles>`)),
			text: lines(
				"Title",
				"a  b\tc",
				"price [Net.] on Monday [Sam: Sure?]",
				"",
				"# Headers and footers",
				"Draft",
			),
		},
		{
			name: "sheets",
			file: string(extracttest.Zip("content.xml", `<number-style><text>%</text></number-style>
				<body><spreadsheet><table name="Q1">
				<table-row number-rows-repeated="2"><table-cell number-columns-repeated="2"><p>a</p><p>b</p></table-cell>
				<table-cell number-columns-repeated="2"/><covered-table-cell/><table-cell><p>c</p></table-cell>
				<table-cell number-columns-repeated="16000"/></table-row>
				<table-row number-rows-repeated="9000000000000"><table-cell number-columns-repeated="9000000"/></table-row>
				</table><table name="Q2"><table-row><table-cell><p>7</p></table-cell></table-row></table></spreadsheet>
				</body>`,
				"styles.xml", `<styles><footer><p>Page 1</p></footer></styles>`)),
			text: lines("# Q1", "a b\ta b\t\t\t\tc", "a b\ta b\t\t\t\tc", "", "# Q2", "7"),
		},
		{
			name: "slides",
			file: string(extracttest.Zip("content.xml", `<presentation><page><frame><p>Welcome</p></frame>
				<notes><p>Smile</p></notes></page><page/><page><p>End</p></page></presentation>`)),
			text: lines("# Slide 1", "Welcome", "", "# Slide 1, notes", "Smile", "", "# Slide 3", "End"),
		},
		{
			name: "with a password",
			file: string(
				extracttest.Zip("META-INF/manifest.xml", "<m><encryption-data/></m>", "content.xml", "\x8f"),
			),
			failure: api.TextFailureEncrypted,
		},
	},
}

const wordBody = `<w:document xmlns:w="w" xmlns:mc="mc"><w:body>
	<w:p><w:pPr><w:tabs><w:tab w:pos="1"/></w:tabs></w:pPr><w:r><w:t>The pr</w:t></w:r><w:r><w:t>ice</w:t><w:tab/></w:r>
	<w:del><w:r><w:delText>was 10</w:delText><w:br/></w:r></w:del><w:moveFrom><w:r><w:t>moved</w:t></w:r></w:moveFrom>
	<w:ins><w:r><w:t>is 12</w:t></w:r></w:ins><w:r><w:instrText>PAGE</w:instrText><w:footnoteReference w:id="1"/>
	<w:br/><w:t>e</w:t><w:noBreakHyphen/><w:t>mail</w:t></w:r>
	<mc:AlternateContent><mc:Choice><w:txbxContent><w:p><w:t>Boxed</w:t></w:p></w:txbxContent></mc:Choice>
	<mc:Fallback><w:txbxContent><w:p><w:t>Boxed</w:t></w:p></w:txbxContent></mc:Fallback></mc:AlternateContent>
	<mc:AlternateContent><mc:Choice><symEx/></mc:Choice><mc:Fallback><w:t>🙂</w:t></mc:Fallback></mc:AlternateContent>
	</w:p><w:p/><w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr><w:p><w:t>Wide</w:t></w:p>
	<w:p><w:t>cell</w:t></w:p></w:tc><w:tc><w:p><w:t>c</w:t></w:p></w:tc></w:tr>
	<w:tr><w:tc><w:p/></w:tc><w:tc><w:p><w:t>b</w:t></w:p></w:tc></w:tr></w:tbl></w:body></w:document>`

// workbookOf returns a workbook whose first sheet has the rows.
func workbookOf(properties, rows string) string {
	return string(extracttest.Office(
		"xl/workbook.xml",
		`<workbook xmlns:r="r">`+properties+`<sheet name="Q1" r:id="r2"/><sheet name="Q2" r:id="r1"/>
			<sheet name="Module1" r:id=""/></workbook>`,
		"xl/_rels/workbook.xml.rels",
		extracttest.Links(
			"worksheet",
			"1.xml",
			"worksheet",
			"2.xml",
			"sharedStrings",
			"sst.xml",
			"styles",
			"styles.xml",
		),
		"xl/1.xml",
		"<worksheet><row><c><v>7</v></c></row></worksheet>",
		"xl/2.xml",
		"<worksheet>"+rows+"</worksheet>",
		"xl/_rels/2.xml.rels",
		extracttest.Links("comments", "comments.xml"),
		"xl/comments.xml",
		`<comments><comment ref="B9"><text><r><t>Check</t></r></text></comment></comments>`,
		"xl/sst.xml",
		`<sst><si><t>東京</t><rPh><t>トウキョウ</t></rPh></si>
			<si><r><t>two_x000D_&#10;</t></r><r><t>lines</t></r></si></sst>`,
		"xl/styles.xml",
		`<styleSheet><numFmts><numFmt numFmtId="164" formatCode="#,##0.00\ &quot;€&quot;"/>
			<numFmt numFmtId="165" formatCode="General"/></numFmts>
			<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="10"/><xf numFmtId="22"/>
			<xf numFmtId="165"/></cellXfs></styleSheet>`,
	))
}

func TestFormats(t *testing.T) { checkSamples(t, samples) }

func TestTextIsCutAtACharacter(t *testing.T) {
	fits := strings.Repeat("a", testLimit)
	assert.Equal(t, domain.Text{Content: fits}, read(t, domain.FormatPlain, []byte(fits)))
	for missing := range 4 {
		start := fits[missing:]
		for _, rest := range []string{"😀", "😀 and more, which does not decode: \xf6"} {
			assert.Equal(
				t,
				domain.Text{Content: start, Truncated: true},
				read(t, domain.FormatPlain, []byte(start+rest)),
			)
		}
	}
}

func TestRepeatedRowsEndWhenTheTextIsFull(t *testing.T) {
	text := read(t, domain.FormatOpenDocument, extracttest.Zip("content.xml",
		`<table-row number-rows-repeated="9000000000000"><table-cell><p>abc</p></table-cell></table-row>`))
	assert.Equal(t, domain.Text{Content: strings.Repeat("abc\n", testLimit/4), Truncated: true}, text)
}

func requireSound(t *testing.T, text domain.Text) {
	require.True(t, utf8.ValidString(text.Content))
	require.NotContains(t, text.Content, "\x00")
	require.LessOrEqual(t, len(text.Content), testLimit)
	require.Equal(t, text.Failure == "", text.Content != "")
}

func FuzzFile(f *testing.F) {
	for format, all := range samples {
		for _, s := range all {
			f.Add(string(format), []byte(s.file))
		}
	}
	f.Fuzz(func(t *testing.T, format string, file []byte) {
		if samples[domain.Format(format)] != nil {
			requireSound(t, read(t, domain.Format(format), file))
		}
	})
}

// FuzzPart changes the XML inside the archives, which FuzzFile cannot do without breaking their checksums.
func FuzzPart(f *testing.F) {
	f.Add(wordBody)
	f.Add(`<row><c r="B2" s="2"><v>-1.5</v></c><c t="s"><v>1</v></c><c s="4"><v>1e9</v></c></row>`)
	f.Add(
		`<body><spreadsheet><table name="a"><table-row number-rows-repeated="3"><table-cell number-columns-repeated="2">
		<annotation><p>a</p></annotation><p>b<s c="2"/>c</p></table-cell></table-row></table></spreadsheet></body>`,
	)
	f.Fuzz(func(t *testing.T, part string) {
		requireSound(t, read(t, domain.FormatDOCX, extracttest.Office("d.xml", part)))
		requireSound(t, read(t, domain.FormatXLSX, []byte(workbookOf("", part))))
		requireSound(t, read(t, domain.FormatOpenDocument, extracttest.Zip("content.xml", part)))
	})
}
