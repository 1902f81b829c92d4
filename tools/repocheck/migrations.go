package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// lockName is the file that lists each migration's hash, in the format of sha256sum.
const lockName = "migrations.sha256"

var (
	lockEntry  = regexp.MustCompile(`(?m)^([0-9a-f]{64})  (\S+)$`)
	addedEntry = regexp.MustCompile(`(?m)^\+([0-9a-f]{64})  (\S+)$`)
)

func (r *repo) migrationsDir() string { return r.rules.Root + "/migrations" }
func (r *repo) lockPath() string      { return r.migrationsDir() + "/" + lockName }

func (r *repo) migrations() []string {
	return slices.DeleteFunc(r.sources(".sql"), func(file string) bool { return !within(file, r.migrationsDir()) })
}

func (r *repo) hash(file string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(r.content[file])))
}

// firstHashes maps each name to its earliest hash, so that undoing a committed
// change makes the check pass again.
func firstHashes(entry *regexp.Regexp, text string) map[string]string {
	hashes := map[string]string{}
	for _, match := range slices.Backward(entry.FindAllStringSubmatch(text, -1)) {
		hashes[match[2]] = match[1]
	}
	return hashes
}

func (r *repo) checkMigrations(ctx context.Context) error {
	locked := firstHashes(lockEntry, r.content[r.lockPath()])
	for i, file := range r.migrations() {
		if want := fmt.Sprintf("%05d_", i+1); !strings.HasPrefix(path.Base(file), want) {
			r.reportf(file, 0, "must start with %s: migrations are numbered without gaps", want)
		}
		if locked[path.Base(file)] == "" {
			r.reportf(file, 0, "is not in %s; run go run ./tools/repocheck -lock-migrations", lockName)
		}
	}
	r.requireUnchanged(locked, lockName)
	if !r.hasGit {
		return nil
	}
	// Only first parents count: a side branch may have renumbered its migration
	// before it was merged.
	history, err := r.git(ctx, "log", "--reverse", "--first-parent", "--diff-merges=first-parent", "--format=",
		"--patch", "--no-color", "--no-ext-diff", "--ignore-missing", "HEAD", "--", r.lockPath())
	if err != nil {
		return err
	}
	committed := firstHashes(addedEntry, history)
	for name, hash := range locked {
		if committed[name] == hash {
			delete(committed, name) // checked above
		}
	}
	r.requireUnchanged(committed, "the git history of "+lockName)
	return nil
}

func (r *repo) requireUnchanged(hashes map[string]string, source string) {
	for _, name := range sortedKeys(hashes) {
		file := r.migrationsDir() + "/" + name
		if _, exists := r.content[file]; !exists {
			r.reportf(file, 0, "is gone, but stands in %s; restore it", source)
		} else if r.hash(file) != hashes[name] {
			r.reportf(file, 0, "differs from its hash in %s; restore it and add a new migration", source)
		}
	}
}

// lockMigrations appends the migrations that have no entry, and never changes one.
func (r *repo) lockMigrations() error {
	text := r.content[r.lockPath()]
	locked := firstHashes(lockEntry, text)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	for _, file := range r.migrations() {
		if locked[path.Base(file)] == "" {
			text += r.hash(file) + "  " + path.Base(file) + "\n"
		}
	}
	//nolint:gosec // a source file, for all to read
	return os.WriteFile(filepath.Join(r.dir, r.lockPath()), []byte(text), 0o644)
}
