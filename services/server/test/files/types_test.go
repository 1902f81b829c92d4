package files_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/platform/config"
)

const (
	readme  = "<p align=\"center\">Dingo</p>\n\nIt returns a `Vec<Dingo>`.\n"
	webPage = "<!DOCTYPE html>\n<html><body><p>Sam orders <b>quinces</b>.</p></body></html>\n"
	memo    = "From: alex@example.com\nDate: Fri, 1 Jan 2027 10:00:00 +0100\nAgenda: quinces\n\nAgreed.\n"
	letter  = "Message-ID: <1@example.com>\n" + memo
)

func TestTextThatOnlyStartsLikeAPageOrAMailIsReadWhole(t *testing.T) {
	w := newWorld(t)
	for name, want := range map[string]struct{ content, mediaType string }{
		"README.md":  {readme, "text/plain"},
		"README":     {readme, "text/plain"},
		"notes.md":   {"<!-- note -->\n# A <Dingo>\n", "text/plain"},
		"NOTES":      {"<!-- <html> -->\n# A <Dingo>\n", "text/plain"},
		"pom.xml":    {"<!-- Licence -->\n<project id=\"dingo\"/>\n", "text/xml"},
		"page.xsl":   {"<?xml version=\"1.0\"?>\n<xsl:template><html xmlns=\"x\"/></xsl:template>\n", "text/xml"},
		"page.tmpl":  {webPage, "text/plain"},
		"source.txt": {webPage, "text/plain"},
		"App.vue":    {"<script>let dingo</script>\n<template><p/></template>\n", "text/plain"},
		"memo":       {memo, "text/plain"},
		"header.txt": {letter, "text/plain"},
		"fix.patch":  {letter + "---\n--- a/x\n+++ b/x\n", "text/x-diff"},
		"request":    {"GET http://example.com/ HTTP/1.1\nFrom: sam@example.com\nContent-Type: a/b\n\nx\n", "text/plain"},
		"nul.csv":    {"fruit,count\nquince,1\x00\npear,2\n", "text/csv"},
		"crash.log":  {strings.Repeat("started\n", 20) + "\x00\x00\x00\x00started\n", "text/plain"},
	} {
		file := checked(w, name, []byte(want.content))
		assert.Equal(t, want.mediaType, file.MimeType, name)
		assert.Equal(t, strings.ReplaceAll(want.content, "\x00", ""), fileText(w.Alex, file.ID).Text, name)
		assert.Contains(t, w.Alex.Download(file.ID).OK().Header.Get("Content-Disposition"), "attachment", name)
	}
}

func TestPagesAndMailsAreKnownByTheirNameOrTheirStart(t *testing.T) {
	w := newWorld(t)
	for name, want := range map[string]struct{ content, mediaType string }{
		"index.HTM":   {readme, "text/html"},
		"part.html":   {"<section>Quinces</section>", "text/html"},
		"layout.html": {"{% block a %}Vec<Dingo>{% endblock %}", "text/plain"},
		"download":    {"<!-- saved -->\n" + webPage, "text/html"},
		"Report 1.2":  {webPage, "text/html"},
		"export.xls":  {webPage, "text/html"},
		"page.xhtml":  {"<?xml version=\"1.0\"?>\n" + webPage, "application/xhtml+xml"},
		"memo.eml":    {memo, "message/rfc822"},
		"message":     {letter, "message/rfc822"},
	} {
		file := checked(w, name, []byte(want.content))
		assert.Equal(t, want.mediaType, file.MimeType, name)
		assert.Contains(t, w.Alex.Download(file.ID).OK().Header.Get("Content-Disposition"), "attachment", name)
	}
}

func TestANameGetsNoFilePastADeniedType(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) { f.DeniedMIMETypes = []string{"text/html", "message/rfc822"} }))
	for name, content := range map[string]string{
		"page.md": webPage, "script.txt": "<script>alert(1)</script>", "mail.txt": letter, "part.htm": "<section>",
	} {
		assert.Equal(t, api.FailureReasonFileTypeDenied, checked(w, name, []byte(content)).FailureReason, name)
	}
}

func TestAnEncryptedDocumentThatIsServedSaysSo(t *testing.T) {
	for mode, want := range map[string]string{"": "complete error encrypted", config.ScanOff: "complete skipped"} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t, settings(func(f *config.File) { f.Scan.Mode = cmp.Or(mode, f.Scan.Mode) }))
			for _, ending := range []string{"docx", "doc", "xls", "ppt", "ods"} {
				file := checked(w, "a."+ending, savedDocument(t, "password."+ending))
				if assert.Equal(t, want, state(file), ending) && file.ScanStatus == api.ScanStatusError {
					ask(w.Alex, file).OK()
					w.Owner.Post(nil, "/files/%s/release", file.ID).OK()
					w.RunJobs()
				}
				assert.Equal(t, api.TextFailureEncrypted, fileText(w.Alex, file.ID).Failure, ending)
			}
			for _, name := range []string{"plain.doc", "protected.xls"} {
				assert.Equal(t, api.TextStatusUnsupported, checked(w, name, savedDocument(t, name)).TextStatus, name)
			}
		})
	}
}
