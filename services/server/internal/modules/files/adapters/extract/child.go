package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"syscall"

	"example.com/bothy/services/server/internal/modules/files/domain"
)

// childName is the name under which this program is a parser. Its arguments are the format and the two limits.
const childName = "bothy-extract"

// statusFault is the exit status of a child that could not do its work, whatever the file holds.
const statusFault = 1

// failures gives the meaning of the child's other exit statuses.
var failures = map[int]failure{
	2: errDamaged, // Go also ends a program that panics with this status.
	3: errTooComplex,
	4: errEncrypted,
	5: errUnknownEncoding,
}

// The child starts here and not in main, so that every program with this package can be one, also a test binary.
func init() {
	if len(os.Args) == 4 && os.Args[0] == childName {
		// os.Exit would wait for a second under the race detector.
		syscall.Exit(childMain(os.Args[1:], os.Stdin, os.Stdout))
	}
}

func (e *Extractor) runParser(ctx context.Context, format domain.Format, file *os.File, text *collector) error {
	path, err := ownPath()
	if err != nil {
		return err
	}
	s := e.settings
	status, err := e.run(ctx, program{
		path: path,
		args: []string{childName, string(format), fmt.Sprint(s.MaxUnpackedBytes), fmt.Sprint(s.MaxEntries)},
		// The child takes one core at most, and collects its garbage before that counts against its limit.
		env: []string{"GOMAXPROCS=1", fmt.Sprint("GOMEMLIMIT=", s.MemoryBytes/4*3)},
	}, file, text)
	if err != nil || status == 0 {
		return err
	}
	if cause, ok := failures[status]; ok {
		return cause
	}
	return fmt.Errorf("the parser ended with status %d", status)
}

// childMain prints the text of file and returns the exit status.
func childMain(args []string, file *os.File, out io.Writer) int {
	unpackedBytes, bytesErr := strconv.ParseUint(args[1], 10, 64)
	entries, entriesErr := strconv.Atoi(args[2])
	info, statErr := file.Stat()
	if errors.Join(bytesErr, entriesErr, statErr) != nil {
		return statusFault
	}
	err := parse(domain.Format(args[0]), io.NewSectionReader(file, 0, info.Size()), limits{unpackedBytes, entries}, out)
	if err == nil {
		return 0
	}
	for status, cause := range failures {
		if errors.Is(err, cause) {
			return status
		}
	}
	return statusFault
}
