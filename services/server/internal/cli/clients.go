package cli

// clientCommands use the public API and do not read the server's configuration.
type clientCommands struct{}
