package servertest

import (
	"time"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

// A Link is one client's network. The zero value is a perfect one. Shares run from 0 to 1, and apply to
// each direction on its own.
type Link struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	RTT time.Duration
	// Jitter moves each packet's delay evenly by up to this much either way.
	Jitter                   time.Duration
	Loss, Duplicate, Reorder float64
	// Burst is the mean length of a run of losses, at the same overall Loss.
	Burst float64
	// UpShare is the part of the RTT spent going up. Zero means a half.
	UpShare float64
	// DownRate and UpRate are the link's capacity in bits a second, with IP and UDP headers counted. Zero means no limit.
	DownRate, UpRate int
	// Queue is how long a packet may wait for its turn at that rate before it is dropped. Zero means 200 ms.
	Queue time.Duration
	// MTU is the largest UDP payload that gets through. Zero means any.
	MTU int
}

func (l Link) model() netsim.Config {
	return netsim.Config{
		RTT: l.RTT, Jitter: l.Jitter, Loss: l.Loss, Duplicate: l.Duplicate, Reorder: l.Reorder, Burst: l.Burst, UpShare: l.UpShare,
		DownRate: l.DownRate, UpRate: l.UpRate, Queue: l.Queue, MTU: l.MTU,
	}
}

// ClientConfig describes a client. The zero value draws 60 frames a second over a perfect link.
type ClientConfig struct {
	Link Link
	FPS  int
	// Bot, if set, plays.
	Bot client.Bot
	// Spectate joins to watch and not to play.
	Spectate bool
	// Account and Data go into the token. An empty Account means one of its own.
	Account, Data string
	// Setup and Version are the server's unless set, as to test a client that is out of date.
	Setup   func(*netsys.Game)
	Version string
}

// A Client is a player's program. The harness runs its frames.
type Client struct {
	*client.Client
	server *Server
	sim    *sim.Client
	link   netsim.Config
}

// joinLimit is longer than a client itself keeps trying.
const joinLimit = time.Minute

// Join adds a client and runs until it plays. It fails the test if the client is refused.
func (s *Server) Join(config ClientConfig) *Client {
	s.t.Helper()
	c := s.Connect(config)
	s.RunUntil(joinLimit, func() bool { return c.Status() != client.Connecting })
	if err := c.Err(); err != nil {
		s.t.Fatalf("servertest: the client could not join: %v", err)
	}
	return c
}

// Connect adds a client and returns at once. Until its Status is no longer Connecting, it has no world.
func (s *Server) Connect(config ClientConfig) *Client {
	s.t.Helper()
	settings := sim.ClientConfig{Account: config.Account, Data: config.Data, Link: config.Link.model(), FPS: config.FPS}
	settings.Version = config.Version
	if config.Spectate {
		settings.Role = link.Spectator
	}
	if config.Setup != nil {
		settings.Setup = func(g *game.Game) { config.Setup((*netsys.Game)(g)) }
	}
	if config.Bot != nil {
		settings.Bot = func(c *driver.Client, seed uint64) func() { return config.Bot((*client.Client)(c), seed) }
	}
	joined, err := s.sim.Join(settings)
	if err != nil {
		s.t.Fatalf("servertest: %v", err)
	}
	return &Client{Client: (*client.Client)(joined.Client), server: s, sim: joined, link: settings.Link}
}

// OnFrame sets a function that runs after each frame, once the client has joined, to look at the picture
// and set the input as a player would. Nil removes it.
func (c *Client) OnFrame(hook func()) {
	c.sim.AfterFrame = func() {
		if hook != nil && c.sim.Game() != nil && c.Status() != client.Connecting {
			hook()
		}
	}
}

// SetLink changes the link for the packets that are sent from now on.
func (c *Client) SetLink(to Link) {
	c.server.t.Helper()
	model := to.model()
	if err := model.Validate(); err != nil {
		c.server.t.Fatalf("servertest: %v", err)
	}
	model.Outages = c.link.Outages
	c.link = model
	c.sim.Link.Set(c.link)
}

// Outage loses all that is sent either way in the next d of virtual time.
func (c *Client) Outage(d time.Duration) {
	c.link.Outages = []netsim.Outage{{Start: c.server.Now(), Length: d}}
	c.sim.Link.Set(c.link)
}

// Stall runs no frame for the next d of virtual time, as in a hitch or a hidden window.
func (c *Client) Stall(d time.Duration) { c.sim.Stall(d) }

// ChangeAddress moves the client to a new address, as a NAT or a change of network does.
func (c *Client) ChangeAddress() { c.sim.ChangeAddress() }

// Crash ends the client's program with no goodbye. For one with, call Close.
func (c *Client) Crash() { c.server.sim.Remove(c.sim) }
