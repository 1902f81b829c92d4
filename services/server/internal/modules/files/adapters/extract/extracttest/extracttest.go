// Package extracttest builds documents for tests and measurements.
package extracttest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"strings"
)

// Zip returns an archive. The arguments alternate between the name of an entry and its content.
func Zip(entries ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(entries); i += 2 {
		header := &zip.FileHeader{Name: entries[i], Method: zip.Deflate}
		if header.Name == "mimetype" { // OpenDocument wants this entry readable as it lies.
			header.Method = zip.Store
		}
		entry, err := archive.CreateHeader(header)
		must(err)
		_, err = entry.Write([]byte(entries[i+1]))
		must(err)
	}
	must(archive.Close())
	return out.Bytes()
}

// must is for writes to memory, which do not fail.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// Links returns a list of relationships. The arguments alternate between a kind and a target, and the ids are r1,
// r2 and so on.
func Links(links ...string) string {
	const types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
	var out strings.Builder
	for i := 0; i+1 < len(links); i += 2 {
		fmt.Fprintf(&out, `<Relationship Id="r%d" Type="%s%s" Target="%s"/>`, i/2+1, types, links[i], links[i+1])
	}
	return "<Relationships>" + out.String() + "</Relationships>"
}

// Office returns a DOCX, XLSX or PPTX file with the entries as in [Zip], of which the first is the main part.
func Office(entries ...string) []byte {
	root := []string{"[Content_Types].xml", "<Types/>", "_rels/.rels", Links("officeDocument", entries[0])}
	return Zip(append(root, entries...)...)
}

// DOCX returns a Word document of the given paragraphs.
func DOCX(paragraphs ...string) []byte {
	var body strings.Builder
	for _, text := range paragraphs {
		body.WriteString("<w:p><w:r><w:t>" + html.EscapeString(text) + "</w:t></w:r></w:p>")
	}
	return Office("word/document.xml", `<w:document xmlns:w="w"><w:body>`+body.String()+"</w:body></w:document>")
}

// XLSX returns a workbook whose one sheet, Data, has a shared string of its own in each cell.
func XLSX(rows, columns int, text func(row, column int) string) []byte {
	var sheet, shared strings.Builder
	for row := range rows {
		sheet.WriteString("<row>")
		for column := range columns {
			fmt.Fprintf(&sheet, `<c t="s"><v>%d</v></c>`, row*columns+column)
			shared.WriteString("<si><t>" + html.EscapeString(text(row, column)) + "</t></si>")
		}
		sheet.WriteString("</row>")
	}
	return Office(
		"xl/workbook.xml", `<workbook xmlns:r="r"><sheets><sheet name="Data" r:id="r1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", Links("worksheet", "worksheets/sheet1.xml", "sharedStrings", "sharedStrings.xml"),
		"xl/worksheets/sheet1.xml", "<worksheet><sheetData>"+sheet.String()+"</sheetData></worksheet>",
		"xl/sharedStrings.xml", "<sst>"+shared.String()+"</sst>",
	)
}

const pdfFont = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>"

// PDF returns a document with one page for each text, which is ASCII of up to 60 lines.
func PDF(pages ...string) []byte {
	escape := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`, "\n", ") Tj T* (")
	var kids string
	var objects []string
	for i, text := range pages {
		kids += fmt.Sprintf("%d 0 R ", 3+2*i)
		objects = append(objects,
			pdfPage(pdfFont, 4+2*i),
			pdfStream("", "BT /F 10 Tf 12 TL 50 790 Td ("+escape.Replace(text)+") Tj ET"))
	}
	return pdfFile(kids, len(pages), objects)
}

// EndlessPDF returns a small document whose page draws a form, which draws another ten times, and so on twenty
// deep. The last form draws the given content, which may use the font F.
func EndlessPDF(content string) []byte {
	const depth, form = 20, "/Subtype /Form /BBox [0 0 595 842] /Resources << %s >>"
	next := func(number int) string { return fmt.Sprintf("/XObject << /X %d 0 R >>", number) }
	objects := []string{pdfPage(next(5), 4), pdfStream("", "/X Do")}
	for i := range depth {
		objects = append(objects, pdfStream(fmt.Sprintf(form, next(6+i)), strings.Repeat("/X Do ", 10)))
	}
	return pdfFile("3 0 R", 1, append(objects, pdfStream(fmt.Sprintf(form, pdfFont), content)))
}

func pdfPage(resources string, contents int) string {
	const page = "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << %s >> /Contents %d 0 R >>"
	return fmt.Sprintf(page, resources, contents)
}

func pdfStream(dictionary, content string) string {
	return fmt.Sprintf("<< %s /Length %d >>\nstream\n%s\nendstream", dictionary, len(content), content)
}

// pdfFile numbers the objects from 3, after the catalogue and the list of pages.
func pdfFile(kids string, pages int, objects []string) []byte {
	objects = append([]string{
		"<< /Type /Catalog /Pages 2 0 R >>",
		fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d >>", kids, pages),
	}, objects...)
	out := bytes.NewBufferString("%PDF-1.4\n")
	var offsets strings.Builder
	for i, object := range objects {
		fmt.Fprintf(&offsets, "%010d 00000 n \n", out.Len())
		fmt.Fprintf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	const end = "xref\n0 %[1]d\n0000000000 65535 f \n%[2]strailer\n<< /Size %[1]d /Root 1 0 R >>\nstartxref\n%[3]d\n%%%%EOF\n"
	fmt.Fprintf(out, end, len(objects)+1, offsets.String(), out.Len())
	return out.Bytes()
}
