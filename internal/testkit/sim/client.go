package sim

import (
	"cmp"
	"container/heap"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"time"

	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/netsim"
)

// ClientConfig describes one client.
type ClientConfig struct {
	// Config may set switches. An empty Setup or Version is the session's, and an empty Rand the run's.
	replica.Config
	// Account defaults to one of its own, and Data is the token's.
	Account, Data string
	Role          link.Role
	Link          netsim.Config
	// FPS is frames a second. Zero means 60.
	FPS int
	// Phase is the time of the first frame from now. Zero means a seeded part of a frame.
	Phase time.Duration
	// Bot is called once the client plays, and what it returns before each later frame.
	Bot func(c *driver.Client, seed uint64) func()
}

// Core is a production client's core.
type Core = replica.Client

// A Client is a core with its link and its frames, of which it is the driver.
type Client struct {
	*Core
	// Client converts to the public type.
	Client  *driver.Client
	Account string
	Ticket  link.Ticket
	Link    *netsim.Link
	// BeforeFrame runs after the bot has set the input, and AfterFrame when the frame is drawn.
	BeforeFrame, AfterFrame func()
	// OnReceive sees each datagram that reaches the client, before the core does.
	OnReceive func(arrival time.Duration, datagram []byte)

	sim    *Sim
	config ClientConfig
	number int
	seed   uint64
	addr   link.Addr
	think  func()
	// The next frame is the count'th after first.
	first, next time.Duration
	count       int64
	stalled     time.Duration
}

// tokenLife is short enough that tests of reconnecting also use an expired token.
const tokenLife = 10 * time.Second

// Join adds a client, which connects as time passes.
func (s *Sim) Join(config ClientConfig) (*Client, error) {
	if err := config.Link.Validate(); err != nil {
		return nil, err
	}
	config.FPS = cmp.Or(config.FPS, 60)
	if config.FPS < 1 || config.FPS > 1000 {
		return nil, fmt.Errorf("a client can draw from 1 to 1000 frames a second, not %d", config.FPS)
	}
	c := &Client{sim: s, config: config, seed: s.random.Uint64(), Link: netsim.NewLink(config.Link, s.random.Uint64())}
	c.ChangeAddress()
	c.number = int(s.addrs)
	c.Account = cmp.Or(config.Account, fmt.Sprint("player-", c.number))
	claims := link.Claims{Account: c.Account, Role: config.Role, Data: []byte(config.Data), Expires: epoch().Add(s.now + tokenLife)}
	core := config.Config
	var err error
	if c.Ticket, err = link.Issue(s.key, claims, s.keys); err != nil {
		return nil, err
	}
	if core.Setup == nil {
		core.Setup = s.config.Session.Setup
	}
	core.Ticket, core.Version = c.Ticket, cmp.Or(core.Version, s.config.Session.Version)
	core.Rand, core.Send = cmp.Or[io.Reader](core.Rand, s.keys), func(datagram []byte) { c.Link.Up.Send(s.now, datagram) }
	if c.Core, err = replica.New(core, s.now); err != nil {
		return nil, err
	}
	c.Client = driver.NewClient(c.Core, c)
	c.first = s.now + cmp.Or(config.Phase, time.Duration(s.random.Int64N(int64(time.Second)/int64(config.FPS))))
	c.next = c.first
	s.Clients = append(s.Clients, c)
	heap.Push(&s.frames, c)
	return c, nil
}

// Remove ends a client's program without a goodbye. What it has sent and not yet delivered is lost.
func (s *Sim) Remove(c *Client) {
	if i := slices.Index(s.frames, c); i >= 0 {
		heap.Remove(&s.frames, i)
		s.Clients = slices.DeleteFunc(s.Clients, func(other *Client) bool { return other == c })
		delete(s.byAddr, c.addr)
	}
}

// ChangeAddress moves the client to a new address, as a NAT may. What is sent to the old one is lost.
func (c *Client) ChangeAddress() {
	s := c.sim
	delete(s.byAddr, c.addr)
	s.addrs++
	c.addr = link.Addr{AddrPort: netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, byte(s.addrs >> 16), byte(s.addrs >> 8), byte(s.addrs)}), 7777)}
	s.byAddr[c.addr] = c
}

// Stall stops the client's frames for a while, as a hitch or a hidden window would.
func (c *Client) Stall(d time.Duration) { c.stalled = c.sim.now + d }

func (c *Client) schedule() {
	c.count++
	c.next = c.first + time.Duration(c.count*int64(time.Second)/int64(c.config.FPS))
}

func (c *Client) frame() {
	if c.sim.now < c.stalled {
		return
	}
	if c.think == nil && c.config.Bot != nil && c.Status() == replica.Playing {
		c.think = c.config.Bot(c.Client, c.seed)
	}
	if c.think != nil {
		c.think()
	}
	if c.BeforeFrame != nil {
		c.BeforeFrame()
	}
	c.Update()
	if c.AfterFrame != nil {
		c.AfterFrame()
	}
}

// Update gives the core what has come through the link, and runs a frame.
func (c *Client) Update() {
	s := c.sim
	// The server answers a handshake or a ping at once. Anything else can wait for its tick.
	if c.Status() != replica.Playing && s.now >= s.stalled {
		s.collect(c)
		s.open()
	}
	driver.Drain(c.Link.Down, s.now, func(arrival time.Duration, datagram []byte) {
		if c.OnReceive != nil {
			c.OnReceive(arrival, datagram)
		}
		c.Receive(arrival, datagram)
	})
	c.Frame(s.now)
}

// Close says goodbye.
func (c *Client) Close() error {
	c.Core.Close()
	return nil
}
