package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/platform/config"
)

const (
	// staleSignatures is the age at which ClamAV itself calls them outdated.
	staleSignatures = 7 * 24 * time.Hour
	freshclamFix    = "Keep freshclam running where clamd runs: sudo systemctl enable --now clamav-freshclam"
	// privateClamdFlag is the one argument of every clamd that Bothy starts.
	privateClamdFlag = "--config-file=clamd.conf"
)

// checkScanner asks an outside clamd itself. Only the server can reach a
// private one, so there it goes by what the server has reported.
func checkScanner(ctx context.Context, cfg config.Config, reported *api.Scanner, p part) {
	settings := cfg.File.Scan
	if settings.Mode == config.ScanOff {
		p.warn("files are served without a malware check", "Set file.scan.mode to required.")
		return
	}
	if settings.ClamdAddress != "" {
		state := clamd.Outside(settings, clock.System{}).State(ctx)
		if state.Problem != "" {
			p.fail(strings.TrimSpace(state.Problem+" "+state.Cause),
				"Run clamd at file.scan.clamd_address, with the settings of infra/clamd.conf.")
			return
		}
		p.okf("the clamd at %s flags all probes", settings.ClamdAddress)
		checkSignatures(state.SignaturesAt, p)
		return
	}
	switch _, _, err := clamd.Installed(settings.SignatureDir); {
	case err != nil:
		p.fail("the private clamd cannot start, so uploaded files wait",
			"Because "+err.Error()+". Bothy needs no restart.")
	case reported == nil:
		p.warn("clamd is installed, but its state is in the database", "Mend the database first.")
	case !reported.Ready:
		p.fail(
			reported.Detail,
			"Start the server, and give clamd a minute to load. It needs up to 3 GB of memory and, under AppArmor, "+
				"leave to read file.scan.signature_dir (docs/operations/files.md).",
		)
	default:
		p.okf("the private clamd flags all probes")
		checkSignatures(reported.SignaturesAt, p)
	}
	checkSecondClamd(ctx, p)
}

func checkSignatures(builtAt time.Time, p part) {
	switch day := builtAt.Format(time.DateOnly); {
	case builtAt.IsZero():
		p.warn("clamd runs without the official signatures", freshclamFix)
	case time.Since(builtAt) > staleSignatures:
		p.warn("the signatures are from "+day, freshclamFix)
	default:
		p.okf("the signatures are from %s", day)
	}
}

func checkSecondClamd(ctx context.Context, p part) {
	out, err := exec.CommandContext(ctx, "ps", "-A", "-ww", "-o", "pid=", "-o", "args=").Output()
	if err != nil {
		p.warn("cannot look for a second clamd: "+err.Error(), "Install ps: sudo apt-get install procps")
		return
	}
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		if len(words) > 1 && filepath.Base(words[1]) == "clamd" && words[len(words)-1] != privateClamdFlag {
			p.warn(fmt.Sprintf("a second clamd (pid %s) holds its own copy of the signatures in memory", words[0]),
				"Unless another program needs it: sudo systemctl disable --now clamav-daemon.socket clamav-daemon")
		}
	}
}
