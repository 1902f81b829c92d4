package clamd

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Where Linux says that AppArmor is on, and where Debian and Ubuntu keep clamd's profile.
const (
	appArmorSwitch  = "sys/module/apparmor/parameters/enabled"
	appArmorProfile = "etc/apparmor.d/usr.sbin.clamd"
	appArmorLocal   = "etc/apparmor.d/local/usr.sbin.clamd"
	// appArmorDisabled is the link that aa-disable leaves.
	appArmorDisabled = "etc/apparmor.d/disable/usr.sbin.clamd"
)

// ConfinedDir is the one folder in which the profile of Debian and Ubuntu lets any user's clamd write.
const ConfinedDir = "/tmp"

var (
	// denied matches what clamd says when it may not read or write. For its configuration it names no cause.
	denied = regexp.MustCompile(`Permission denied|Can't (open|access|get file status)`)
	// globbing matches the characters that have a meaning in the path of a rule.
	globbing = regexp.MustCompile(`[\\"*?\[\]{}^@]`)
)

// Confined reports whether AppArmor probably limits clamd on this system.
func Confined() bool { return confined(os.DirFS("/")) }

// confined goes by the files of the system, because only root could ask the kernel whether the profile is enforced.
func confined(root fs.FS) bool {
	enabled, _ := fs.ReadFile(root, appArmorSwitch)
	_, missing := fs.Stat(root, appArmorProfile)
	_, notDisabled := fs.Stat(root, appArmorDisabled)
	return strings.TrimSpace(string(enabled)) == "Y" && missing == nil && notDisabled != nil
}

// admitted reports whether the operator or the Debian package has added the rules for dataDir to the profile.
func admitted(root fs.FS, dataDir string) bool {
	local, _ := fs.ReadFile(root, appArmorLocal)
	const uncommented = `(?m)^([^#\n]*[\s"])?`
	// A name that is not UTF-8 does not compile, and has no rule.
	found, _ := regexp.Match(uncommented+regexp.QuoteMeta(rulePath(dataDir)+"/clamd-*/**"), local)
	return found
}

// appArmorDenied reports whether clamd's output looks like the work of AppArmor.
func appArmorDenied(root fs.FS, output string) bool {
	return confined(root) && denied.MatchString(output)
}

// appArmorRemedy says how to admit clamd to its folders. signatureDir is empty for that of the system.
func appArmorRemedy(dataDir, signatureDir string) string {
	rules := []string{rule(dataDir, "clamd-*/", "rw"), rule(dataDir, "clamd-*/**", "rwk")}
	if signatureDir != "" {
		rules = append(rules, rule(signatureDir, "", "r"), rule(signatureDir, "**", "r"))
	}
	return fmt.Sprintf("Add `%s` to /%s, then run `sudo apparmor_parser -r /%s`. Bothy needs no restart.",
		strings.Join(rules, " "), appArmorLocal, appArmorProfile)
}

func rule(dir, below, rights string) string {
	return fmt.Sprintf(`"%s/%s" %s,`, rulePath(dir), below, rights)
}

// rulePath names dir as the kernel does, which is without symbolic links.
func rulePath(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return globbing.ReplaceAllString(dir, `\$0`)
}
