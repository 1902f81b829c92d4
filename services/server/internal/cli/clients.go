package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/bothy/services/server/client"
)

// clientCommands use the public API and do not read the server's configuration.
type clientCommands struct {
	Send  sendCommand  `cmd:"" help:"Send a message, with files."`
	Agent agentCommand `cmd:"" help:"Add an agent, or run a program as one."`
	MCP   mcpCommand   `cmd:"" name:"mcp" help:"Offer Bothy as MCP tools on standard input and output."`
}

// serverFlags have no flag for the token itself, because every user of a machine can read a command line.
type serverFlags struct {
	URL       string `env:"BOTHY_URL" placeholder:"URL" help:"The server, such as https://chat.example.com."`
	TokenFile string `placeholder:"FILE" help:"Read the token from this file instead of BOTHY_TOKEN."`
}

func (f serverFlags) token() (string, error) {
	source, text := "BOTHY_TOKEN", os.Getenv("BOTHY_TOKEN")
	if f.TokenFile != "" {
		content, err := os.ReadFile(f.TokenFile)
		if err != nil {
			return "", usagef("cannot read the token: %w", err)
		}
		// The decoder replaces what it cannot read, and never fails.
		decoded, _, _ := transform.Bytes(textunicode.BOMOverride(textunicode.UTF8.NewDecoder()), content)
		source, text = f.TokenFile, client.Clean(string(decoded))
	}
	switch token := unquote(text); {
	case token == "" && f.TokenFile == "":
		return "", usagef("set BOTHY_TOKEN to a token, or name a file that holds one with --token-file")
	case token == "":
		return "", usagef("%s is empty, and must hold a token", source)
	case strings.ContainsRune(token, unicode.ReplacementChar):
		return "", usagef("%s is not text in a known encoding; save it as UTF-8", source)
	case !tokenShape.MatchString(token):
		return "", usagef("%s must hold only the token, which is one word that starts with bothy_", source)
	default:
		return token, nil
	}
}

var tokenShape = regexp.MustCompile(`^bothy_[\w-]+$`)

// unquote removes the quotes, spaces and invisible characters around a value. Docker's env files and the Windows
// shell keep quotes as part of the value, and the others come along when it is copied from a page.
func unquote(value string) string {
	return strings.TrimFunc(value, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Quotation_Mark, unicode.Cf) || r == '`'
	})
}

func (f serverFlags) connect() (*client.Conn, error) {
	if f.URL == "" {
		return nil, usagef("set BOTHY_URL to the address of the server, such as https://chat.example.com")
	}
	token, err := f.token()
	if err != nil {
		return nil, err
	}
	conn, err := client.New(unquote(f.URL), token)
	if err != nil {
		return nil, usageError{err}
	}
	return conn, nil
}

// withRetry makes conn keep trying, and says once that it does.
func withRetry(conn *client.Conn, p *process, patience time.Duration) *client.Conn {
	var once sync.Once
	return conn.WithRetry(client.Retry{For: patience, Notify: func(cause error, _ time.Duration) {
		once.Do(func() { fmt.Fprintf(p.Stderr, "bothy: %v; trying again\n", cause) })
	}})
}

// byteSize is a flag such as 64MiB.
type byteSize int64

func (s *byteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size > 1<<50 {
		return errors.New("must be a size such as 64MiB")
	}
	*s = byteSize(size)
	return nil
}
