package supervise

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// Account is who a child runs as. The zero value is this process's own user.
type Account struct {
	name       string
	credential *syscall.Credential
}

// AccountFor picks the account for a child that works in a folder. An ordinary
// user's children run as that user. Root's run as the owner of the first of
// dirs that belongs to another user, so that sudo leaves nothing behind that
// the owner cannot open; else as the preferred account; else as nobody.
func AccountFor(preferred string, dirs ...string) (Account, error) {
	if os.Geteuid() != 0 {
		return Account{}, nil
	}
	for _, dir := range dirs {
		if uid, _, err := owner(dir); err == nil && uid != 0 {
			if found, err := user.LookupId(strconv.Itoa(uid)); err == nil {
				return accountOf(found)
			}
		}
	}
	for _, name := range []string{preferred, "nobody"} {
		if found, err := user.Lookup(name); err == nil {
			return accountOf(found)
		}
	}
	return Account{}, fmt.Errorf(
		"helper programs must not run as root, and there is no account %q or \"nobody\": create one, or run Bothy as an ordinary user",
		preferred,
	)
}

func accountOf(u *user.User) (Account, error) {
	// Parsed as signed, because nobody is -2 on macOS.
	uid, uidErr := strconv.Atoi(u.Uid)
	gid, gidErr := strconv.Atoi(u.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return Account{}, fmt.Errorf("account %s: %w", u.Username, err)
	}
	//nolint:gosec // Ids have 32 bits.
	return Account{name: u.Username, credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, nil
}

func owner(path string) (uid, gid int, err error) {
	var stat syscall.Stat_t
	err = syscall.Stat(path, &stat)
	return int(stat.Uid), int(stat.Gid), err
}

// Give makes the account the owner of path. It does not follow a link.
func (a Account) Give(path string) error {
	if a.credential == nil {
		return nil
	}
	return os.Lchown(path, int(a.credential.Uid), int(a.credential.Gid))
}

// Admit lets the account pass through dir, which must be a folder of ours,
// without letting it list dir. The folders above are only checked.
func (a Account) Admit(ctx context.Context, dir string) error {
	if !a.barredFrom(ctx, dir) {
		return nil
	}
	if err := a.CheckReach(ctx, filepath.Dir(dir)); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	return os.Chmod(dir, info.Mode()|0o011)
}

// CheckReach fails if the account cannot enter dir, and names the folder on
// the way that stops it.
func (a Account) CheckReach(ctx context.Context, dir string) error {
	if !a.barredFrom(ctx, dir) {
		return nil
	}
	barrier, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	for parent := filepath.Dir(barrier); parent != barrier && a.barredFrom(ctx, parent); parent = filepath.Dir(parent) {
		barrier = parent
	}
	return fmt.Errorf(
		"under root, helper programs run as the user %s, who may not enter %q: use a place outside that folder, allow it with chmod o+x, or run Bothy as an ordinary user",
		a.name,
		barrier,
	)
}

// barredFrom asks the kernel instead of reading mode bits, which miss ACLs.
func (a Account) barredFrom(ctx context.Context, dir string) bool {
	if a.credential == nil {
		return false
	}
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", ":")
	cmd.Dir, cmd.Env = dir, []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: a.credential}
	return errors.Is(cmd.Run(), fs.ErrPermission)
}
