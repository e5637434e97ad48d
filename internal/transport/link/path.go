package link

import (
	"crypto/subtle"
	"io"
)

// path tracks which address a peer has proved to be its own.
type path struct {
	addr     Addr
	verified bool

	probing   bool
	candidate Addr
	nonce     [responseSize]byte
}

func (p *path) trusts(from Addr) bool { return p.verified && from == p.addr }

// challenge draws the nonce that from must send back, and reports whether it could. It stays the same while
// from does, so the answer to any copy of the challenge counts.
func (p *path) challenge(from Addr, rand io.Reader) bool {
	if !p.probing || p.candidate != from {
		_, err := rand.Read(p.nonce[:])
		p.probing, p.candidate = err == nil, from
	}
	return p.probing
}

// respond moves the path to from if it was challenged and has the right answer.
func (p *path) respond(from Addr, answer []byte) {
	if p.probing && from == p.candidate && subtle.ConstantTimeCompare(answer, p.nonce[:]) == 1 {
		*p = path{addr: from, verified: true}
	}
}
