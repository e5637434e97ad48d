package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPlayersBehindATrustedProxyAreLimitedOneByOne(t *testing.T) {
	const limit = 128
	routes := startWithPage(t, Config{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}}).routes()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.RemoteAddr = "10.0.0.1:9" // as if on another host
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	connect := func(player string) int {
		options := &websocket.DialOptions{HTTPHeader: http.Header{"X-Forwarded-For": {player}}}
		conn, response, err := websocket.Dial(t.Context(), proxy.URL+"/retick/socket", options) //nolint:bodyclose // Dial closes it
		require.NotNil(t, response, err)
		if conn != nil {
			t.Cleanup(func() { _ = conn.CloseNow() })
		}
		return response.StatusCode
	}
	for i := range limit {
		require.Equal(t, http.StatusSwitchingProtocols, connect(fmt.Sprintf("198.51.100.%d, 192.0.2.1", i)))
	}
	assert.Equal(t, http.StatusServiceUnavailable, connect("192.0.2.1"))
	assert.Equal(t, http.StatusSwitchingProtocols, connect("192.0.2.2"))
}

func TestTrustedProxyCannotMakeARequestLocal(t *testing.T) {
	routes := startWithPage(t, Config{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0")}}).routes()
	for _, sender := range []string{"10.0.0.1:9", "127.0.0.1:9"} {
		request, answer := httptest.NewRequest(http.MethodGet, "http://localhost/sessions/main/players", nil), httptest.NewRecorder()
		request.RemoteAddr, request.Header = sender, http.Header{"X-Forwarded-For": {"127.0.0.1"}}
		routes.ServeHTTP(answer, request)
		assert.Equal(t, http.StatusForbidden, answer.Code, sender)
	}
}

func TestTrustedProxyMustBeANetwork(t *testing.T) {
	assert.ErrorContains(t, Config{Setup: walkers, TrustedProxies: []netip.Prefix{{}}}.Validate(), "trusted proxy")
}
