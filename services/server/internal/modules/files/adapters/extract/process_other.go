//go:build !linux

package extract

import "os"

// ownPath names the program's file. After an upgrade that is the new version, which takes the same arguments.
func ownPath() (string, error) { return os.Executable() }

// confine has nothing to do, because macOS writes no core files unless it is asked to.
func confine(int) {}
