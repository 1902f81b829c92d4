package app

import (
	"context"
	"fmt"
	"runtime/debug"

	"example.com/bothy/services/server/internal/modules/files/domain"
)

// examineSafely is examine, but gives up on a file that makes a parser panic or keeps ending the process. Either
// would happen again in every round.
func (s *Service) examineSafely(
	ctx context.Context,
	file record,
	head []byte,
	problem string,
	verdict domain.Verdict,
) (end outcome, err error) {
	// After half as many lapses makeThumbnails stops decoding, which may be enough.
	if file.FileUploadSession.CheckLapses >= 2*int64(s.settings.Scan.AttemptsMax) {
		s.Logger.WarnContext(ctx, "the process has died too often during the check of a file", "file_id", file.ID)
		return s.unexamined(ctx, file, problem, verdict), nil
	}
	defer func() {
		if cause := recover(); cause != nil {
			s.logPanic(ctx, file, cause)
			end, err = s.unexamined(ctx, file, problem, verdict), nil
		}
	}()
	return s.examine(ctx, file, head, problem, verdict)
}

// logPanic logs only the type of the panic's value, which may quote the file.
func (s *Service) logPanic(ctx context.Context, file record, cause any) {
	s.Logger.ErrorContext(ctx, "a parser panicked",
		"file_id", file.ID, "type", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
}

// unexamined ends a round without any parser. What the scanner has found stands. A file that would have been served
// goes into quarantine as it was uploaded, because nobody knows its type or whether it is encrypted.
func (s *Service) unexamined(ctx context.Context, file record, problem string, verdict domain.Verdict) (end outcome) {
	file.MimeType, file.LocationMayRemain = "application/octet-stream", true
	switch {
	case problem != "":
		end = outcome{wait: problem, scannerAway: true}
	case !verdict.Finding.Decisive() && !s.givenUp(file):
		end = s.awaitVerdict(ctx, file, verdict)
	case verdict.Finding == domain.Clean, verdict.Finding == domain.Skipped:
		end = concluded(file, domain.Verdict{Finding: domain.Unreadable})
	default:
		end = concluded(file, verdict)
	}
	end.locationMayRemain = true
	return end
}
