package replica

import (
	"encoding/binary"
	"fmt"
	"io"
	"time"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/transport/link"
)

// Config describes a client.
type Config struct {
	Setup   func(*game.Game)
	Version string
	Ticket  link.Ticket
	// Rand makes keys. It is crypto/rand.Reader outside tests.
	Rand io.Reader
	// Send must not keep the datagram.
	Send func(datagram []byte)
	// Port is what drives the client, for the public API to reach. The core never calls it.
	Port Port
	Switches

	// FirstInput and StreamStart let tests begin counters just before they wrap.
	FirstInput, StreamStart uint32
	// Tamper lets a test lie in each input, and in each packet's head. Either argument may be nil.
	Tamper func(*wire.InputHead, *wire.Input)
	// Smuggle lets a test put any messages into the reliable stream, before each packet.
	Smuggle func() [][]byte
	// Overhear shows a test each opened packet, which it must not keep.
	Overhear func(payload []byte)
}

// A Port connects a client to a clock and a network.
type Port interface {
	// Update receives what has come, and then runs a frame.
	Update()
	Close() error
}

// Switches turn parts of the netcode off, to show what each is worth.
type Switches struct {
	NoRedundancy, NoInterpolation, NoReconciliation bool
	NoPrediction, NoLagCompensation                 bool
}

// A Client is one player's end of a session. Its fields are unexported because client.Client has the
// same ones.
type Client struct {
	config Config
	now    time.Duration
	// dt is the length of the last frame, and frame a cautious guess at the next.
	dt, frame time.Duration
	stats     Stats
	connection

	// These exist from the welcome on.
	game    *game.Game
	rate    history.Rate
	channel *reliable.Channel
	decoder *snapshot.Decoder

	received
	view     viewClock
	mirror   mirror
	events   events
	controls controls
	commands commands
	pace     pace
	predict  prediction
	standIns []standIn
	sender   sender
	follows  wire.PlayerID
	// introduced is set once a frame has told the program of the world; see introduce.
	introduced bool
	bits       bitio.Writer
}

// New returns a client that starts to connect in its first frame.
func New(config Config, now time.Duration) (*Client, error) {
	if len(config.Version) > wire.MaxVersion {
		return nil, fmt.Errorf("the game's version is %d bytes long, and the limit is %d", len(config.Version), wire.MaxVersion)
	}
	var instance [8]byte
	if _, err := io.ReadFull(config.Rand, instance[:]); err != nil {
		return nil, fmt.Errorf("making a client id: %w", err)
	}
	c := &Client{config: config, now: now}
	c.instance, c.heard = binary.LittleEndian.Uint64(instance[:]), now
	return c, c.dial(now)
}

// Frame brings the world to what is to be drawn at now, and sends what is due. Call Receive first, for
// each datagram that has come.
func (c *Client) Frame(now time.Duration) {
	c.dt, c.now = max(now-c.now, 0), max(now, c.now)
	// A long frame counts at once and is forgotten slowly, since an input that waits for one is late.
	if c.frame += (min(c.dt, 2*maxFrame) - c.frame) / 32; c.dt > c.frame && c.dt <= maxFrame {
		c.frame += (c.dt - c.frame) / 2
	}
	c.keepConnected()
	if !c.hasSnapshot {
		return
	}
	c.advanceView()
	c.draw()
	c.introduce()
	c.game.BeginSteps()
	if c.Spectating() {
		c.pace.started = true
	} else {
		c.reconcile()
		c.step()
		c.drawPredicted()
	}
	c.send()
}

// introduce holds back news until the frame after the client has begun to play. The frames before it are
// run by whatever connects, and the program would miss its first entities and events.
func (c *Client) introduce() {
	m := &c.mirror
	if !c.introduced {
		m.appeared, m.vanished = m.appeared[:0], m.vanished[:0]
		if c.introduced = c.pace.started; !c.introduced {
			return
		}
		for _, table := range m.world.Tables() {
			for _, e := range table.Entities() {
				m.appeared = append(m.appeared, entity(e))
			}
		}
	}
	c.deliverEvents()
}

// maxFrame is the longest frame that the client plans for at once. A longer one is taken for a stall, and
// only a run of them, of up to twice this, for the frame rate.
const maxFrame = 60 * time.Millisecond

// Game is the client's world and declarations. It is nil before the server's welcome.
func (c *Client) Game() *game.Game { return c.game }

// Port is what drives the client.
func (c *Client) Port() Port { return c.config.Port }

// Switches can be changed between frames.
func (c *Client) Switches() *Switches { return &c.config.Switches }

// Player is the id that the server gave.
func (c *Client) Player() wire.PlayerID { return c.player }

// FrameTime is the length of the last frame.
func (c *Client) FrameTime() time.Duration { return c.dt }

// Stats describes a client's link and buffers. client.Stats explains the fields.
type Stats struct {
	RTT, Jitter                         time.Duration
	LossDown, LossUp                    float64
	BytesDown, BytesUp                  uint64
	PacketsDown, PacketsUp              uint64
	Snapshots, FullSnapshots            uint64
	ChecksumMismatches, DroppedPackets  uint64
	Reconnects, Resyncs                 uint64
	Corrections, UnexplainedCorrections uint64
	ViewDelay                           time.Duration
	BufferDepth                         int
	BufferSpan                          time.Duration
	InputSlack                          time.Duration
	PendingInputs                       int
}

// Stats returns the present figures.
func (c *Client) Stats() Stats {
	s := c.stats
	s.RTT, s.Jitter = c.rtt.mean, c.view.arrival.deviation
	s.LossDown, s.LossUp = c.loss.Share(), float64(c.lossUp)/100
	s.DroppedPackets += c.conn.Drops().Total()
	if c.hasSnapshot {
		s.ViewDelay, s.PendingInputs = c.ViewDelay(), int(c.predict.newest-c.predict.applied)
		s.BufferSpan = max(c.rate.Duration(c.ack.Tick.Instant()-c.view.At), 0)
		for _, snap := range c.view.snapshots {
			if snap.tick.Instant() > c.view.At {
				s.BufferDepth++
			}
		}
	}
	return s
}
