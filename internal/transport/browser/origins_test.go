package browser

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnOriginIsASchemeAndAHost(t *testing.T) {
	for _, bad := range []string{"", "*", "games.example", "https://*.example", "https://a.example/page", "ftp://a.example", "https://me@a.example"} {
		_, err := NewOrigins([]string{bad})
		assert.ErrorContains(t, err, "https://games.example", bad)
	}
}

func TestOnlyListedOriginsMayReadAnswers(t *testing.T) {
	origins, err := NewOrigins([]string{"https://Friend.example:443/"})
	require.NoError(t, err)
	handler := origins.Protect(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	for _, c := range []struct {
		method, origin string
		status         int
		shared         bool
	}{
		{"POST", "", 200, false},
		{"POST", "http://game.example", 200, false},
		{"POST", "https://friend.example", 200, true},
		{"OPTIONS", "https://friend.example", 204, true},
		{"GET", "http://friend.example", 403, false},
		{"POST", "https://foe.example", 403, false},
	} {
		request, answer := httptest.NewRequest(c.method, "http://game.example/join", nil), httptest.NewRecorder()
		request.Header.Set("Origin", c.origin)
		handler.ServeHTTP(answer, request)
		assert.Equal(t, c.status, answer.Code, c)
		assert.Equal(t, c.shared, answer.Header().Get("Access-Control-Allow-Origin") != "", c)
	}
}
