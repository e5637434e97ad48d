package link

import (
	"sync"
	"time"
)

// Peer is the server's end of one connection. It is safe for concurrent use.
type Peer struct {
	gate  *Gate
	id    uint64
	route uint64

	mu        sync.Mutex
	confirmed bool
	gone      bool
	sealer    sealer
	path      path

	// These come last, so that what every packet needs takes few cache lines.
	deadline time.Duration // for the packet that confirms the keys
	hello    Hello
}

// Route returns the tag that Admit gave.
func (p *Peer) Route() uint64 { return p.route }

// Hello returns what the client presented. Do not modify its slices.
func (p *Peer) Hello() Hello { return p.hello }

// Counts returns how the client's packets have fared.
func (p *Peer) Counts() Counts {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sealer.window.counts()
}

// Seal adds a data packet to the batch. It counts a drop instead if the payload is longer than
// [Gate.MaxPayload], or in the rare case that the peer has yet to prove any address.
//
// Goroutines with a batch each may seal at the same time. For different peers they write no memory in common,
// and the bytes do not depend on how the peers are divided among them.
func (p *Peer) Seal(batch *Batch, payload []byte) {
	if len(payload) > p.gate.MaxPayload() {
		p.gate.drops.count(DropOversized)
		return
	}
	p.seal(batch, typeData, payload)
}

// SealClose adds a packet that ends the connection. It is not acknowledged: send a few.
func (p *Peer) SealClose(batch *Batch, refusal Refusal) {
	var body [1 + MaxDetail]byte
	p.seal(batch, typeClose, appendRefusal(body[:0], refusal))
}

func (p *Peer) seal(batch *Batch, typ packetType, body []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.path.verified {
		p.gate.drops.count(DropUnverified)
		return
	}
	batch.commit(p.path.addr, p.sealer.seal(batch.bytes, typ, body))
}

func (p *Peer) receive(now time.Duration, from Addr, datagram, scratch []byte) (GateEvent, Drop) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.gone || !p.confirmed && now >= p.deadline {
		return GateEvent{}, DropUnknown
	}
	pkt, cause := p.sealer.open(scratch, datagram)
	if cause != kept {
		return GateEvent{}, cause
	}
	from.Local = p.path.addr.Local
	event := GateEvent{Peer: p, ReplyTo: from}
	switch {
	case pkt.typ == typeClose:
		return p.receiveClose(pkt.body)
	case pkt.typ == typeData:
		event.Kind, event.Payload = Data, pkt.body[:len(pkt.body):len(pkt.body)]
		event.Reply = p.challenge(from, pkt)
	case pkt.typ == typePing && len(pkt.body) == pingSize:
		event.Reply = p.answerPing(now, from, pkt)
	case pkt.typ == typeResponse && len(pkt.body) == responseSize:
		p.path.respond(from, pkt.body)
	default:
		return GateEvent{}, DropMalformed
	}
	if !p.confirmed {
		p.confirmed, event.Kind = true, Connected
	}
	return event, kept
}

func (p *Peer) receiveClose(body []byte) (GateEvent, Drop) {
	refusal, ok := parseRefusal(body)
	if !ok {
		return GateEvent{}, DropMalformed
	}
	p.leave()
	if !p.confirmed { // the caller never heard of this peer
		p.confirmed = true
		return GateEvent{}, kept
	}
	return GateEvent{Kind: Closed, Peer: p, Refusal: refusal}, kept
}

func (p *Peer) answerPing(now time.Duration, from Addr, ping packet) []byte {
	if !p.path.trusts(from) {
		return p.challenge(from, ping)
	}
	sent, _ := parseTimes(ping.body)
	return p.sealer.sealTimes(ping.body[:0], typePong, sent, now)
}

// challenge returns a path challenge if the packet calls for one, built in the room behind its
// body. Its nonce is as long as the id that every packet of a client has, so any packet pays for one.
func (p *Peer) challenge(from Addr, pkt packet) []byte {
	if p.path.trusts(from) || !pkt.newest {
		return nil
	}
	if !p.path.challenge(from, &p.gate.rand) {
		p.gate.drops.count(DropNoRandomness)
		return nil
	}
	return p.sealer.seal(pkt.body[len(pkt.body):], typeChallenge, p.path.nonce[:])
}

// repeatWelcome reports whether the welcome may go out again. Once it has gone to two addresses,
// having the keys no longer shows that the first is the client's: it could be a spoofed victim's.
func (p *Peer) repeatWelcome(to Addr) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.confirmed {
		return false
	}
	if to != p.path.addr {
		p.path.verified = false
	}
	return true
}

// abandon removes a peer that never confirmed its keys, and reports whether this was one.
func (p *Peer) abandon() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.confirmed {
		p.leave()
	}
	return !p.confirmed
}

// leave needs p.mu held.
func (p *Peer) leave() {
	p.gone = true
	p.gate.remove(p)
}
