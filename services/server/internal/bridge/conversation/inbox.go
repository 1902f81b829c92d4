package conversation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"example.com/bothy/services/server/client"
)

const (
	// unverifiedDir takes the files of authors who may not trigger the agent. Many
	// programs obey files in their working folder, such as a Makefile or AGENTS.md.
	unverifiedDir = "unverified"
	// These leave room for a number within the 255 bytes of a file name.
	maxStemBytes, maxExtensionBytes = 180, 20
)

// Saved is an attachment in the folder of a run.
type Saved struct {
	client.File
	// Path is relative to the folder.
	Path  string
	Trust client.Trust
}

// Inbox is what Fetch has put into a folder.
type Inbox struct {
	Files []Saved
	// skipped says why a servable file is not there.
	skipped map[client.ID]string
}

// Fetch prepares the folder of a run: it makes out/ and downloads the servable
// attachments. Those of the request come first and always. Earlier ones follow,
// newest first, as far as they fit into budget bytes.
func Fetch(ctx context.Context, api *client.Conn, c client.RunContext, dir string, budget int64) (Inbox, error) {
	inbox := Inbox{skipped: map[client.ID]string{}}
	if err := os.MkdirAll(filepath.Join(dir, OutDir), 0o700); err != nil {
		return inbox, err
	}
	taken := map[string]bool{OutDir: true, unverifiedDir: true}
	for _, message := range slices.Backward(Messages(c)) {
		requested := message.ID == c.TriggerMessage.ID
		for _, attachment := range message.Attachments {
			file := attachment.File
			if !file.Servable() {
				continue
			} else if !requested && file.SizeBytes > budget {
				inbox.skipped[file.ID] = "not downloaded, because earlier files are too large together; file_id " + file.ID.String()
				continue
			}
			path := distinct(safeName(file.OriginalName), taken)
			if message.Trust == client.TrustUnverified {
				path = filepath.Join(unverifiedDir, path)
			}
			switch err := download(ctx, api, file.ID, filepath.Join(dir, path)); {
			case client.Is(err, "not_found"):
				inbox.skipped[file.ID] = "not available any more"
			case client.Is(err, "file_lost"):
				inbox.skipped[file.ID] = "lost, not available: the server no longer has its content"
			case err != nil:
				return inbox, fmt.Errorf("cannot download %q: %w", file.OriginalName, err)
			default:
				inbox.Files = append(inbox.Files, Saved{File: file, Path: path, Trust: message.Trust})
				if !requested {
					budget -= file.SizeBytes
				}
			}
		}
	}
	return inbox, nil
}

// Places says for a transcript where each file is, with dir before its path.
func (i Inbox) Places(dir string) map[client.ID]string {
	places := map[client.ID]string{}
	maps.Copy(places, i.skipped)
	for _, file := range i.Files {
		places[file.ID] = fmt.Sprintf("saved as %q", filepath.Join(dir, file.Path))
	}
	return places
}

func download(ctx context.Context, api *client.Conn, fileID client.ID, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	//nolint:gosec // the name went through safeName
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(api.Download(ctx, fileID, file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// safeName returns a name that needs no quoting in a shell, and is no option,
// no hidden file and no path.
func safeName(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, norm.NFC.String(name))
	if name == "" || name[0] == '.' || name[0] == '-' {
		name = "_" + name
	}
	extension := filepath.Ext(name)
	if len(extension) > maxExtensionBytes {
		extension = ""
	}
	stem := strings.TrimSuffix(name, extension)
	return strings.ToValidUTF8(stem[:min(len(stem), maxStemBytes)], "") + extension
}

// distinct numbers a name that is taken, also on a file system that ignores case.
func distinct(name string, taken map[string]bool) string {
	fold := func(name string) string { return strings.ToLower(strings.ToUpper(name)) }
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	for n := 2; taken[fold(name)]; n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
	taken[fold(name)] = true
	return name
}
