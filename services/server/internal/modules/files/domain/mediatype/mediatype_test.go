package mediatype_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"example.com/bothy/services/server/internal/modules/files/domain/mediatype"
	"example.com/bothy/services/server/internal/modules/files/domain/memorytest"
)

const (
	office = "application/vnd.openxmlformats-officedocument."
	header = "From: Alex <alex@example.com>\r\nTo: sam@example.com\r\nDate: Fri, 1 Jan 2027 10:00:00 +0100\r\n\r\n"
	diff   = "--- a/x.html\n+++ b/x.html\n@@ -1 +1 @@\n-<p>\n+<svg>\n"
)

type example struct{ content, want string }

func box(kind string, children ...string) string {
	body := strings.Join(children, "")
	return string(binary.BigEndian.AppendUint32(nil, uint32(8+len(body)))) + kind + body //nolint:gosec // It is short.
}

// movie returns a file that has its tracks after more samples than fit into the head.
func movie(brand string, handlers ...string) string {
	var tracks []string
	for _, handler := range handlers {
		tracks = append(tracks, box("trak", box("mdia", box("hdlr", strings.Repeat("\x00", 8), handler))))
	}
	return box("ftyp", brand, "\x00\x00\x00\x00") + box("mdat", strings.Repeat("\x00", mediatype.HeadBytes)) +
		box("moov", tracks...)
}

// webM returns a recording whose segment has no size, as browsers write it.
func webM(trackTypes ...byte) string {
	var entries []byte
	for _, kind := range trackTypes {
		entries = append(entries, 0xae, 0x86, 0xd7, 0x81, 1, 0x83, 0x81, kind)
	}
	return "\x1a\x45\xdf\xa3\x87\x42\x82\x84webm" + "\x18\x53\x80\x67\x01\xff\xff\xff\xff\xff\xff\xff" +
		"\xec\x40\x02\x00\x00" + "\x16\x54\xae\x6b" + string([]byte{0x80 | byte(len(entries)&0x7f)}) + string(entries)
}

func ogg(codecs ...string) (pages string) {
	for _, codec := range codecs {
		pages += "OggS\x00\x02" + strings.Repeat(
			"\x00",
			8,
		) + "\xe2\x82\xac\xff" + strings.Repeat(
			"\x00",
			8,
		) + "\x01\x10" +
			codec + strings.Repeat(
			"\x00",
			16-len(codec),
		)
	}
	return pages
}

// compound returns a compound file with one empty stream, whose directory is its last sector and follows the head.
func compound(stream string) string {
	const sectorBytes, directory, endOfChain, none = 512, 300, 0xfffffffe, 0xffffffff
	file := make([]byte, (directory+2)*sectorBytes)
	put := func(at int, numbers ...uint32) {
		for i, number := range numbers {
			binary.LittleEndian.PutUint32(file[at+4*i:], number)
		}
	}
	copy(file, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
	put(24, 0x0003003e, 0x0009fffe)
	put(44, 3, directory)
	// The first three sectors hold the table of chains.
	put(76, 0, 1, 2)
	put(sectorBytes+4*directory, endOfChain)
	root := (directory + 1) * sectorBytes
	put(root+64, 5<<16, none, none, 1)
	copy(file[root+128:], strings.Join(strings.Split(stream, ""), "\x00"))
	put(root+128+64, 2<<16|uint32(2*len(stream)+2), none, none, none) //nolint:gosec // It is short.
	return string(file)
}

func zipOf(tb testing.TB, method uint16, entries ...string) string {
	tb.Helper()
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for pair := range slices.Chunk(entries, 2) {
		entry, err := writer.CreateHeader(&zip.FileHeader{Name: pair[0], Method: method})
		require.NoError(tb, err)
		_, err = entry.Write([]byte(pair[1]))
		require.NoError(tb, err)
	}
	require.NoError(tb, writer.Close())
	return out.String()
}

func examples(tb testing.TB) map[string]example {
	tb.Helper()
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(tb, err)
		return encoded
	}
	long := strings.Repeat("x", mediatype.HeadBytes)
	letter := zipOf(tb, zip.Store, "[Content_Types].xml", "", "word/document.xml", "")
	var tape bytes.Buffer
	writer := tar.NewWriter(&tape)
	require.NoError(tb, writer.AddFS(fstest.MapFS{"a.pdf": {Data: []byte("%PDF-1.4\n")}}))
	require.NoError(tb, writer.Close())
	return map[string]example{
		"tar of a PDF":             {tape.String(), "application/x-tar"},
		"PDF after a line of junk": {"junk\n%PDF-1.4\n\x00", "application/pdf"},
		"slides of PowerPoint 97":  {compound("PowerPoint Document"), "application/vnd.ms-powerpoint"},
		"other compound file":      {compound("Contents"), "application/x-ole-storage"},

		"Android's recorder":    {movie("mp42", "soun"), "audio/mp4"},
		"Samsung's recorder":    {movie("3gp4", "soun"), "audio/mp4"},
		"QuickTime sound":       {movie("qt  ", "soun", "meta"), "audio/mp4"},
		"film":                  {movie("isom", "soun", "vide"), "video/mp4"},
		"Sony's film":           {movie("MSNV", "vide", "soun"), "video/mp4"},
		"film that was cut off": {strings.TrimSuffix(movie("isom", "soun", "vide"), "vide"), "video/mp4"},
		"WebM sound":            {webM(2), "audio/webm"},
		"WebM film":             {webM(2, 1), "video/webm"},
		"WebM without tracks":   {webM(), "video/webm"},
		"Firefox's Ogg":         {ogg("OpusHead"), "audio/ogg"},
		"Ogg with a skeleton":   {ogg("fishead", "\x01vorbis"), "audio/ogg"},
		"Ogg film":              {ogg("\x01vorbis", "\x80theora"), "video/ogg"},

		"table like a program":   {"MZ,Mozambique\nNA,Namibia\n", "text/csv"},
		"the same in Latin-1":    {"MZ;Mo\xe7ambique\n", "text/plain"},
		"note like a picture":    {"GIF89a is older than PNG.\n", "text/plain"},
		"note like a song":       {"fLaC and ID3 are magic numbers.\n", "text/plain"},
		"note like an archive":   {"BZh starts a bzip2 file.\n", "text/plain"},
		"note like a PDF":        {"%PDF-1.7 is what we need.\n", "text/plain"},
		"program":                {"MZ\x90\x00\x03\x00\x00\x00", "application/vnd.microsoft.portable-executable"},
		"PDF that is all text":   {"%PDF-1.4\n1 0 obj\n<<>>\nendobj\n", "application/pdf"},
		"PostScript":             {"%!PS-Adobe-3.0\nshowpage\n", "application/postscript"},
		"bytes":                  {"\x07\xfe\x08\x91", "application/octet-stream"},
		"log of a terminal":      {"\x1b]0;make\a\x1b[32mok\x1b[m\x0f 50%\b\b\b100%\n", "text/plain"},
		"long log of a terminal": {"\a" + strings.Repeat("é", mediatype.HeadBytes), "text/plain"},
		"UTF-16 table":           {utf16(unicode.LittleEndian, "a\tb\r\n1\t2\r\n"), "text/tab-separated-values"},
		"UTF-16 page":            {utf16(unicode.BigEndian, "<html><p>Hello"), "text/html"},
		"mail from Gmail":        {"MIME-Version: 1.0\r\n" + header + "Hello", "message/rfc822"},
		"mail from Outlook":      {"X-Unsent: 1\r\n" + header + "<html><svg>", "message/rfc822"},
		"minutes":                {"Date: Monday\nSubject: Budget\n\nAgreed.\n", "text/plain"},
		"diff":                   {diff, "text/x-diff"},
		"git format-patch": {
			"From " + strings.Repeat("a", 40) + " Mon Sep 17 00:00:00 2001\n" + header + diff, "text/x-diff",
		},

		"letter after a large preview": {
			zipOf(tb, zip.Store, "docProps/thumbnail.jpeg", long, "word/document.xml", "", "[Content_Types].xml", ""),
			office + "wordprocessingml.document",
		},
		"workbook that holds a letter": {
			zipOf(tb, zip.Store, "[Content_Types].xml", "", "xl/embeddings/a.docx", letter),
			office + "spreadsheetml.sheet",
		},
		"OpenDocument that was packed again": {
			zipOf(tb, zip.Deflate, "META-INF/", "", "mimetype", "application/vnd.oasis.opendocument.text"),
			"application/vnd.oasis.opendocument.text",
		},
		"archive that claims to be a picture": {zipOf(tb, zip.Store, "mimetype", "image/png"), "application/zip"},
		"archive of a letter":                 {zipOf(tb, zip.Store, "word/a.docx", letter), "application/zip"},
	}
}

func TestDetect(t *testing.T) {
	t.Parallel()
	for name, e := range examples(t) {
		assert.Equal(t, e.want, mediatype.Detect(strings.NewReader(e.content), int64(len(e.content))), name)
	}
}

func FuzzDetect(f *testing.F) {
	for _, e := range examples(f) {
		f.Add(e.content)
	}
	f.Add("")
	f.Fuzz(func(t *testing.T, content string) {
		memorytest.RequireProportional(t, len(content), func() {
			require.Regexp(t, `^[a-z]+/[\w.+-]+$`, mediatype.Detect(strings.NewReader(content), int64(len(content))))
		})
	})
}
