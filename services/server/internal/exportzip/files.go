package exportzip

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"slices"

	"example.com/bothy/services/server/internal/api"
)

// storeAttachments writes the files of a message, and notes in it where they are.
func (w *Writer) storeAttachments(message *Message) error {
	message.Attachments, message.Files = slices.Clone(message.Attachments), nil
	for i := range message.Attachments {
		file := &message.Attachments[i].File
		stored, err := w.store(*file)
		if err != nil {
			return err
		}
		if stored.Withheld != "" {
			// What was made from the bytes is withheld with them.
			file.Transcript, file.Thumbnails = api.Transcript{}, nil
		}
		message.Files = append(message.Files, stored)
	}
	return nil
}

func (w *Writer) store(file api.File) (File, error) {
	stored := File{ID: file.ID, Name: file.OriginalName, Withheld: withheld(file)}
	if stored.Withheld != "" {
		return stored, nil
	}
	content, err := w.source.Open(file)
	if errors.As(err, &stored.Withheld) {
		return stored, nil
	}
	if err != nil {
		return File{}, fmt.Errorf("open file %s: %w", file.ID, err)
	}
	w.files++
	stored.Path = filePath(w.files, file)
	// Most large files are packed already.
	entry, err := w.create(stored.Path, zip.Store)
	if err == nil {
		_, err = io.Copy(entry, content)
	}
	if err = errors.Join(err, content.Close()); err != nil {
		return File{}, fmt.Errorf("copy file %s: %w", file.ID, err)
	}
	return stored, nil
}

// withheld returns why the state of a file keeps it from being served, or "".
func withheld(file api.File) Withheld {
	switch {
	case file.ScanStatus == api.ScanStatusInfected:
		return Quarantined
	case file.UploadState == api.FileUploadStateFailed, file.ScanStatus == api.ScanStatusError:
		return Failed
	case file.UploadState != api.FileUploadStateComplete,
		file.ScanStatus != api.ScanStatusClean && file.ScanStatus != api.ScanStatusSkipped:
		return Unchecked
	}
	return ""
}
