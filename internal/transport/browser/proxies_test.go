package browser

import (
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestForwardedAddressIsBelievedOnlyAsFarAsTrustedProxiesVouchForIt(t *testing.T) {
	proxies := Proxies{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("fe80::/10")}
	for name, c := range map[string]struct {
		sender  string
		headers []string
		want    string
	}{
		"no proxy":               {"192.0.2.1:9", []string{"192.0.2.2"}, "192.0.2.1"},
		"no header":              {"10.0.0.1:9", nil, "10.0.0.1"},
		"one proxy":              {"10.0.0.1:9", []string{"192.0.2.2"}, "192.0.2.2"},
		"two proxies":            {"10.0.0.1:9", []string{"192.0.2.2, 10.0.0.2"}, "192.0.2.2"},
		"the client's own claim": {"10.0.0.1:9", []string{"127.0.0.1, 10.0.0.3, 192.0.2.2"}, "192.0.2.2"},
		"a line for each hop":    {"10.0.0.1:9", []string{"127.0.0.1", "192.0.2.2"}, "192.0.2.2"},
		"ports":                  {"10.0.0.1:9", []string{"[2001:db8::1]:7, 10.0.0.2:8"}, "2001:db8::1"},
		"mapped and zoned":       {"[fe80::1%eth0]:9", []string{"::ffff:192.0.2.2"}, "192.0.2.2"},
		"not an address":         {"10.0.0.1:9", []string{"192.0.2.2, unknown"}, "10.0.0.1"},
	} {
		request := &http.Request{RemoteAddr: c.sender, Header: http.Header{"X-Forwarded-For": c.headers}}
		assert.Equal(t, c.want, proxies.client(request).String(), name)
	}
}
