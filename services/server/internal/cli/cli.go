// Package cli is the command line of bothy. Each command is a struct whose
// fields are its flags, with a method Run(context.Context, *process) error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/platform/config"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

type commands struct {
	ConfigFile string `name:"config" env:"BOTHY_CONFIG" placeholder:"FILE" help:"YAML configuration of the server. Default: ${service_config}, if you may read it."`

	Serve   serveCommand   `cmd:"" help:"Run the server."`
	Demo    demoCommand    `cmd:"" help:"Show what Bothy does, on a throwaway instance."`
	Setup   setupCommand   `cmd:"" help:"Create the first owner, or get back in."`
	Token   tokenCommand   `cmd:"" help:"Create tokens."`
	Migrate migrateCommand `cmd:"" help:"Apply or list migrations."`
	Config  configCommand  `cmd:"" help:"Check or print the configuration."`
	Doctor  doctorCommand  `cmd:"" help:"Check database, store, scanner, disk and address, and name the fix for each fault."`
	Export  exportCommand  `cmd:"" help:"Write a channel, or the data of a person, to a zip file. The server may be running."`
	Import  importCommand  `cmd:"" help:"Bring in the history of a Slack workspace or a Discord server."`
	backupCommands
	clientCommands
	Version versionCommand `cmd:"" help:"Print the version."`
}

// Main runs the command that args name and returns the exit code: 0, 1 for a
// failure, 2 for wrong usage or configuration.
func Main(args []string) int {
	var root commands
	parser := kong.Must(&root, kong.Name("bothy"), kong.Description("A chat server for people and AI agents."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}), kong.Vars{"service_config": serviceConfig})
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "bothy: %v\nRun `bothy --help` for the commands, or add --help to one of them.\n", err)
		return exitUsage
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	command.BindTo(ctx, (*context.Context)(nil))
	if err := command.Run(
		&process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, configFile: root.ConfigFile},
	); err != nil {
		fmt.Fprintln(os.Stderr, "bothy:", err)
		return exitCode(err)
	}
	return 0
}

// usageError is a fault in how a command was called that the parser cannot see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func exitCode(err error) int {
	if errors.As(err, new(usageError)) || errors.As(err, new(*config.Error)) || errs.Is(err, errs.ValidationFailed) {
		return exitUsage
	}
	return exitFailure
}
