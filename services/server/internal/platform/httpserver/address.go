package httpserver

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// ipv6ClientBits is the network that one IPv6 client has, in which it can take any address.
const ipv6ClientBits = 64

// clientNetwork returns what limits count as one client: the nearest address that is not one of our own proxies.
// Whatever lies further left in X-Forwarded-For is the client's own claim.
func (s *server) clientNetwork(r *http.Request) netip.Prefix {
	proxies := s.Config.HTTP.TrustedProxies
	isProxy := func(address netip.Addr) bool {
		return slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(address) })
	}
	address := parseHop(r.RemoteAddr)
	forwarded := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	if forwarded != "" && !isProxy(address) {
		s.unknownProxy.Do(func() {
			s.Logger.WarnContext(r.Context(), "a request came through a proxy that is not in http.trusted_proxies, "+
				"so all its clients share the limits of one; if the proxy is yours, add its address", "proxy", address)
		})
	}
	for _, hop := range slices.Backward(strings.Split(forwarded, ",")) {
		next := parseHop(hop)
		if !isProxy(address) || !next.IsValid() {
			break
		}
		address = next
	}
	return netip.PrefixFrom(address, min(address.BitLen(), ipv6ClientBits)).Masked()
}

// parseHop reads an address with or without a port, which some proxies add. It returns the zero Addr for other text.
func parseHop(text string) netip.Addr {
	text = strings.TrimSpace(text)
	address, err := netip.ParseAddr(strings.Trim(text, "[]"))
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}
