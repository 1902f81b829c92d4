package files_test

import (
	"mime"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	"example.com/bothy/services/server/test/harness"
)

func TestDownloadRangesAndRevalidation(t *testing.T) {
	onEveryStore(t, func(t *testing.T, w *harness.World) {
		file := checked(w, "a.txt", content)
		w.Alex.Say(w.Main, "", file.ID)
		whole, etag := w.Sam.Download(file.ID).Is(http.StatusOK), `"`+hexDigest(content)+`"`
		require.Equal(t, content, whole.Body)
		for name, want := range map[string]string{
			"ETag":           etag,
			"Accept-Ranges":  "bytes",
			"Content-Length": "10",
			"Content-Type":   "text/plain",
			"Cache-Control":  "private, no-cache",
		} {
			require.Equal(t, want, whole.Header.Get(name))
		}
		require.Equal(
			t,
			"10",
			w.Sam.Do(http.MethodHead, nil, "/files/%s/content", file.ID).OK().Header.Get("Content-Length"),
		)

		for asked, want := range map[string]string{"bytes=2-4": "234", "bytes=7-": "789", "bytes=-1": "9", "bytes=8-99": "89"} {
			require.Equal(
				t,
				want,
				string(w.Sam.With("Range", asked).Download(file.ID).Is(http.StatusPartialContent).Body),
			)
		}
		w.Sam.With("Range", "bytes=0-1,4-5").Download(file.ID).Is(http.StatusOK)
		w.Sam.With("Range", "bytes=2-4").With("If-Range", etag).Download(file.ID).Is(http.StatusPartialContent)
		w.Sam.With("Range", "bytes=2-4").With("If-Range", `"other"`).Download(file.ID).Is(http.StatusOK)
		beyond := w.Sam.With("Range", "bytes=10-").Download(file.ID)
		beyond.Refused(http.StatusRequestedRangeNotSatisfiable, "range_not_satisfiable")
		require.Equal(t, "bytes */10", beyond.Header.Get("Content-Range"))
		require.Empty(t, beyond.Header.Get("Content-Disposition"))
		w.Sam.With("If-Match", `"other"`).Download(file.ID).Refused(http.StatusPreconditionFailed, "version_conflict")

		cached := w.Sam.With("If-None-Match", etag)
		cached.Download(file.ID).Is(http.StatusNotModified)
		w.Revoke(w.SamGrant)
		cached.Download(file.ID).Missing()
	})
}

func TestNamesSurviveTheDownload(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"a b+c;🙂.txt", `say "hi" 100%41 it's (1)*.txt`, strings.Repeat("漢", 83) + ".txt"} {
		header := w.Alex.Download(checked(w, name, content).ID).OK().Header.Get("Content-Disposition")
		require.Regexp(t, `^attachment; filename="[ !#$&-:<-~]+"; filename\*=UTF-8''[\w%.~-]+$`, header)
		_, params, err := mime.ParseMediaType(header)
		require.NoError(t, err)
		require.Equal(t, name, params["filename"])
	}
}

func TestOnlyMediaIsInline(t *testing.T) {
	w := newWorld(t)
	for _, tc := range []struct{ content, mediaType, disposition, sandbox string }{
		{`<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>`, "image/svg+xml", "attachment", "sandbox"},
		{`<!DOCTYPE html><html><script>alert(1)</script></html>`, "text/html", "attachment", "sandbox"},
		{"#!/usr/bin/env node\nalert(1)", "application/octet-stream", "attachment", "sandbox"},
		{"%PDF-1.7\n", "application/pdf", "attachment", "sandbox"},
		{string(picturetest.Plain(t, "image/png", 2, 2)), "image/png", "inline", "sandbox"},
		{"RIFF\x24\x00\x00\x00WAVEfmt ", "audio/wav", "inline", "sandbox allow-same-origin"},
		{"RIFF\x24\x00\x00\x00AVI LIST\x00\x00\x00\x00", "video/x-msvideo", "inline", "sandbox allow-same-origin"},
	} {
		response := w.Alex.Download(checked(w, "picture.png", []byte(tc.content)).ID).OK()
		require.Equal(t, tc.content, string(response.Body))
		require.Equal(t, tc.mediaType, response.Header.Get("Content-Type"))
		require.Regexp(t, "^"+tc.disposition+";", response.Header.Get("Content-Disposition"))
		require.Equal(t, "nosniff", response.Header.Get("X-Content-Type-Options"))
		require.Regexp(t, "^"+tc.sandbox+"; default-src 'none'", response.Header.Get("Content-Security-Policy"))
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	w := newWorld(t)
	const workbook = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	for name, tc := range map[string]struct{ content, mediaType string }{
		"commas.csv":    {"name,sum\nAlex,1\nSam,2\n", "text/csv"},
		"excel.csv":     {"\ufeffname,sum\r\nAlex,1\r\nSam,2\r\n", "text/csv"},
		"semicolon.csv": {"name;sum\r\nM\xfcller;1,50\r\n\r\n", "text/plain"},
		"notepad.txt":   {"\xff\xfeH\x00i\x00\r\x00\n\x00", "text/plain"},
		"old mac.txt":   {"one\rtwo\r", "text/plain"},
		"sheet.xlsx":    {string(zipOf(t, "[Content_Types].xml", "<Types/>", "_rels/.rels", "", "xl/workbook.xml", "<workbook/>")), workbook},
		"preview.xlsx": {string(zipOf(t, "[Content_Types].xml", "<Types/>", "docProps/thumbnail.jpeg", string(random(30<<10)),
			"xl/workbook.xml", "<workbook/>")), workbook},
	} {
		file := checked(w, name, []byte(tc.content))
		assert.Equal(t, tc.mediaType, file.MimeType, name)
		assert.Equal(t, hexDigest([]byte(tc.content)), file.Sha256)
		assert.False(t, file.MetadataRemoved)
		assert.Equal(t, tc.content, string(w.Alex.Download(file.ID).OK().Body), name)
	}
}
