package config

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
)

// Error lists everything that is wrong with a configuration.
type Error struct {
	// Problems has one line for each fault. None contains a configured value.
	Problems []string
}

// Error puts each problem on a line of its own.
func (e *Error) Error() string {
	return "invalid configuration:\n  " + strings.Join(e.Problems, "\n  ")
}

// Load applies the YAML file at path (none if empty) and then environ, given in
// the form of [os.Environ], to the defaults. Every path in the result is
// absolute or empty, and DataDir and File.FS.Root are set. The error is an [*Error].
func Load(path string, environ []string) (Config, error) {
	l := loader{cfg: Default(), env: map[string]string{}, refused: map[string]bool{}}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		l.env[name] = value
	}
	if path != "" {
		l.readFile(path)
	}
	l.readEnvironment()
	l.fillFolders(os.Geteuid(), runtime.GOOS)
	l.crossCheck()
	if len(l.problems) > 0 {
		return Config{}, &Error{Problems: l.problems}
	}
	return l.cfg, nil
}

// loader carries on after a fault, so that one attempt shows them all.
type loader struct {
	cfg      Config
	env      map[string]string
	problems []string
	refused  map[string]bool // keys that do not hold what the user meant
}

func (l *loader) problemf(format string, args ...any) {
	l.problems = append(l.problems, fmt.Sprintf(format, args...))
}

func (l *loader) refuse(where string, k key, err error) {
	l.refused[k.name] = true
	l.problemf("%s: %s %v", where, k.name, err)
}

// apply sets one key. where tells the user which line or variable did it, and a
// relative path starts at dir.
func (l *loader) apply(where string, k key, items []string, dir string) {
	var err error
	if k.isPath() && len(items) == 1 {
		items[0], err = absolute(items[0], dir, l.env["HOME"])
	}
	if err == nil {
		err = k.set(&l.cfg, items)
	}
	if err != nil {
		l.refuse(where, k, err)
	}
}

func (l *loader) readEnvironment() {
	var known []string
	for _, k := range schema {
		known = append(known, k.envName())
	}
	for _, name := range slices.Sorted(maps.Keys(l.env)) {
		if i := slices.Index(known, name); i >= 0 {
			l.apply(name, schema[i], schema[i].split(l.env[name]), ".")
			if l.refused[schema[i].name] {
				l.noteOddSpace(name, l.env[name])
			}
		} else if meantAsKey(name, known) {
			l.problemf("%s: unknown variable%s", name, suggestion(name, known))
		}
	}
}

// meantAsKey tells a misspelled key from the other variables with our prefix:
// those of the client commands and the tests, and those that Kubernetes sets for
// a service named bothy. BOTHY_DATABASE_URL counts as misspelled, since ignoring
// it would start the server on an empty private database.
func meantAsKey(name string, known []string) bool {
	if !strings.HasPrefix(name, envPrefix) || strings.HasPrefix(name, envPrefix+"TEST_") {
		return false
	}
	return strings.Contains(name, "__") ||
		slices.ContainsFunc(known, func(k string) bool { return letters(k) == letters(name) })
}
