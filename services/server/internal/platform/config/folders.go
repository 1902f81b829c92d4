package config

import (
	"errors"
	"path/filepath"
	"strings"
)

// absolute resolves path against dir. It expands a leading "~", as no shell
// does that in a YAML file or a systemd unit.
func absolute(path, dir, home string) (string, error) {
	if path == "~" || strings.HasPrefix(path, "~/") {
		if home == "" {
			return "", errors.New("starts with ~, but HOME is not set")
		}
		path = filepath.Join(home, path[1:])
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return filepath.Abs(path)
}

// fillFolders supplies the defaults that depend on who runs the server.
func (l *loader) fillFolders(uid int, goos string) {
	if l.cfg.DataDir == "" && !l.refused["data_dir"] {
		home, xdg := l.env["HOME"], l.env["XDG_DATA_HOME"]
		switch {
		case uid == 0:
			l.cfg.DataDir = "/var/lib/bothy"
		case goos == "darwin" && filepath.IsAbs(home):
			l.cfg.DataDir = filepath.Join(home, "Library", "Application Support", "bothy")
		case filepath.IsAbs(xdg):
			l.cfg.DataDir = filepath.Join(xdg, "bothy")
		case filepath.IsAbs(home):
			l.cfg.DataDir = filepath.Join(home, ".local", "share", "bothy")
		default:
			l.problemf("data_dir must be set, because HOME names no folder")
		}
	}
	if l.cfg.File.FS.Root == "" {
		l.cfg.File.FS.Root = filepath.Join(l.cfg.DataDir, "files")
	}
}
