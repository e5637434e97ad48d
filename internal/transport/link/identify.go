package link

import "crypto/subtle"

// Identify returns the claims of a ticket, expired or not. It needs the secret, since anyone who saw a
// hello has the token.
func (g *Gate) Identify(token, secret []byte) (Claims, bool) {
	opened, ok := g.keys.open(token)
	if !ok || subtle.ConstantTimeCompare(opened.secret[:], secret) != 1 {
		return Claims{}, false
	}
	return opened.claims, true
}
