package server

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"

	"github.com/retick/retick/internal/transport/link"
)

// minOperatorKey is in bytes. Nothing limits the rate of guesses, so the length has to.
const minOperatorKey = 16

// validateKeys quotes no key.
func (c Config) validateKeys() error {
	seen := map[uint32]bool{}
	for _, key := range c.TokenKeys {
		switch {
		case seen[key.ID]:
			return fmt.Errorf("two token keys have the id %d; give the new one another", key.ID)
		case key.Secret == [32]byte{}:
			return fmt.Errorf("token key %d is all zeros; give it 32 random bytes", key.ID)
		}
		seen[key.ID] = true
	}
	unfit := strings.ContainsFunc(c.OperatorKey, func(r rune) bool { return r <= ' ' || r > '~' })
	if c.OperatorKey != "" && (unfit || len(c.OperatorKey) < minOperatorKey) {
		return fmt.Errorf("the operator key needs at least %d characters, all ASCII and no spaces; openssl rand -hex 32 makes one", minOperatorKey)
	}
	return nil
}

// keyed reports whether a backend, and not the server itself, gives out the tickets.
func (s *Server) keyed() bool { return len(s.config.TokenKeys) > 0 }

// gateKeys are the backend's or, without one, a key that only this process knows.
func (s *Server) gateKeys() []link.Key {
	if !s.keyed() {
		_, _ = rand.Read(s.key.Secret[:]) // it never fails
		return []link.Key{s.key}
	}
	var keys []link.Key
	for _, key := range s.config.TokenKeys {
		keys = append(keys, link.Key(key))
	}
	return keys
}

// unlessKeyed serves a route that is for guests, and another in its place if the server takes none.
func (s *Server) unlessKeyed(open, keyed http.HandlerFunc) http.HandlerFunc {
	if s.keyed() {
		return keyed
	}
	return open
}

func refuseGuest(w http.ResponseWriter, _ *http.Request) {
	refuse(w, http.StatusForbidden, "forbidden", "this server has a token key and takes no guests; get a ticket from the game's backend")
}

func (s *Server) warnOfKeys() {
	if s.keyed() && s.config.OperatorKey == "" {
		s.config.Logger.Warn("there is no operator key, so every program on this machine can end sessions, and none elsewhere can start one")
	}
}
