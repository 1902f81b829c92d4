package cli

import (
	"context"
	"fmt"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/instance"
	"example.com/bothy/services/server/internal/wire"
)

type tokenCommand struct {
	Create tokenCreateCommand `cmd:"" help:"Print a new token of a person, agent or app, and nothing else."`
}

type tokenCreateCommand struct {
	Handle  string      `required:"" placeholder:"HANDLE" help:"Whose token it is."`
	Name    string      `default:"command line" help:"What it is for, as lists of tokens show it."`
	Scope   []api.Scope `placeholder:"SCOPE" help:"What an app may do, such as messages:write. Repeat it for several."`
	Expires *string     `placeholder:"WHEN" help:"A duration such as 720h, a date such as 2030-01-31 (00:00 UTC) or an RFC 3339 time. Default: never."`
}

func (c *tokenCreateCommand) Run(ctx context.Context, p *process) error {
	request := api.TokenCreate{Name: c.Name, Scopes: c.Scope}
	for _, scope := range c.Scope {
		if !scope.Valid() {
			return usagef("--scope: %q is not a scope; the schema Scope in the API reference at /docs lists them",
				scope)
		}
	}
	if c.Expires != nil {
		expiry, err := parseExpiry(*c.Expires, time.Now())
		if err != nil {
			return err
		}
		request.ExpiresAt = &expiry
	}
	return p.withModules(ctx, instance.Existing, func(app *wire.App) error {
		token, err := app.Host.TokenFor(ctx, c.Handle, request)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(p.Stdout, token.Token)
		return err
	})
}

func parseExpiry(text string, now time.Time) (time.Time, error) {
	if duration, err := time.ParseDuration(text); err == nil {
		return now.Add(duration), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, usagef(
		"--expires: %q is not a duration such as 720h, a date such as 2030-01-31 or an RFC 3339 time",
		text,
	)
}
