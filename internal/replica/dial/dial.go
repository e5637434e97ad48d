package dial

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/netsim"
)

// Config describes a client and its link.
type Config struct {
	Setup                  func(*game.Game)
	Version, Session, Name string
	Spectate               bool
	// Addr, if set, is used in place of the UDP address that the server gives. A server's own bots need
	// that, since its public address may not lead back to it.
	Addr string
	// Link, if set, impairs both directions, by Seed. Its outages wait for [Conn.ScheduleOutages].
	Link *netsim.Config
	Seed uint64
	// Polled makes a client on the server's own machine cheaper for both; see package polled.
	Polled bool
	// Observe, if set, is called during Update for each datagram that reached the socket, whatever Link
	// then does to it.
	Observe func(Datagram)
	// OnQueue, if set, is the hook of that name for the pipe that [netsim.Link.Narrowed] names. It is called during Update or Close.
	OnQueue func(wait time.Duration, dropped bool)
}

// A Datagram describes one that reached the socket.
type Datagram struct {
	Size int
	// Update is false for the link's own traffic, such as a handshake.
	Update bool
}

// A Conn is the driver of a client on a socket. One goroutine uses it at a time.
type Conn struct {
	Client *driver.Client

	core     *replica.Client
	clock    clock
	servers  []netip.AddrPort
	socket   socket
	impaired *impairment // nil on a plain link
	observe  func(Datagram)
	packet   packet
	closed   bool
}

// Dial asks the server at an HTTP address for a ticket, connects, and returns once the client is playing.
// The context bounds only that. A refusal by the server is a link.Refusal.
func Dial(ctx context.Context, server string, config Config) (*Conn, error) {
	invited, err := join(ctx, server, config)
	if err != nil {
		return nil, err
	}
	return accept(ctx, invited, config)
}

// WithTicket connects to config.Addr with a ticket from a backend, and is otherwise like [Dial]. The ticket
// names the session, the player and the role, so the config's are not used.
func WithTicket(ctx context.Context, token, secret []byte, config Config) (*Conn, error) {
	invited, complete := joinAnswer{Addr: config.Addr, Token: token, Secret: secret}.invitation()
	if !complete {
		return nil, fmt.Errorf("%w: a ticket needs the server's UDP address, a token and a secret of 32 bytes", ErrBadRequest)
	}
	return accept(ctx, invited, config)
}

func accept(ctx context.Context, invited invitation, config Config) (*Conn, error) {
	servers, err := resolve(ctx, cmp.Or(config.Addr, invited.addr))
	if err != nil {
		return nil, err
	}
	c, playing := &Conn{clock: clock{time.Now()}, servers: servers, observe: config.Observe}, false
	if c.socket, err = openRace(servers, c.clock, config.Polled); err != nil {
		return nil, err
	}
	defer func() {
		if !playing { // also if the game's set-up panics
			_ = c.Close()
		}
	}()
	if err := c.connect(ctx, config, invited.ticket); err != nil {
		return nil, err
	}
	playing = true
	return c, nil
}

func (c *Conn) connect(ctx context.Context, config Config, ticket link.Ticket) (err error) {
	send := c.socket.write
	if config.Link != nil {
		c.impaired = impair(c.socket, c.clock, *config.Link, config.Seed)
		send, c.impaired.link.Narrowed().OnQueue = c.impaired.send, config.OnQueue
	}
	c.core, err = replica.New(replica.Config{
		Setup: config.Setup, Version: config.Version, Ticket: ticket, Rand: rand.Reader, Send: send,
	}, c.clock.now())
	if err != nil {
		return err
	}
	c.Client = driver.NewClient(c.core, c)
	return c.awaitPlay(ctx)
}

const (
	// connectingFrame is the length of a frame until the caller runs its own.
	connectingFrame = 10 * time.Millisecond
	// playTimeout is for a server that answers but never lets play begin. The core notices only silence.
	playTimeout = time.Minute
)

func (c *Conn) awaitPlay(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, playTimeout, fmt.Errorf("play did not begin in %v", playTimeout))
	defer cancel()
	frames := time.NewTicker(connectingFrame)
	defer frames.Stop()
	for {
		c.Update()
		switch c.core.Status() {
		case replica.Playing:
			return nil
		case replica.Closed:
			return c.explain(c.core.Err())
		}
		select {
		case <-frames.C:
		case <-ctx.Done():
			return c.explain(fmt.Errorf("gave up connecting: %w", context.Cause(ctx)))
		}
	}
}

// explain names the likely cause of a failure in which nothing came back.
func (c *Conn) explain(err error) error {
	if c.core.Stats().BytesDown > 0 || errors.Is(err, context.Canceled) {
		return err
	}
	tried := make([]string, len(c.servers))
	for i, server := range c.servers {
		tried[i] = server.String()
	}
	return fmt.Errorf("%w: nothing came back from UDP %s; check the firewall, that this is the server's public address, "+
		"and that the server has the key of a backend's ticket", err, strings.Join(tried, " or "))
}

// ScheduleOutages has the link's outages count from origin, which is not before the dial.
func (c *Conn) ScheduleOutages(origin time.Time) {
	if c.impaired != nil {
		c.impaired.scheduleOutages(origin.Sub(c.clock.epoch))
	}
}

// Update gives the core what has come, and runs a frame.
func (c *Conn) Update() { c.core.Frame(c.Receive()) }

// Receive is the first half of Update. It returns the time at which to run the frame.
func (c *Conn) Receive() time.Duration {
	// The bound keeps a flood from holding the frame up for ever.
	for n := 0; n < inboxSize && c.socket.take(&c.packet); n++ {
		c.arrive(c.packet.arrival, c.packet.bytes)
	}
	now := c.clock.now()
	if c.impaired != nil {
		driver.Drain(c.impaired.link.Down, now, c.core.Receive)
	}
	return now
}

func (c *Conn) arrive(arrival time.Duration, datagram []byte) {
	if c.observe != nil {
		c.observe(Datagram{Size: len(datagram), Update: link.IsData(datagram)})
	}
	if c.impaired != nil {
		c.impaired.link.Down.Send(arrival, datagram)
		return
	}
	c.core.Receive(arrival, datagram)
}

// Close says goodbye and frees the socket. Closing again does nothing.
func (c *Conn) Close() error {
	if c.closed {
		return nil
	}
	c.closed = true
	if c.core != nil {
		c.core.Close()
	}
	if c.impaired != nil {
		c.impaired.close()
	}
	return c.socket.close()
}
