package app

import (
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/importer"
	"example.com/bothy/services/server/internal/modules/importer/domain"
)

// transferWithFiles is transfer, after and before the deletion of all bytes that have not reached a message.
func (j *job) transferWithFiles(ctx context.Context, targets []*target) error {
	if j.request.DryRun {
		return j.transfer(ctx, targets)
	}
	if err := j.Files.DiscardImports(ctx); err != nil {
		return err
	}
	err := j.transfer(ctx, targets)
	if j.tally.finish().Files.New > 0 {
		j.tally.note("Each file can be opened once the running server has checked it, which it does one at a time.")
	}
	// Once ctx has ended, the lock of this import may belong to the next. What is left then is that one's to delete.
	if ctx.Err() != nil {
		return err
	}
	return errors.Join(err, j.Files.DiscardImports(ctx))
}

// bringFiles replaces the lines of files with the files, in the stored messages of a batch. It makes no difference
// whether this import has stored a message or an earlier one, and each message is a commit of its own.
func (j *job) bringFiles(ctx context.Context, batch []*entry) error {
	entries := map[ids.ID]*entry{}
	for _, e := range batch {
		if len(e.files) > 0 && entries[e.Key] == nil {
			entries[e.Key] = e
		}
	}
	if len(entries) == 0 {
		return nil
	}
	messages, err := j.storedMessages(ctx, slices.Collect(maps.Keys(entries)))
	if err != nil {
		return err
	}
	if j.request.DryRun { // Only a dry run takes a message that is not stored for a new one.
		removed, err := j.queries.Removed(ctx, slices.Collect(maps.Keys(entries)))
		if err != nil {
			return err
		}
		for _, row := range removed {
			delete(entries, row.Key)
		}
	}
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(j.Config.Import.FileWorkers)
	omissions := make([][]importer.Omission, len(batch))
	for i, e := range batch {
		m, stored := messages[e.Key]
		if entries[e.Key] != e || !stored && !j.request.DryRun {
			continue
		} else if !stored {
			m.ContentMd = e.Text
		}
		workers.Go(func() (err error) {
			omissions[i], err = j.bringFilesOf(ctx, e, m)
			return err
		})
	}
	err = workers.Wait()
	for _, omission := range slices.Concat(omissions...) { // in the order of the export
		j.tally.leaveOut(omission.Cause, omission.Place, omission.Detail)
	}
	return err
}

// storedMessages returns those of the messages with these keys that are stored, by key.
func (j *job) storedMessages(ctx context.Context, keys []ids.ID) (map[ids.ID]api.Message, error) {
	locations, err := j.NewMessages.Imported(ctx, keys)
	if err != nil {
		return nil, err
	}
	keyOf := make(map[ids.ID]ids.ID, len(locations))
	for key, location := range locations {
		keyOf[location.ID] = key
	}
	messages, err := j.Messages.Load(ctx, slices.Collect(maps.Keys(keyOf))...)
	byKey := make(map[ids.ID]api.Message, len(messages))
	for _, m := range messages {
		byKey[keyOf[m.ID]] = m
	}
	return byKey, err
}

// arrival is a stored file, and the line that it replaces.
type arrival struct {
	fileID ids.ID
	line   string
}

// bringFilesOf brings those files of an entry whose lines are in its message.
func (j *job) bringFilesOf(ctx context.Context, e *entry, m api.Message) (omissions []importer.Omission, err error) {
	var arrivals []arrival
	var count importer.Count
	lines := domain.FileLines(e.files)
	for i, line := range lines {
		byKey := domain.FileLine(e.files[i].Key)
		if !domain.HasFileLine(m.ContentMd, line) && !slices.Contains(lines, byKey) {
			line = byKey // An earlier export may have withheld the file, and even its name.
		}
		if !domain.HasFileLine(m.ContentMd, line) {
			count.Already++
			continue
		}
		fileID, err := j.storeFile(ctx, e.files[i], m)
		if failure, ok := errors.AsType[domain.FileFailure](err); ok {
			name := domain.Label(e.files[i].Name, domain.MaxTitleChars)
			omission := importer.Omission{Cause: string(failure), Place: e.source.Place, Detail: name}
			omissions = append(omissions, omission)
			continue
		} else if err != nil {
			return omissions, err
		}
		arrivals = append(arrivals, arrival{fileID, line})
	}
	if count.New = int64(len(arrivals)); count.New > 0 && !j.request.DryRun {
		if count.New, err = j.attach(ctx, m.ID, arrivals); err != nil {
			return omissions, err
		}
	}
	j.tally.count(func(r *importer.Report) {
		r.Files.New, r.Files.Already = r.Files.New+count.New, r.Files.Already+count.Already
	})
	return omissions, nil
}

// attach goes by the text as it is under the lock, because the message may have been edited during a download.
func (j *job) attach(ctx context.Context, messageID ids.ID, arrivals []arrival) (attached int64, err error) {
	err = j.DB.Run(ctx, func(ctx context.Context) error {
		attached = 0
		return j.MessageFiles.AddImportedFiles(ctx, messageID, func(m api.Message) (string, error) {
			cmd, text := files.AttachCmd{MessageID: m.ID, ThreadID: m.ThreadID, ChannelID: m.ChannelID}, m.ContentMd
			for _, a := range arrivals {
				if rest, found := domain.WithoutFileLine(text, a.line); found {
					text, cmd.FileIDs = rest, append(cmd.FileIDs, a.fileID)
				}
			}
			if attached = int64(len(cmd.FileIDs)); attached == 0 {
				return text, nil
			}
			return text, j.Files.AttachImports(ctx, cmd)
		})
	})
	if hasLeft(err) {
		return 0, nil
	}
	return attached, err
}
