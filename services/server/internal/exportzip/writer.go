package exportzip

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/flate"

	"example.com/bothy/services/server/internal/api"
)

// Source is what a Writer asks for by itself.
type Source struct {
	// Principals returns those of the ids that the export may name. It is asked for each id at most once. An author is
	// named in any case, as their message does.
	Principals func(ids []api.ID) ([]api.PrincipalRef, error)
	// Open returns the bytes of a file. It is only asked for files whose state says that they are served. If it returns
	// a Withheld, the file is only named. Any other error, also from reading, ends the export.
	Open func(file api.File) (io.ReadCloser, error)
}

// Writer streams an export into a zip. Its memory grows with the people, files and pages, and no further. Call:
//
//  1. Channel, once in the export of a channel, and for each conversation in that of a person.
//  2. Thread for each thread of that channel by ascending id, but for its MAIN THREAD LAST, so that a parent can link
//     to the page of its thread. In a person's export the order of threads is free.
//  3. After each Thread, Message for its messages by ascending thread_seq.
//  4. Add and File at any time.
//  5. Close. Without it the zip is not valid, and there is nothing to release.
//
// After an error it must not be used again. It is not safe for concurrent use.
type Writer struct {
	manifest Manifest
	source   Source
	out      *bufio.Writer
	zip      *zip.Writer
	// data and added are the open lists, like Manifest.Data and Manifest.Lists.
	data, added map[string]*list
	people      map[api.ID]api.PrincipalRef
	channel     Channel
	thread      Thread
	// files counts those whose bytes are in the zip.
	files int
	site  *site
}

// NewWriter begins an export. Of the manifest it takes CreatedAt, Instance, and ChannelID or PersonID.
func NewWriter(out io.Writer, manifest Manifest, source Source) *Writer {
	manifest.Format, manifest.Version = Format, Version
	w := &Writer{
		manifest: manifest, source: source, out: bufio.NewWriterSize(out, 64<<10),
		data: map[string]*list{}, added: map[string]*list{}, people: map[api.ID]api.PrincipalRef{},
	}
	for _, name := range []string{People, Channels, Threads, Messages, Replies, Files} {
		w.data[name] = &list{prefix: "data/" + name}
	}
	w.zip, w.site = zip.NewWriter(w.out), newSite(w)
	// Entries are written one after the other, so they share one set of tables.
	deflater, _ := flate.NewWriter(nil, flate.BestSpeed) // It refuses only an unknown level.
	w.zip.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) {
		deflater.Reset(to)
		return deflater, nil
	})
	return w
}

// Channel begins a channel or a direct conversation.
func (w *Writer) Channel(channel Channel) error {
	channel.MyAccess = api.MyAccess{}
	if err := errors.Join(w.meet(channel.ReaderIDs...), w.meet(channel.MemberIDs...)); err != nil {
		return err
	}
	if err := w.site.addChannel(channel); err != nil {
		return err
	}
	w.channel, w.thread = channel, Thread{}
	return w.append(w.data[Channels], &channel)
}

// Thread begins a thread of the last channel.
func (w *Writer) Thread(thread Thread) error {
	if thread.ChannelID != w.channel.ID {
		return fmt.Errorf("thread %s does not follow its channel", thread.ID)
	}
	thread.ParentHeld = thread.Parent != nil
	w.thread = thread
	if err := w.meet(thread.CreatedBy); err != nil {
		return err
	}
	if err := w.site.addThread(); err != nil {
		return err
	}
	return w.append(w.data[Threads], &thread)
}

// Message adds a message of the last thread, with the bytes of its files.
func (w *Writer) Message(message Message) error {
	if message.ThreadID != w.thread.ID {
		return fmt.Errorf("message %s does not follow its thread", message.ID)
	}
	message.MyReactions = nil
	if err := errors.Join(w.addPerson(message.Author), w.meet(namedIn(&message)...)); err != nil {
		return err
	}
	if err := w.storeAttachments(&message); err != nil {
		return err
	}
	if err := w.site.addMessage(&message); err != nil {
		return err
	}
	if w.thread.Kind == api.ThreadKindMain {
		return w.append(w.data[Messages], &message)
	}
	return w.append(w.data[Replies], &message)
}

// File adds a file that belongs to no message, such as a person's picture.
func (w *Writer) File(file api.File) error {
	stored, err := w.store(file)
	if err != nil {
		return err
	}
	w.site.looseFiles = append(w.site.looseFiles, stored)
	return w.append(w.data[Files], stored)
}

var listName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// Add adds a record to the list of that name. It fits lifecycle.Export.Add.
func (w *Writer) Add(name string, record any) error {
	if w.added[name] == nil {
		if !listName.MatchString(name) {
			return fmt.Errorf("%q cannot name a list", name)
		}
		w.added[name] = &list{prefix: "lists/" + name}
	}
	if err := w.site.addRecord(name, record); err != nil {
		return err
	}
	return w.append(w.added[name], record)
}

// Close completes the zip. It does not close what NewWriter was given.
func (w *Writer) Close() (err error) {
	if err = w.meet(w.manifest.PersonID); err != nil {
		return err
	}
	if err = w.site.finish(); err != nil {
		return err
	}
	if w.manifest.Data, err = w.finish(w.data); err != nil {
		return err
	}
	if w.manifest.Lists, err = w.finish(w.added); err != nil {
		return err
	}
	manifest, err := json.Marshal(w.manifest, encoding, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	if err = w.put(ManifestPath, append(manifest, '\n')); err != nil {
		return err
	}
	if err = w.zip.Close(); err != nil {
		return err
	}
	return w.out.Flush()
}

// create begins an entry of the zip.
func (w *Writer) create(path string, method uint16) (io.Writer, error) {
	header := &zip.FileHeader{Name: path, Method: method, Modified: w.manifest.CreatedAt.UTC()}
	header.SetMode(0o644)
	return w.zip.CreateHeader(header)
}

// put writes a whole entry of text.
func (w *Writer) put(path string, text []byte) error {
	entry, err := w.create(path, zip.Deflate)
	if err == nil {
		_, err = entry.Write(text)
	}
	return err
}
