package link

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/flynn/noise"
)

// answerHello runs the checks from the cheapest to the dearest. Only a new hello from someone who
// knows the ticket's secret counts against an allowance or reaches the curve.
func (g *Gate) answerHello(now time.Duration, from Addr, datagram []byte) ([]byte, Drop) {
	parts, ok := splitHello(datagram)
	if !ok || parts.version == Version && (len(datagram) < MinDatagram || len(datagram) > largeHello) {
		return nil, DropMalformed
	}
	cred, ok := g.keys.open(parts.token)
	if !ok {
		return nil, DropBadToken
	}
	if parts.version != Version {
		return binary.LittleEndian.AppendUint16(startAnswer(typeVersion, datagram), Version), DropOtherVersion
	}
	if !parts.unpad() {
		return nil, DropMalformed
	}
	id := parts.id()
	if reply, known := g.attempts.recall(now, id, from); known {
		if reply == nil {
			return nil, DropReplayed
		}
		return reply, kept
	}
	state, payload, cause := g.readHello(parts, cred)
	if cause != kept {
		return nil, cause
	}
	try, cause := g.attempts.begin(now, id, cred.id)
	if cause != kept {
		return nil, cause
	}
	expired := !g.wallTime(now).Before(cred.claims.Expires)
	hello := Hello{Claims: cred.claims, Expired: expired, Payload: payload}
	peer := &Peer{gate: g, hello: hello, deadline: try.deadline, path: path{addr: from, verified: true}}
	reply, admitted, cause := g.writeWelcome(state, startAnswer(typeWelcome, datagram), peer)
	if !admitted {
		peer = nil
	}
	g.attempts.finish(try, reply, peer)
	return reply, cause
}

func (g *Gate) wallTime(now time.Duration) time.Time {
	if g.config.Wall != nil {
		return g.config.Wall()
	}
	return g.config.Epoch.Add(now)
}

// readHello authenticates a hello with hashes and one decryption.
func (g *Gate) readHello(parts helloParts, cred credential) (*noise.HandshakeState, []byte, Drop) {
	state, err := newNoise(false, cred.secret, parts.prologue, &g.rand)
	if err != nil {
		return nil, nil, DropBadToken
	}
	payload, _, _, err := state.ReadMessage(nil, parts.message)
	if err != nil {
		return nil, nil, DropForged
	}
	if len(payload) > MaxHello {
		return nil, nil, DropMalformed
	}
	return state, payload, kept
}

// writeWelcome appends the gate's decision to header. An admitted peer gets its keys and its place.
func (g *Gate) writeWelcome(state *noise.HandshakeState, header []byte, peer *Peer) (reply []byte, admitted bool, cause Drop) {
	var id [8]byte
	if _, err := g.rand.Read(id[:]); err != nil {
		return nil, false, DropNoRandomness
	}
	peer.id = binary.LittleEndian.Uint64(id[:])
	body, admitted := g.decide(peer)
	if body == nil {
		return nil, false, DropUndecided
	}
	reply, receive, send, err := state.WriteMessage(header, body)
	if err != nil { // the client's public key is a point of low order
		return nil, false, DropForged
	}
	if !admitted {
		return reply, false, kept
	}
	if peer.sealer, err = newSealer(send, receive); err != nil || !g.add(peer) {
		return nil, false, DropNoRandomness
	}
	return reply, true, kept
}

// decide returns the body of the welcome, or nil if there is to be none.
func (g *Gate) decide(peer *Peer) (body []byte, admitted bool) {
	if g.Len() >= g.config.MaxPeers {
		return appendRefusal(nil, Refusal{Reason: Full, Detail: "the server has reached its connection limit"}), false
	}
	if peer.hello.Account == "" { // its holders would replace each other
		return appendRefusal(nil, Refusal{Reason: Failed, Detail: "the ticket has no account; the backend must give each player one"}), false
	}
	payload, route, refusal := g.config.Admit(peer.hello)
	if refusal != nil && refusal.Reason == Undecided {
		return nil, false
	}
	if refusal != nil {
		return appendRefusal(nil, *refusal), false
	}
	if limit := min(MaxWelcome, g.config.MaxDatagram-WelcomeOverhead); len(payload) > limit {
		detail := fmt.Sprintf("the server's welcome has %d bytes, and the limit is %d", len(payload), limit)
		return appendRefusal(nil, Refusal{Reason: Failed, Detail: detail}), false
	}
	peer.route = route
	return admission{id: peer.id, maxDatagram: g.config.MaxDatagram, payload: payload}.encode(), true
}
