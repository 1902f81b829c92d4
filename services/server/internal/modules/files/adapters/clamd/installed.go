package clamd

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Where Debian and Homebrew put clamd and its signatures. An ordinary user's PATH lacks the sbin folders.
var (
	programs      = []string{"clamd", "/usr/sbin/clamd", "/opt/homebrew/sbin/clamd", "/usr/local/sbin/clamd"}
	signatureDirs = []string{"/var/lib/clamav", "/opt/homebrew/var/lib/clamav", "/usr/local/var/lib/clamav"}
)

// Extensions of the files that freshclam downloads, and of the others that hold signatures.
var (
	officialSignatures = []string{".cvd", ".cld"}
	otherSignatures    = []string{
		".cud",
		".hdb",
		".hsb",
		".mdb",
		".msb",
		".ndb",
		".ldb",
		".cdb",
		".cbc",
		".yar",
		".yara",
	}
)

// Preconditions of the private clamd. Uploaders read these texts.
var (
	ErrNotInstalled = errors.New("clamd is not installed: run apt-get install clamav-daemon, or brew install clamav")
	ErrNoSignatures = errors.New(
		"its signatures are missing or incomplete: run freshclam, or set file.scan.signature_dir")
)

// Installed returns clamd and the folder of signatures that the private daemon
// would use, or ErrNotInstalled or ErrNoSignatures. signatureDir is empty for that of the system.
func Installed(signatureDir string) (program, signatures string, err error) {
	for _, candidate := range programs {
		if program, err = exec.LookPath(candidate); err == nil {
			break
		}
	}
	if err != nil {
		return "", "", ErrNotInstalled
	}
	if signatures, err = findSignatures(signatureDir, signatureDirs); err != nil {
		return "", "", err
	}
	return program, signatures, nil
}

// findSignatures takes whatever the operator has put into a folder of their own. One of the system counts only once
// it is complete.
func findSignatures(chosen string, systemDirs []string) (string, error) {
	if chosen != "" && !slices.Contains(systemDirs, filepath.Clean(chosen)) {
		if !holds(chosen, "", officialSignatures) && !holds(chosen, "", otherSignatures) {
			return "", ErrNoSignatures
		}
		return chosen, nil
	}
	for _, dir := range systemDirs {
		if (chosen == "" || dir == filepath.Clean(chosen)) && complete(dir) {
			return dir, nil
		}
	}
	return "", ErrNoSignatures
}

// HasOfficialSignatures reports whether freshclam has filled the system's folder.
func HasOfficialSignatures() bool { return slices.ContainsFunc(signatureDirs, complete) }

// complete reports whether dir has both halves of the official signatures. freshclam fetches them one by one, and
// clamd starts with either.
func complete(dir string) bool {
	return holds(dir, "main.", officialSignatures) && holds(dir, "daily.", officialSignatures)
}

func holds(dir, prefix string, extensions []string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return strings.HasPrefix(e.Name(), prefix) && slices.Contains(extensions, filepath.Ext(e.Name()))
	})
}

// TestSignature is the name under which WriteTestSignatures makes clamd report EICAR.
const TestSignature = "Bothy.Test.EICAR"

// WriteTestSignatures makes dir a folder of signatures that detects EICAR and
// nothing else. It is for tests and the demo, and protects nobody.
func WriteTestSignatures(dir string) error {
	file := filepath.Join(dir, "test-only.ndb")
	// clamd runs under another account than root, whatever the umask.
	return errors.Join(
		os.MkdirAll(dir, 0o700), os.WriteFile(file, fmt.Appendf(nil, "%s:0:*:%x\n", TestSignature, EICAR()), 0o600),
		os.Chmod(dir, 0o755), os.Chmod(file, 0o644), //nolint:gosec // A signature is no secret.
	)
}
