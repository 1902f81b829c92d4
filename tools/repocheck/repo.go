package main

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// repo is a working tree and what was found wrong with it.
type repo struct {
	dir      string
	hasGit   bool
	paths    []string          // sorted, relative to dir, with forward slashes
	content  map[string]string // of the regular files among paths
	rules    rules
	outlines map[string]*outline // by folder, once outlineOf has been asked
	findings []string
}

func openRepo(ctx context.Context, dir string) (*repo, error) {
	tree := os.DirFS(dir)
	rules, err := readRules(tree)
	if err != nil {
		return nil, err
	}
	_, err = fs.Stat(tree, ".git")
	r := &repo{
		dir:      dir,
		hasGit:   err == nil,
		content:  map[string]string{},
		rules:    rules,
		outlines: map[string]*outline{},
	}
	paths, err := r.list(ctx)
	if err != nil {
		return nil, err
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		info, err := fs.Lstat(tree, path)
		if err != nil {
			continue // deleted, but still in the index
		}
		r.paths = append(r.paths, path)
		if info.Mode().IsRegular() {
			data, err := fs.ReadFile(tree, path)
			if err != nil {
				return nil, err
			}
			r.content[path] = string(data)
		}
	}
	return r, nil
}

// list includes files that are not yet added, so that a finding comes before the
// commit. A source archive has no git, and is walked.
func (r *repo) list(ctx context.Context) ([]string, error) {
	if r.hasGit {
		out, err := r.git(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
		return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
	}
	var paths []string
	err := fs.WalkDir(os.DirFS(r.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			paths = append(paths, path)
		case path == "bin" || entry.Name() == "node_modules":
			return fs.SkipDir
		}
		return nil
	})
	return paths, err
}

func (r *repo) git(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	//nolint:gosec // the arguments come from this program and its rules file
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stderr = r.dir, &stderr
	// A hook's GIT_DIR or GIT_INDEX_FILE would point git away from r.dir.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !strings.HasPrefix(entry, "GIT_CONFIG")
	})
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}

// reportf records a finding. Line 0 stands for the whole file.
func (r *repo) reportf(path string, line int, format string, args ...any) {
	if line > 0 {
		path = fmt.Sprintf("%s:%d", path, line)
	}
	r.findings = append(r.findings, path+": "+fmt.Sprintf(format, args...))
}

// sources lists the server's files with the given extension, without test data.
func (r *repo) sources(extension string) []string {
	return slices.DeleteFunc(slices.Clone(r.paths), func(path string) bool {
		return !within(path, r.rules.Root) || !strings.HasSuffix(path, extension) ||
			strings.Contains(path, "/testdata/")
	})
}

// within reports whether path is one of the folders or lies below one.
func within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		return path == folder || strings.HasPrefix(path, folder+"/")
	})
}

// lineAt returns the line of text that holds the byte at offset.
func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:offset], "\n")
}
