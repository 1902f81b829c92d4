package config

import (
	"net/netip"
	"time"
)

// Outbound configures the calls that the server makes to other services over HTTP.
type Outbound struct {
	Timeout          time.Duration  `key:"timeout" default:"30s" min:"1ms" doc:"Time limit of one call, with its redirects and the whole answer."`
	MaxResponseBytes int64          `key:"max_response_bytes" default:"8MiB" min:"1KiB" doc:"Largest answer, after it is decompressed."`
	MaxRedirects     int            `key:"max_redirects" default:"5" min:"0" max:"20" doc:"Most redirects that one call follows."`
	AllowNetworks    []netip.Prefix `key:"allow_networks" doc:"Addresses or networks that an address from a user or a file may lead to although they are not public, also over plain http. Anyone who can supply an address can then reach them."`
}
