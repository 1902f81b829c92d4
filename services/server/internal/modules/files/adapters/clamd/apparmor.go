package clamd

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
)

// Where Linux says that AppArmor is on, and where Debian and Ubuntu keep clamd's profile.
const (
	appArmorSwitch  = "sys/module/apparmor/parameters/enabled"
	appArmorProfile = "etc/apparmor.d/usr.sbin.clamd"
	appArmorLocal   = "etc/apparmor.d/local/usr.sbin.clamd"
)

var (
	// denied matches what clamd says when it may not read or write. For its configuration it names no cause.
	denied = regexp.MustCompile(`Permission denied|Can't (open|access|get file status)`)
	// globbing matches the characters that have a meaning in the path of a rule.
	globbing = regexp.MustCompile(`[\\"*?\[\]{}^@]`)
)

// appArmorDenied reports whether clamd's output looks like the work of AppArmor.
// Only root could ask the kernel whether the profile is enforced.
func appArmorDenied(root fs.FS, output string) bool {
	enabled, _ := fs.ReadFile(root, appArmorSwitch)
	_, err := fs.Stat(root, appArmorProfile)
	return err == nil && strings.TrimSpace(string(enabled)) == "Y" && denied.MatchString(output)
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

// rule names dir as the kernel does, which is without symbolic links.
func rule(dir, below, rights string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return fmt.Sprintf(`"%s/%s" %s,`, globbing.ReplaceAllString(dir, `\$0`), below, rights)
}
