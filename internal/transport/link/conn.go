package link

import "time"

// The opening pings, which confirm the connection and sample the server's clock. After quickPings
// the interval doubles up to maxBackoff times.
const (
	wantedPongs  = 10
	pingInterval = 10 * time.Millisecond
	quickPings   = 20
	maxBackoff   = 4
	maxPings     = 64
)

// ConnEvent is the outcome of one datagram.
type ConnEvent struct {
	// Kind is Nothing, Welcomed, Data, Pong, Refused or Closed.
	Kind Kind
	// Payload is set for Welcomed and Data. It is valid until the next Receive.
	Payload []byte
	// RTT and ServerTime are set for Pong. ServerTime is the gate's now when the ping reached it.
	RTT        time.Duration
	ServerTime time.Duration
	// Refusal is set for Refused and Closed, after which the connection does nothing more.
	Refusal *Refusal
}

// Conn is the client's end of a connection. One goroutine uses it at a time. It never gives up by
// itself: timeouts are the caller's.
type Conn struct {
	dialer      *dialer // nil once the handshake is over
	closed      bool
	maxDatagram int
	sealer      sealer
	drops       Drops

	waiting      bool // for due, the time of the next hello or ping
	due          time.Duration
	pings, pongs int
	challenged   bool
	nonce        [responseSize]byte

	opened  [MaxDatagram - Overhead]byte
	control [ClientOverhead + pingSize]byte
}

// Open reports whether the connection has been welcomed and not closed since.
func (c *Conn) Open() bool { return c.dialer == nil && !c.closed }

// MaxPayload returns the most bytes that Seal takes. The welcome sets it.
func (c *Conn) MaxPayload() int { return c.maxDatagram - ClientOverhead }

// Counts returns how the server's packets have fared.
func (c *Conn) Counts() Counts { return c.sealer.window.counts() }

// Drops returns how many datagrams the connection has discarded.
func (c *Conn) Drops() Drops { return c.drops }

// Poll sends what the link itself has due: the hello, the opening pings, or the answer to a path
// challenge. Call it every frame, after Receive. A datagram is valid only during the call to send.
func (c *Conn) Poll(now time.Duration, send func(datagram []byte)) {
	if c.closed {
		return
	}
	if c.challenged {
		c.challenged = false
		send(c.sealer.seal(c.control[:0], typeResponse, c.nonce[:]))
	}
	switch {
	case c.waiting && now < c.due:
	case c.dialer != nil:
		c.waiting, c.due = true, now+helloInterval
		send(c.dialer.nextHello())
	case c.pongs < wantedPongs && c.pings < maxPings:
		c.pings++
		backoff := min(max(c.pings-quickPings, 0), maxBackoff)
		c.waiting, c.due = true, now+pingInterval<<backoff
		send(c.SealPing(c.control[:0], now))
	}
}

// Seal appends a data packet to dst, which must not overlap the payload. It appends nothing if the
// connection is not open, and counts a drop instead if the payload is longer than MaxPayload.
func (c *Conn) Seal(dst, payload []byte) []byte {
	if !c.Open() {
		return dst
	}
	if len(payload) > c.MaxPayload() {
		c.drops[DropOversized]++
		return dst
	}
	return c.sealer.seal(dst, typeData, payload)
}

// SealPing appends a ping to dst, if the connection is open. It is for tracking the server's clock
// after the opening pings.
func (c *Conn) SealPing(dst []byte, now time.Duration) []byte {
	if !c.Open() {
		return dst
	}
	return c.sealer.sealTimes(dst, typePing, now, 0)
}

// SealClose appends a goodbye to dst, if the connection is open. It is not acknowledged: send a few.
func (c *Conn) SealClose(dst []byte) []byte {
	if !c.Open() {
		return dst
	}
	return c.sealer.seal(dst, typeClose, []byte{byte(Left)})
}

// Receive handles one datagram, which it neither changes nor keeps.
func (c *Conn) Receive(now time.Duration, datagram []byte) ConnEvent {
	event, cause := c.dispatch(now, datagram)
	if cause != kept {
		c.drops[cause]++
	}
	return event
}

func (c *Conn) dispatch(now time.Duration, datagram []byte) (ConnEvent, Drop) {
	if len(datagram) == 0 {
		return ConnEvent{}, DropMalformed
	}
	switch typ := packetType(datagram[0]); {
	case len(datagram) > MaxDatagram:
		return ConnEvent{}, DropOversized
	case typ == typeWelcome || typ == typeVersion:
		return c.receiveAnswer(datagram)
	case !isSealed(datagram, Overhead):
		return ConnEvent{}, DropMalformed
	case !c.Open():
		return ConnEvent{}, DropUnknown
	}
	pkt, cause := c.sealer.open(c.opened[:], datagram)
	if cause != kept {
		return ConnEvent{}, cause
	}
	return c.receivePacket(now, pkt)
}

func (c *Conn) receivePacket(now time.Duration, pkt packet) (ConnEvent, Drop) {
	switch {
	case pkt.typ == typeData:
		return ConnEvent{Kind: Data, Payload: pkt.body}, kept
	case pkt.typ == typePong && len(pkt.body) == pingSize:
		sent, serverTime := parseTimes(pkt.body)
		if rtt := now - sent; sent <= now && rtt >= 0 {
			c.pongs++
			return ConnEvent{Kind: Pong, RTT: rtt, ServerTime: serverTime}, kept
		}
	case pkt.typ == typeChallenge && len(pkt.body) == responseSize:
		c.challenged = true
		copy(c.nonce[:], pkt.body)
		return ConnEvent{}, kept
	case pkt.typ == typeClose:
		if refusal, ok := parseRefusal(pkt.body); ok {
			c.closed = true
			return ConnEvent{Kind: Closed, Refusal: refusal}, kept
		}
	}
	return ConnEvent{}, DropMalformed
}
