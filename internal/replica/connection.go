package replica

import (
	"errors"
	"fmt"
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/transport/link"
)

// Status is the state of a client's connection.
type Status uint8

// The states. client.Status explains them.
const (
	Connecting Status = iota
	Playing
	Lost
	Closed
)

// ErrNoAnswer is the error of a client whose first handshake times out.
var ErrNoAnswer = errors.New("the server did not answer")

const (
	connectTimeout = 8 * time.Second
	// redial is how long a handshake may take before a new one is tried.
	redial = 2 * time.Second
	// clockSamples is how many round trips are timed before the first input.
	clockSamples = 10
	// goodbyes is how often a close is sent, since nothing acknowledges it.
	goodbyes = 3
)

type connection struct {
	conn     *link.Conn
	instance uint64
	dialed   time.Duration
	// untried is set while a connection that was made outside a frame has yet to send its hello.
	untried bool
	// heard is when the server last said anything.
	heard time.Duration
	// redialing is set from the loss of a connection to the first update over the next.
	redialing bool
	welcome   wire.Welcome
	closed    bool
	err       error
	rtt       estimate
	loss      wire.LossMeter
	datagram  []byte
}

// Status is the state of the connection.
func (c *Client) Status() Status {
	switch {
	case c.closed:
		return Closed
	case !c.pace.started:
		return Connecting
	case c.redialing || c.view.exhausted:
		return Lost
	}
	return Playing
}

// Err says why the client is closed. It is nil before that, and after Close.
func (c *Client) Err() error { return c.err }

// Close says goodbye, which frees the seat at once.
func (c *Client) Close() {
	if c.closed {
		return
	}
	for range goodbyes {
		c.transmit(c.conn.SealClose(c.datagram[:0]))
	}
	c.closed = true
}

func (c *Client) fail(err error) {
	if !c.closed {
		c.Close()
		c.err = err
	}
}

func (c *Client) transmit(datagram []byte) {
	if c.datagram = datagram; len(datagram) > 0 {
		c.sendRaw(datagram)
	}
}

func (c *Client) sendRaw(datagram []byte) {
	c.stats.BytesUp += uint64(len(datagram))
	c.stats.PacketsUp++
	c.config.Send(datagram)
}

func (c *Client) dial(now time.Duration) error {
	hello := wire.Hello{Instance: c.instance, Resume: c.hasSnapshot, Version: c.config.Version}
	conn, err := link.Dial(c.config.Ticket, hello.Bytes(), c.config.Rand)
	if err != nil {
		return err
	}
	if c.conn != nil {
		c.stats.DroppedPackets += c.conn.Drops().Total()
	}
	c.conn, c.dialed, c.redialing = conn, now, c.hasSnapshot
	c.loss.Restart()
	return nil
}

// keepConnected makes a new connection when the server has been silent, until the seat must be gone.
func (c *Client) keepConnected() {
	if c.closed {
		return
	}
	patience, retry := connectTimeout, redial
	if c.game != nil {
		retry = c.rate.Silence()
		patience = max(patience, 2*retry+c.welcome.Freeze)
	}
	if c.untried {
		c.dialed, c.untried = c.now, false
	}
	// The server gets one try even after a long sleep of this program, since only it knows.
	switch silent, waited := c.now-c.heard, c.now-c.dialed; {
	case silent < retry || waited < retry:
	case silent >= patience && c.dialed > c.heard:
		c.fail(c.timeout(silent))
		return
	default:
		c.reconnect(c.now)
	}
	c.conn.Poll(c.now, c.sendRaw)
}

func (c *Client) reconnect(now time.Duration) {
	if err := c.dial(now); err != nil {
		c.fail(err)
	}
}

func (c *Client) timeout(silent time.Duration) error {
	if mismatch := c.conn.VersionMismatch(); mismatch != nil {
		return *mismatch
	}
	if c.game == nil {
		return fmt.Errorf("%w in %v", ErrNoAnswer, silent.Round(time.Second))
	}
	return link.Refusal{Reason: link.TimedOut, Detail: fmt.Sprintf("the server was silent for %v", silent.Round(time.Second))}
}

// Receive takes one datagram, and the time at which it came.
func (c *Client) Receive(arrival time.Duration, datagram []byte) {
	if c.closed {
		return
	}
	c.stats.BytesDown += uint64(len(datagram))
	c.stats.PacketsDown++
	switch event := c.conn.Receive(arrival, datagram); event.Kind {
	case link.Welcomed:
		c.heard = arrival
		if err := c.welcomed(event.Payload); err != nil {
			c.fail(err)
		}
	case link.Pong:
		c.rtt.add(event.RTT, time.Second/clockSamples)
	case link.Data:
		c.heard = arrival
		c.loss.Update(arrival, c.conn.Counts())
		c.readUpdate(arrival, event.Payload)
	case link.Closed, link.Refused:
		if event.Kind == link.Closed && event.Refusal.Reason == link.TimedOut {
			// The server no longer hears this connection, but it keeps the seat for a while.
			c.reconnect(c.now)
			c.untried = true
			return
		}
		c.fail(*event.Refusal)
	}
}

// welcomed sets the game up, on the first connection.
func (c *Client) welcomed(payload []byte) error {
	welcome, err := wire.ParseWelcome(payload)
	switch {
	case err != nil:
		return fmt.Errorf("reading the server's welcome: %w", err)
	case c.game != nil && (welcome.Seed != c.welcome.Seed || welcome.SchemaHash != c.welcome.SchemaHash):
		return link.Refusal{Reason: link.Ended, Detail: "the session has been replaced by another"}
	case c.game != nil:
		return nil
	}
	g, err := game.New(game.Config{Terms: welcome.Terms, Client: true}, c.config.Setup)
	if err != nil {
		return err
	}
	if hash := g.Schema().Hash(); hash != welcome.SchemaHash {
		return link.Refusal{Reason: link.Outdated, Detail: fmt.Sprintf("this client's schema is %016x and the server's is %016x, "+
			"so they declare different components, inputs, events or commands; build both from the same code", hash, welcome.SchemaHash)}
	}
	c.game, c.rate, c.welcome = g, welcome.Rate, welcome
	c.channel = reliable.New(reliable.Config{Start: c.config.StreamStart})
	c.decoder = snapshot.NewDecoder(g.Schema(), c.rate)
	c.ack.Tick = welcome.Tick
	c.exacts = wire.NewExactRing(c.rate, g.ExactWords())
	c.incoming, c.exact = make([]int32, g.ExactWords()), make([]int32, g.ExactWords())
	c.mirror.init(g)
	c.controls.init(g.Inputs())
	c.predict.init(g, int64(c.config.FirstInput))
	return nil
}
