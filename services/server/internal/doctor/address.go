package doctor

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"example.com/bothy/services/server/internal/instance"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/outbound"
)

func checkAddress(ctx context.Context, cfg config.Config, p part) {
	client := outbound.Trusted(cfg.Outbound)
	// A redirect means that the address is not the one in the browser, which then counts as another origin.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	settings := cfg.HTTP
	local := instance.LocalURL(settings.Listen)
	if err := askReady(ctx, client, local); err != nil {
		p.fail(err.Error(),
			"Start `bothy serve` (the package: sudo systemctl start bothy) and read its log, or correct http.listen.")
	} else {
		p.okf("the server is ready at %s", local)
	}
	if settings.PublicURL != "" {
		if err := askReady(ctx, client, settings.PublicURL); err != nil {
			p.fail(
				err.Error(),
				"Check the name and certificate of http.public_url, and that the proxy forwards to "+local+".",
			)
		} else {
			p.okf("the server is ready at %s", settings.PublicURL)
		}
	}

	host, _, _ := net.SplitHostPort(settings.Listen) // The configuration admits no other form.
	switch secure := strings.HasPrefix(settings.PublicURL, "https://"); {
	case secure && len(settings.TrustedProxies) == 0:
		p.warn("no proxy is trusted, so all who sign in share one rate limit",
			"Put the address of the proxy into http.trusted_proxies.")
	case !secure && host != "localhost" && !net.ParseIP(host).IsLoopback():
		p.warn("passwords and tokens cross the network unencrypted",
			"Put a TLS proxy in front and set http.public_url (docs/operations/install.md).")
	}
}

func askReady(ctx context.Context, client *http.Client, base string) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	const ready = "ok\n"
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(len(ready))+1))
	if err == nil && (response.StatusCode != http.StatusOK || string(body) != ready) {
		err = fmt.Errorf("%s answers with status %d, and not like a Bothy that is ready",
			request.URL, response.StatusCode)
	}
	return err
}
