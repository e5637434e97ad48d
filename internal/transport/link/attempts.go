package link

import (
	"sync"
	"time"
)

const (
	// attemptLife is how long a welcome is repeated, and how long its keys wait to be confirmed.
	attemptLife = 5 * time.Second
	// maxAttemptsPerToken is how many handshakes one token gets within attemptLife.
	maxAttemptsPerToken = 10
	// The gate as a whole starts one handshake per handshakeInterval, after a burst. That spends
	// about a third of a core on the curve, and lets 1,000 clients in within a second.
	handshakeInterval = time.Millisecond
	handshakeBurst    = 250
	// maxAttempts is all that the rate allows within attemptLife.
	maxAttempts = int(attemptLife/handshakeInterval) + handshakeBurst
	// spentGeneration is the least number of confirmed hellos that are remembered.
	spentGeneration = 1 << 15
)

// helloID is the start of a hello's SHA-256.
type helloID [16]byte

// attempt is a hello that the gate has spent curve operations on.
type attempt struct {
	hello    helloID
	token    tokenID
	deadline time.Duration
	reply    []byte // nil until the welcome is written
	peer     *Peer  // nil unless admitted
}

// attempts remembers recent hellos and rations new ones. Sealed packets never take its lock.
type attempts struct {
	mu       sync.Mutex
	queue    []*attempt // oldest first
	byHello  map[helloID]*attempt
	perToken map[tokenID]int
	// paidUntil runs ahead of the clock by handshakeInterval for each recent handshake.
	paidUntil time.Duration
	// spent holds hellos that led to a connection, so that recordings of a player's earlier
	// connections cannot use up the token's allowance. It forgets a generation at a time.
	spent, spentBefore map[helloID]bool
}

func newAttempts() attempts {
	return attempts{
		byHello:  make(map[helloID]*attempt),
		perToken: make(map[tokenID]int),
		spent:    make(map[helloID]bool),
	}
}

// recall reports whether a hello was seen before, and returns its welcome if that is still of use.
func (a *attempts) recall(now time.Duration, hello helloID, from Addr) (reply []byte, known bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.expire(now)
	try := a.byHello[hello]
	if try == nil {
		return nil, a.spent[hello] || a.spentBefore[hello]
	}
	if try.peer != nil && !try.peer.repeatWelcome(from) {
		return nil, true
	}
	return try.reply, true
}

// begin charges a new hello to its token's allowance and the gate's.
func (a *attempts) begin(now time.Duration, hello helloID, token tokenID) (*attempt, Drop) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byHello[hello] != nil { // another goroutine is answering a copy
		return nil, DropReplayed
	}
	if len(a.queue) == 0 || a.paidUntil < now {
		a.paidUntil = now
	}
	busy := a.paidUntil-now >= handshakeBurst*handshakeInterval
	if busy || len(a.queue) >= maxAttempts || a.perToken[token] >= maxAttemptsPerToken {
		return nil, DropRateLimited
	}
	a.paidUntil += handshakeInterval
	try := &attempt{hello: hello, token: token, deadline: now + attemptLife}
	a.queue = append(a.queue, try)
	a.byHello[hello] = try
	a.perToken[token]++
	return try, kept
}

func (a *attempts) finish(try *attempt, reply []byte, peer *Peer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	try.reply, try.peer = reply, peer
	if peer != nil && a.byHello[try.hello] != try { // it expired while Admit ran
		peer.abandon()
	}
}

func (a *attempts) expire(now time.Duration) {
	for len(a.queue) > 0 && a.queue[0].deadline <= now {
		try := a.queue[0]
		a.queue[0] = nil
		a.queue = a.queue[1:]
		delete(a.byHello, try.hello)
		if a.perToken[try.token]--; a.perToken[try.token] == 0 {
			delete(a.perToken, try.token)
		}
		if try.peer != nil && !try.peer.abandon() {
			a.markSpent(try.hello)
		}
	}
}

func (a *attempts) markSpent(hello helloID) {
	if len(a.spent) >= spentGeneration {
		a.spentBefore, a.spent = a.spent, make(map[helloID]bool)
	}
	a.spent[hello] = true
}
