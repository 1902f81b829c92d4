package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/lifecycle/adapters/postgres/sqlcgen"
)

// maxNameRunes keeps the name of a zip within the 255 bytes that file systems allow.
const maxNameRunes = 50

// Zip is an export that the actor may have. The caller closes Content.
type Zip struct {
	Content    io.ReadSeekCloser
	Name, ETag string
}

// Download opens an export of the caller. One that they may no longer have is withdrawn.
func (s *Exports) Download(ctx context.Context, id ids.ID) (Zip, error) {
	row, err := s.own(ctx, id)
	if err != nil {
		return Zip{}, err
	}
	if row.State == api.ExportStateWithdrawn {
		return Zip{}, errWithdrawn(row.Reason)
	} else if row.State != api.ExportStateReady {
		return Zip{}, errs.New(errs.Conflict, "This export is not ready: its state is %s.", row.State).
			Because("export_not_ready")
	}
	if err := s.checkRights(ctx, row); errors.Is(err, errAccessLost) {
		return Zip{}, s.withdraw(ctx, row, api.ExportReasonAccessLost)
	} else if err != nil {
		return Zip{}, err
	}
	name, err := s.zipName(ctx, row)
	if err != nil {
		return Zip{}, err
	}
	content, err := s.Files.OpenZip(ctx, row.BuildID, row.SizeBytes)
	if errs.Is(err, errs.Gone) {
		return Zip{}, s.withdraw(ctx, row, api.ExportReasonFileLost)
	} else if err != nil {
		return Zip{}, err
	}
	// The sources of a build leave once it is withdrawn, so the check above counts only if it is still the same.
	current, err := s.own(ctx, id)
	if err == nil && current.BuildID != row.BuildID {
		err = errWithdrawn(cmp.Or(current.Reason, api.ExportReasonContentRemoved))
	}
	if err == nil {
		err = s.audit(ctx, "export.downloaded", row)
	}
	if err != nil {
		_ = content.Close() // Nothing was read.
		return Zip{}, err
	}
	return Zip{Content: content, Name: name, ETag: fmt.Sprintf("%q", row.BuildID)}, nil
}

// withdraw takes a ready export back, and returns the answer to its download.
func (s *Exports) withdraw(ctx context.Context, row sqlcgen.Export, reason api.ExportReason) error {
	return cmp.Or(s.DB.Run(ctx, func(ctx context.Context) error {
		if err := s.queries.WithdrawBuild(
			ctx,
			sqlcgen.WithdrawBuildParams{BuildID: row.BuildID, Reason: reason},
		); err != nil {
			return err
		}
		return s.queuePurge(ctx)
	}), errWithdrawn(reason))
}

func errWithdrawn(reason api.ExportReason) error {
	return errs.New(errs.Gone, "This export was withdrawn (%s). Ask for a new one.", reason).Because("export_withdrawn")
}

// zipName is made anew for each download, so that no name is stored with an export.
func (s *Exports) zipName(ctx context.Context, row sqlcgen.Export) (string, error) {
	var subject string
	if row.PersonID != ids.None {
		person, err := s.People.Principal(ctx, row.PersonID)
		if err != nil {
			return "", err
		}
		subject = person.Handle
	} else if channel, err := s.Places.Channel(ctx, row.ChannelID); err != nil {
		return "", err
	} else if subject = channel.Name; channel.Kind == api.ChannelKindDm {
		subject = "conversation"
	}
	words := strings.FieldsFunc(
		subject,
		func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) },
	)
	plain := []rune(cmp.Or(strings.Join(words, "-"), "channel"))
	return fmt.Sprintf(
		"bothy-%s-%s.zip",
		string(plain[:min(len(plain), maxNameRunes)]),
		row.CreatedAt.UTC().Format(time.DateOnly),
	), nil
}
