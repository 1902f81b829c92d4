package clamd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/supervise"
)

// Names within the folder of a daemon. clamd gets them as relative paths, so
// neither the length nor the characters of the data folder matter to it.
const (
	socketName     = "clamd.sock"
	configName     = "clamd.conf"
	signaturesLink = "signatures"
)

// Daemon is a supervised clamd that only this process can reach.
type Daemon struct {
	folder, link *supervise.Scratch
	address      string
	supervisor   *supervise.Supervisor

	dataDir, signatureDir string
	// root is the root folder of the system, which says whether AppArmor confines clamd.
	root fs.FS
}

// StartDaemon starts clamd in a new folder under dataDir, or under ConfinedDir if
// AppArmor allows no other, and does not wait for it. What keeps it from running
// is no error here: State tells, and it starts as soon as that is mended. extra
// are lines that override its configuration.
func StartDaemon(
	ctx context.Context,
	dataDir string,
	settings config.File,
	logger *slog.Logger,
	extra ...string,
) (*Daemon, error) {
	return startDaemon(ctx, os.DirFS("/"), dataDir, settings, logger, extra)
}

func startDaemon(
	ctx context.Context,
	root fs.FS,
	dataDir string,
	settings config.File,
	logger *slog.Logger,
	extra []string,
) (*Daemon, error) {
	if err := supervise.MakeDataDir(dataDir); err != nil {
		return nil, err
	}
	parent, prefix := dataDir, "clamd-"
	if confined(root) && !admitted(root, dataDir) {
		parent, prefix = ConfinedDir, "bothy-clamd-"
		logger.InfoContext(ctx, "clamd works in the temporary folder, because AppArmor keeps it out of data_dir")
	}
	// Each process has a folder of its own, because several workers may share the data folder.
	folder, err := supervise.NewScratch(parent, prefix)
	if err != nil {
		return nil, err
	}
	socket, link, err := supervise.DialPath(filepath.Join(folder.Path, socketName))
	if err != nil {
		return nil, errors.Join(err, folder.Remove())
	}
	d := &Daemon{
		folder:       folder,
		link:         link,
		address:      "unix://" + socket,
		dataDir:      dataDir,
		signatureDir: settings.Scan.SignatureDir,
		root:         root,
	}
	ctx = context.WithoutCancel(ctx)
	d.supervisor = supervise.Start(supervise.Options{
		Name: "clamd", Logger: logger,
		Prepare: func() (supervise.Command, error) { return d.prepare(ctx, settings, extra) },
		Ready: func(ctx context.Context) error {
			_, err := version(ctx, d.address, settings.Scan.ProbeTimeout)
			return err
		},
	})
	return d, nil
}

func (d *Daemon) prepare(ctx context.Context, settings config.File, extra []string) (supervise.Command, error) {
	program, signatures, err := Installed(settings.Scan.SignatureDir)
	if err != nil {
		return supervise.Command{}, err
	}
	account, err := supervise.AccountFor("clamav")
	if err != nil {
		return supervise.Command{}, err
	}
	if err := cmp.Or(account.Admit(ctx, filepath.Dir(d.folder.Path)), account.CheckReach(ctx, signatures)); err != nil {
		return supervise.Command{}, err
	}
	// The folder belongs to clamd's account, so nothing in it may be followed out of it.
	folder, err := os.OpenRoot(d.folder.Path)
	if err != nil {
		return supervise.Command{}, err
	}
	err = errors.Join(
		folder.RemoveAll(signaturesLink), folder.Symlink(signatures, signaturesLink),
		folder.RemoveAll(configName), folder.WriteFile(configName, []byte(configuration(settings, extra)), 0o600),
		folder.Close(), account.Give(filepath.Join(d.folder.Path, configName)), account.Give(d.folder.Path),
	)
	return supervise.Command{
		Path: program, Args: []string{"--config-file=" + configName}, Dir: d.folder.Path, Account: account,
		// It has nothing to save, and after SIGTERM would first finish its scans.
		StopSignal: syscall.SIGKILL,
	}, err
}

// configuration makes clamd report whatever it cannot look into.
func configuration(settings config.File, extra []string) string {
	// clamd takes no more, and the probes need some room.
	const least, most = 1 << 20, 2<<30 - 1
	const expansion = 4
	expanded := min(max(cmp.Or(settings.Scan.MaxExpandedBytes, expansion*settings.MaxUploadBytes), least), most)
	lines := []string{
		"Foreground yes",
		"LocalSocket " + socketName,
		"LocalSocketMode 600",
		"TemporaryDirectory .",
		"DatabaseDirectory " + signaturesLink,
		"AlertExceedsMax yes",
		"AlertEncrypted yes",
		fmt.Sprint("StreamMaxLength ", expanded),
		fmt.Sprint("MaxScanSize ", expanded),
		// Below MaxScanSize, the end of a large entry in an archive is skipped without an alert.
		fmt.Sprint("MaxFileSize ", expanded),
		fmt.Sprint("PCREMaxFileSize ", expanded),
		fmt.Sprint("MaxFiles ", settings.Scan.MaxFiles),
		fmt.Sprint("MaxRecursion ", settings.Scan.MaxRecursion),
		// It flags every e-mail with a link that shows one address and leads to another, as tracking links do.
		"PhishingScanURLs no",
		// Below our own timeout, so that a file that takes too long gets a verdict instead of endless retries.
		fmt.Sprint("MaxScanTime ", max(settings.Scan.Timeout.Milliseconds()*3/4, 1)),
		// The probes must not wait behind the checks.
		fmt.Sprint("MaxThreads ", settings.Scan.Workers+1),
		fmt.Sprint("SelfCheck ", int(settings.Scan.ReloadInterval.Seconds())),
	}
	// Of two lines for one setting, clamd takes the first.
	return strings.Join(slices.Concat(extra, lines), "\n") + "\n"
}

// Address is where the daemon listens, in the form of file.scan.clamd_address.
func (d *Daemon) Address() string { return d.address }

// Wait blocks while clamd loads its signatures. It returns nil if clamd runs.
func (d *Daemon) Wait(ctx context.Context) error { return d.supervisor.Wait(ctx) }

// State says why the daemon is not running, if it is not.
func (d *Daemon) State() domain.ScannerState {
	switch err := d.supervisor.Err(); {
	case err == nil:
		return domain.ScannerState{}
	case errors.Is(err, supervise.ErrStarting):
		return domain.ScannerState{Problem: "The virus scanner is loading its signatures."}
	case errors.Is(err, ErrNotInstalled), errors.Is(err, ErrNoSignatures):
		return domain.ScannerState{Problem: fmt.Sprintf("The virus scanner cannot start, because %v.", err)}
	default:
		return d.failure(d.root, err)
	}
}

// failure explains why clamd does not start on the system whose root folder is root.
func (d *Daemon) failure(root fs.FS, err error) domain.ScannerState {
	if _, ran := errors.AsType[*supervise.ExitError](err); ran && appArmorDenied(root, err.Error()) {
		return domain.ScannerState{
			Problem: "The virus scanner does not start, probably because AppArmor keeps clamd out of its folders. bothy doctor shows the fix.",
			Cause:   fmt.Sprintf("%v. %s", err, appArmorRemedy(d.dataDir, d.signatureDir)),
		}
	}
	return domain.ScannerState{
		Problem: "The virus scanner does not start. bothy doctor shows the cause.",
		Cause:   err.Error(),
	}
}

// Stop ends clamd and removes its folder.
func (d *Daemon) Stop() error {
	d.supervisor.Stop()
	return errors.Join(d.folder.Remove(), d.link.Remove())
}
