package cli

// keepCommands save and restore an instance.
type keepCommands struct{}
