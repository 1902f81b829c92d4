package cli

import (
	"cmp"
	"fmt"
)

type configCommand struct {
	Check configCheckCommand `cmd:"" help:"List everything that is wrong with the configuration."`
	Print configPrintCommand `cmd:"" help:"Print every setting in effect as YAML, with secrets masked."`
}

type configCheckCommand struct{}

func (configCheckCommand) Run(p *process) error {
	if _, _, err := p.load(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(p.Stdout,
		"The configuration is valid (%s, and the environment).\n", cmp.Or(p.configFile, "the defaults"))
	return err
}

type configPrintCommand struct{}

func (configPrintCommand) Run(p *process) error {
	cfg, _, err := p.load()
	if err != nil {
		return err
	}
	return cfg.Print(p.Stdout)
}
