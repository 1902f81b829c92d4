package cli

import (
	"fmt"
	"runtime"
)

// version is set by the Makefile, through the linker.
var version = "devel"

type versionCommand struct{}

func (versionCommand) Run(p *process) error {
	_, err := fmt.Fprintf(p.Stdout, "bothy %s (%s, %s/%s)\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
