package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/retick/retick/internal/transport/browser"
)

// operatorOnly returns the guard for routes that show what players must not see, such as where everyone is, or
// that change a session. If the server has an operator key then only that opens them, on this machine too, where
// the sender may be a proxy.
func operatorOnly(key string) func(http.HandlerFunc) http.HandlerFunc {
	keyed, hash := key != "", sha256.Sum256([]byte(key))
	return func(next http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			switch {
			case isFromAnotherPage(r):
				refuse(w, http.StatusForbidden, "forbidden", "this is not served to the pages of other sites")
			case keyed && !presents(r, hash):
				w.Header().Set("WWW-Authenticate", `Basic realm="retick operator"`)
				refuse(w, http.StatusUnauthorized, "unauthorized", "this needs the operator key, as a bearer token or as the password")
			case !keyed && !isLocal(r):
				refuse(w, http.StatusForbidden, "forbidden",
					"without an operator key this is served only on the server's own machine, at localhost and not through a proxy")
			default:
				next(w, r)
			}
		}
	}
}

// presents takes the key as a bearer token, or as the password of any user. It compares hashes, so that it takes
// the same time whatever the lengths.
func presents(r *http.Request, key [sha256.Size]byte) bool {
	_, given, _ := r.BasicAuth()
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = strings.TrimSpace(token)
	}
	hash := sha256.Sum256([]byte(given))
	return subtle.ConstantTimeCompare(hash[:], key[:]) == 1
}

// isFromAnotherPage reports whether a page of another origin has had a browser send the request. The browser
// adds a password that it remembers, and it may be on the server's machine, so neither proves anything. The
// origins that may play are no exception. Following a link is one, since the page learns nothing by that.
func isFromAnotherPage(r *http.Request) bool {
	switch r.Header.Get("Sec-Fetch-Site") {
	case "same-origin", "none":
		return false
	case "": // a program, an old browser, a WebSocket, or plain HTTP to another machine
		origin := r.Header.Get("Origin")
		page, err := url.Parse(origin)
		return origin != "" && (err != nil || page.Host != r.Host)
	}
	return r.Method != http.MethodGet || r.Header.Get("Sec-Fetch-Dest") != "document"
}

// isLocal needs more than a loopback sender. A proxy on this machine sends from loopback for anyone, and so
// does a browser for a foreign page whose name has been pointed at 127.0.0.1. A proxy that adds no header may
// still give itself away by speaking HTTP/1.0, as browsers and tools do not.
func isLocal(r *http.Request) bool {
	sender, err := netip.ParseAddrPort(r.RemoteAddr)
	return err == nil && sender.Addr().IsLoopback() && browser.IsLocalhost(requestHost(r)) && !isForwarded(r.Header) && r.ProtoAtLeast(1, 1)
}

func isForwarded(header http.Header) bool {
	for name := range header {
		if name == "Forwarded" || name == "Via" || name == "X-Real-Ip" || strings.HasPrefix(name, "X-Forwarded-") {
			return true
		}
	}
	return false
}
