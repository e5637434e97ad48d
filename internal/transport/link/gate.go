package link

import (
	"cmp"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

const defaultMaxPeers = 1 << 16

// GateConfig configures a [Gate]. Keys, Rand and Admit are required.
type GateConfig struct {
	// Keys open tokens. Several allow rotation.
	Keys []Key
	// Rand is crypto/rand.Reader outside tests. The gate never reads it from two goroutines at once.
	Rand io.Reader
	// Wall reads the clock by which tokens expire. If it is nil, that is the monotonic clock, which read zero at Epoch.
	Wall  func() time.Time
	Epoch time.Time
	// MaxDatagram limits datagrams in both directions. Zero means DefaultDatagram.
	MaxDatagram int
	// MaxPeers limits connections, unconfirmed ones included. Zero means 65,536.
	MaxPeers int
	// Admit decides on an authentic hello. It returns the welcome's payload, of at most MaxWelcome
	// bytes, and a tag for [Peer.Route]; or else a refusal. It runs inside Receive with no lock
	// held. The hello may be a recording, so Admit must not give or take a player slot: that waits
	// for the Connected event, which may never come.
	Admit func(Hello) (welcome []byte, route uint64, refusal *Refusal)
}

// Hello is what a client presents.
type Hello struct {
	Claims
	// Expired is for Admit to weigh, since a player may be allowed back on an old token.
	Expired bool
	Payload []byte
}

// GateEvent is the outcome of one datagram.
type GateEvent struct {
	// Kind is Nothing, Connected, Data or Closed. After Closed the gate has forgotten the peer.
	Kind Kind
	// Peer is set for every authentic packet of a connection, even when Kind is Nothing.
	Peer *Peer
	// Payload is set for Data, and for Connected if the packet carried data.
	Payload []byte
	// Refusal is set for Closed.
	Refusal *Refusal
	// Reply, if not nil, is to be sent to ReplyTo at once, whatever the Kind. It is never larger
	// than the datagram that caused it. Do not modify it.
	Reply   []byte
	ReplyTo Addr
}

// Gate is the server's end of every connection. It is safe for concurrent use.
type Gate struct {
	config   GateConfig
	keys     keyring
	rand     lockedReader
	drops    dropCounters
	attempts attempts

	mu    sync.RWMutex // taken last, and only to touch the map
	peers map[uint64]*Peer
}

// NewGate returns a gate with no connections.
func NewGate(config GateConfig) (*Gate, error) {
	config.MaxDatagram = cmp.Or(config.MaxDatagram, DefaultDatagram)
	config.MaxPeers = cmp.Or(config.MaxPeers, defaultMaxPeers)
	if err := config.validate(); err != nil {
		return nil, err
	}
	keys, err := newKeyring(config.Keys)
	if err != nil {
		return nil, err
	}
	return &Gate{
		config:   config,
		keys:     keys,
		rand:     lockedReader{source: config.Rand},
		attempts: newAttempts(),
		peers:    make(map[uint64]*Peer),
	}, nil
}

func (c GateConfig) validate() error {
	switch {
	case len(c.Keys) == 0:
		return errors.New("a gate needs at least one key")
	case c.Rand == nil:
		return errors.New("a gate needs a random source")
	case c.Admit == nil:
		return errors.New("a gate needs an Admit function")
	case c.MaxDatagram < MinDatagram || c.MaxDatagram > MaxDatagram:
		return fmt.Errorf("the datagram limit is %d bytes, and must be from %d to %d", c.MaxDatagram, MinDatagram, MaxDatagram)
	case c.MaxPeers < 0:
		return fmt.Errorf("the connection limit is %d, and must not be negative", c.MaxPeers)
	}
	return nil
}

// Receive handles one datagram, which it neither changes nor keeps. The event's Payload and Reply
// may point into scratch, which must not overlap the datagram. If scratch has a capacity of
// MaxDatagram, only hellos and closes allocate.
func (g *Gate) Receive(now time.Duration, from Addr, datagram, scratch []byte) GateEvent {
	event, cause := g.dispatch(now, from, datagram, scratch)
	if cause != kept {
		g.drops.count(cause)
	}
	return event
}

func (g *Gate) dispatch(now time.Duration, from Addr, datagram, scratch []byte) (GateEvent, Drop) {
	switch {
	case len(datagram) > g.config.MaxDatagram && (len(datagram) > largeHello || !IsHello(datagram)):
		return GateEvent{}, DropOversized
	case IsHello(datagram):
		reply, cause := g.answerHello(now, from, datagram)
		// A welcome that is too large is kept for the hello's larger copy.
		if reply == nil || len(reply) > len(datagram) {
			return GateEvent{}, cause
		}
		return GateEvent{Reply: reply, ReplyTo: from}, cause
	case !isSealed(datagram, ClientOverhead):
		return GateEvent{}, DropMalformed
	}
	g.mu.RLock()
	peer := g.peers[sealedID(datagram)]
	g.mu.RUnlock()
	if peer == nil {
		return GateEvent{}, DropUnknown
	}
	return peer.receive(now, from, datagram, scratch)
}

// Forget ends a connection without a word: its packets are dropped from now on. The peer can
// still seal, so that a close can be repeated. Forgetting twice is harmless.
func (g *Gate) Forget(peer *Peer) {
	peer.mu.Lock()
	defer peer.mu.Unlock()
	peer.leave()
}

// MaxPayload returns the most bytes that [Peer.Seal] takes.
func (g *Gate) MaxPayload() int { return g.config.MaxDatagram - Overhead }

// Drops returns how many datagrams the gate and its peers have discarded.
func (g *Gate) Drops() Drops { return g.drops.load() }

// Len returns the number of connections, unconfirmed ones included.
func (g *Gate) Len() int {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return len(g.peers)
}

// add reports false if the peer's id is taken.
func (g *Gate) add(peer *Peer) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.peers[peer.id] != nil {
		return false
	}
	g.peers[peer.id] = peer
	return true
}

func (g *Gate) remove(peer *Peer) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.peers[peer.id] == peer {
		delete(g.peers, peer.id)
	}
}

// lockedReader makes a seeded random source safe to share.
type lockedReader struct {
	mu     sync.Mutex
	source io.Reader
}

func (r *lockedReader) Read(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return io.ReadFull(r.source, p)
}

// Identify returns the claims of a ticket, expired or not. It needs the secret, since anyone who saw a
// hello has the token.
func (g *Gate) Identify(token, secret []byte) (Claims, bool) {
	opened, ok := g.keys.open(token)
	if !ok || opened.claims.Account == "" || subtle.ConstantTimeCompare(opened.secret[:], secret) != 1 {
		return Claims{}, false
	}
	return opened.claims, true
}
