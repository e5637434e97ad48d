package browser

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Origins decides which pages may use a server: its own, and those on a list. A request with no Origin
// does not come from a page's script, and is let through.
type Origins struct {
	listed map[string]bool
	key    [32]byte
}

// NewOrigins takes origins as browsers write them, such as "https://games.example:8443".
func NewOrigins(list []string) (*Origins, error) {
	o := &Origins{listed: map[string]bool{}}
	_, _ = rand.Read(o.key[:]) // it never fails
	for _, origin := range list {
		u, err := url.Parse(strings.ToLower(strings.TrimSuffix(origin, "/")))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
			strings.Contains(u.Host, "*") || u.String() != u.Scheme+"://"+u.Host {
			return nil, fmt.Errorf("the origin %q must be a scheme and a host with no path or wildcard, as in https://games.example", origin)
		}
		// Browsers leave the usual port out.
		usual := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
		o.listed[strings.TrimSuffix(u.String(), usual)] = true
	}
	return o, nil
}

// Pass is a query that vouches for the origin of a request that Protect has let through. A socket needs it
// where it cannot tell the server's own page by the host: on WebTransport's port, and behind some proxies.
func (o *Origins) Pass(r *http.Request) string { return "pass=" + o.sign(r.Header.Get("Origin")) }

func (o *Origins) sign(origin string) string {
	mac := hmac.New(sha256.New, o.key[:])
	mac.Write([]byte(origin))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func (o *Origins) allows(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	_, host, _ := strings.Cut(origin, "://")
	return origin == "" || o.listed[origin] || strings.EqualFold(host, r.Host) || r.Header.Get("Sec-Fetch-Site") == "same-origin" ||
		hmac.Equal([]byte(r.URL.Query().Get("pass")), []byte(o.sign(origin)))
}

// Protect refuses foreign pages, and lets those on the list read the answers.
func (o *Origins) Protect(next http.Handler) http.Handler {
	unlisted := http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add("Vary", "Origin")
		switch origin := r.Header.Get("Origin"); {
		case o.listed[origin]:
			share(w, r, origin, next)
		case o.allows(r):
			unlisted.ServeHTTP(w, r)
		default:
			refuseOrigin(w)
		}
	})
}

func share(w http.ResponseWriter, r *http.Request, origin string, next http.Handler) {
	w.Header().Set("Access-Control-Allow-Origin", origin)
	if r.Method != http.MethodOptions {
		next.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Access-Control-Allow-Methods", "GET, POST")
	w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
	w.Header().Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
}

func refuseOrigin(w http.ResponseWriter) {
	http.Error(w, "a page from another origin may not use this server, unless the server lists it with --origins", http.StatusForbidden)
}

// IsLocalhost reports whether a host, with no port or brackets, is localhost or a loopback address.
func IsLocalhost(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}
