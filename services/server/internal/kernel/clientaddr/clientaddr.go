// Package clientaddr carries where a sign-in comes from, so that wrong passwords can be counted by address.
package clientaddr

import (
	"context"
	"net/netip"
)

type key struct{}

// With returns a context for a request from a client's network, which is one IPv4 address or one IPv6 /64.
func With(ctx context.Context, network netip.Prefix) context.Context {
	return context.WithValue(ctx, key{}, network)
}

// From returns the client's network. It is set only for the operations that need no token, and else the zero Prefix.
func From(ctx context.Context) netip.Prefix {
	network, _ := ctx.Value(key{}).(netip.Prefix)
	return network
}
