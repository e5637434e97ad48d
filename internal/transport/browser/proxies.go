package browser

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Proxies are the networks whose X-Forwarded-For header is believed.
type Proxies []netip.Prefix

// client returns the address that a request counts against. Each proxy appends the address that it heard from, and
// what comes before that is the sender's own claim. So the header is read from its end, and only as far as the first
// address that is not a proxy's.
func (p Proxies) client(r *http.Request) netip.Addr {
	from := parseHop(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		earlier := parseHop(hop)
		if !p.contain(from) || !earlier.IsValid() {
			break
		}
		from = earlier
	}
	return from
}

func (p Proxies) contain(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// parseHop takes an address with or without a port, and returns the zero address for anything else.
func parseHop(text string) netip.Addr {
	text = strings.TrimSpace(text)
	addr, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		addr = withPort.Addr()
	}
	return addr.Unmap().WithZone("")
}
