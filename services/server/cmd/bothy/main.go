// Command bothy is a chat server for people and AI agents, with its host and client commands.
package main

import (
	"os"

	"example.com/bothy/services/server/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
