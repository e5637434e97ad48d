package link

import (
	"crypto/subtle"
	"encoding/binary"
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

// challenge returns the number that from must send back. It stays the same while from does, so
// the answer to any copy of the challenge counts.
func (p *path) challenge(from Addr, rand io.Reader) (nonce uint64, ok bool) {
	if !p.probing || p.candidate != from {
		_, err := rand.Read(p.nonce[:])
		p.probing, p.candidate = err == nil, from
	}
	return binary.LittleEndian.Uint64(p.nonce[:]), p.probing
}

// respond moves the path to from if it was challenged and has the right answer.
func (p *path) respond(from Addr, answer []byte) {
	if p.probing && from == p.candidate && subtle.ConstantTimeCompare(answer, p.nonce[:]) == 1 {
		*p = path{addr: from, verified: true}
	}
}
