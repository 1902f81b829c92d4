package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/adapters/extract/extracttest"
)

const (
	documentPages, linesPerPage = 200, 40
	// textPoll is short against an extraction, and long enough to leave it the cores.
	textPoll = 5 * time.Millisecond
)

func measureExtract(ctx context.Context, r *rig) error {
	lines := texts()[:documentPages*linesPerPage]
	var pages []string
	for page := range slices.Chunk(lines, linesPerPage) {
		pages = append(pages, strings.Join(page, "\n"))
	}
	pdf, docx := extracttest.PDF(pages...), extracttest.DOCX(lines...)
	const rows, columns = 100_000, 10
	workbook := extracttest.XLSX(rows, columns, func(row, column int) string { return fmt.Sprint(row, "-", column) })
	path := filepath.Join(r.folder.Path, "sample.pdf")
	if err := os.WriteFile(path, pdf, 0o600); err != nil {
		return err
	}

	return r.withSite(ctx, 1, []string{"BOTHY_FILE__SCAN__MODE=off"}, func(ctx context.Context, s *site) error {
		c, err := s.node.dial(ctx, s.person(0).token)
		if err != nil {
			return err
		}
		for range r.runs {
			began := time.Now()
			//nolint:gosec // The path is that of the sample.
			printed, err := exec.CommandContext(ctx, "pdftotext", "-layout", "-enc", "UTF-8", path, "-").Output()
			if err != nil {
				return fmt.Errorf("pdftotext: %w", err)
			}
			alone := time.Since(began).Seconds() * 1000
			for _, document := range []struct {
				row     figure
				content []byte
				// start is what the text has to start with.
				start string
			}{
				{figure{name: "PDF of 200 pages", against: "pdftotext", reference: alone, atMost: 1.5}, pdf, string(printed)},
				{figure{name: "DOCX of the same text"}, docx, strings.Join(lines, "\n")},
				{figure{name: "workbook of a million cells"}, workbook, "# Data\n0-0\t0-1\t"},
			} {
				text, taken, err := s.timeText(ctx, c, document.content)
				if err != nil {
					return err
				}
				if !strings.HasPrefix(text.Text, document.start) {
					return fmt.Errorf("the %s has the wrong text: %s %s", document.row.name, text.Status, text.Detail)
				}
				document.row.value, document.row.unit = taken.Seconds()*1000, "ms"
				s.report.add(document.row)
			}
		}
		return nil
	})
}

// timeText uploads a document, and measures from the last moment at which it was seen not to be servable until its
// text has been fetched.
func (s *site) timeText(
	ctx context.Context,
	c *conn,
	content []byte,
) (text api.FileText, taken time.Duration, err error) {
	head := c.head(http.MethodPost, "/channels/"+s.rooms[0].ID.String()+"/files?name=sample", int64(len(content)),
		"Content-Type: application/octet-stream")
	began := time.Now()
	answer, err := c.exchange(append(head, content...))
	if err != nil {
		return text, 0, err
	}
	var file api.File
	if err := json.Unmarshal(answer, &file); err != nil {
		return text, 0, err
	}
	if file.UploadState == api.FileUploadStatePending {
		began = time.Now()
	}
	for text.Status = api.TextStatusPending; text.Status == api.TextStatusPending; {
		if err := pause(ctx, textPoll); err != nil {
			return text, 0, err
		}
		asked := time.Now()
		err := c.call(http.MethodGet, "/files/"+file.ID.String()+"/text", nil, &text)
		if refused, ok := errors.AsType[*refusal](err); ok && strings.Contains(refused.body, "file_not_ready") {
			began = asked
		} else if err != nil {
			return text, 0, err
		}
	}
	return text, time.Since(began), nil
}
