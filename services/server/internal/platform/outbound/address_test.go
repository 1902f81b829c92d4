package outbound

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// These addresses are only values. Nothing here opens a connection.
func TestAddressRule(t *testing.T) {
	t.Parallel()
	rule := addressRule{public: isPublic, allowed: []netip.Prefix{
		netip.MustParsePrefix("10.1.0.0/16"), netip.MustParsePrefix("fd00:1::/32"),
	}}
	for _, tc := range []struct {
		name, addresses string
		https, http     bool
	}{
		{"public", "93.184.215.14 172.32.0.1 100.128.0.1 2606:2800:21f::1", true, false},
		{"public within IPv6", "::ffff:93.184.215.14 64:ff9b::93.184.215.14", true, false},
		{"allowed", "10.1.2.3 ::ffff:10.1.2.3 fd00:1::5 fd00:1::5%eth0", true, true},
		{"private", "10.2.0.1 172.16.0.1 172.31.255.255 192.168.1.1 fd00:2::1 fc00::1 fec0::1", false, false},
		{"loopback", "127.0.0.1 127.255.0.1 ::1", false, false},
		{"unspecified, which reaches the own host", "0.0.0.0 0.1.2.3 ::", false, false},
		{"link-local", "169.254.0.1 169.254.255.255 fe80::1 fe80::1%eth0", false, false},
		{"shared address space", "100.64.0.1 100.127.255.255", false, false},
		{"multicast and reserved", "224.0.0.1 240.0.0.1 255.255.255.255 192.0.0.1 198.18.0.1 ff02::1", false, false},
		{"IPv4 within IPv6", "::ffff:127.0.0.1 ::ffff:169.254.0.1 ::10.2.0.1 ::ffff:0:10.2.0.1", false, false},
		{"NAT64", "64:ff9b::127.0.0.1 64:ff9b::169.254.0.1 64:ff9b::10.2.0.1%eth0 64:ff9b:1::1", false, false},
		{"6to4 and Teredo", "2002:7f00:1::1 2001:0:5db8:d70e::80ff:fffe", false, false},
	} {
		for address := range strings.FieldsSeq(tc.addresses) {
			ip := netip.MustParseAddr(address)
			assert.Equal(t, tc.https, rule.permits("https", ip), "%s: https to %s", tc.name, address)
			assert.Equal(t, tc.http, rule.permits("http", ip), "%s: http to %s", tc.name, address)
		}
	}
	assert.False(t, rule.permits("https", netip.Addr{}))
}
