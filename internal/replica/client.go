package replica

import (
	"io"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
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
	Switches
}

// Switches turn parts of the netcode off, to show what each is worth.
type Switches struct {
	NoRedundancy, NoInterpolation, NoReconciliation bool
	NoPrediction, NoLagCompensation                 bool
	// Unpredicted is components that no longer have their entities predicted.
	Unpredicted schema.Mask
}

// A Client is one player's end of a session. The connection says what the server has last told of the player, and
// the parts what the last frame has drawn.
type Client struct {
	connection
	parts

	frame  frame
	loader levelLoader
	// incoming holds the update being read. A local variable would be allocated for each, since the core is an interface.
	incoming update
	// playing is set by the frame in which play begins, and announced by the next; see announce.
	playing, announced bool
	// resuming is set from a restart of the server until play goes on.
	resuming bool
}

// A core is the half of a client that depends on the sync mode: a snapshotCore or a lockstepCore.
type core interface {
	// restart follows the assembly of new parts for a resumed session. It is given the predictor that they replaced.
	restart(old *predictor)
	receive(u *update)
	// draw brings the picture to a frame's time, and reports whether play has begun.
	draw(f frame) (playing bool)
	// deliver hands the program the events and cues whose time has come.
	deliver()
	// dueInputs is what the server is to be sent.
	dueInputs() inputHistory

	confirmed() history.Tick
	predictedTime() history.Instant
	predictsEntity(e ecs.Entity) bool
	// complete adds the figures that depend on the mode.
	complete(s Stats) Stats
}

// New returns a client that starts to connect in its first frame.
func New(config Config, now time.Duration) (*Client, error) {
	c := &Client{frame: frame{now: now}}
	c.parts = parts{conn: &c.connection, core: &snapshotCore{parts: &c.parts}, predictor: &predictor{}}
	if err := c.conn.open(config, now); err != nil {
		return nil, err
	}
	return c, nil
}

// Frame brings the world to what is to be drawn at now, and sends what is due. Call Receive first, for
// each datagram that has come.
func (c *Client) Frame(now time.Duration) {
	f := c.frame.advance(now)
	c.changes.clear()
	if c.conn.keepAlive(f.now); !c.conn.updates.started {
		return
	}
	if c.announced {
		c.cues.clear()
	}
	playing := c.core.draw(f)
	if c.announce(); c.announced {
		c.core.deliver()
		c.loader.answer(c)
	}
	c.playing, c.resuming = playing, c.resuming && !playing
	inputs := c.core.dueInputs()
	c.conn.sendInputs(f, &inputs)
}

// announce holds back new entities, events and cues until the frame after play has begun. The frames before it are
// run by whatever connects, and the program would miss them.
func (c *Client) announce() {
	if c.announced {
		return
	}
	c.changes.clear()
	if c.announced = c.playing; c.announced {
		c.changes.appeared = c.AppendEntities(c.changes.appeared)
	}
}

// Receive takes one datagram, and the time at which it came.
func (c *Client) Receive(arrival time.Duration, datagram []byte) {
	switch event := c.conn.receive(c.frame.now, arrival, datagram); event.Kind {
	case link.Welcomed:
		if err := c.setUp(event.Payload); err != nil {
			c.conn.fail(err)
		}
	case link.Data:
		if u, ok := c.conn.readUpdate(arrival, event.Payload, c.Inputs(), c.interpolator.clock.oldest()); ok {
			c.incoming = u
			c.core.receive(&c.incoming)
		}
	}
}

// setUp makes the game, on the first connection.
func (c *Client) setUp(payload []byte) error {
	welcome, err := c.conn.readWelcome(payload)
	if err == nil && c.conn.afresh {
		return c.beginAgain(welcome)
	}
	if err != nil || c.game != nil {
		return err
	}
	g, err := game.New(game.Config{Terms: welcome.Terms, Client: true}, c.config.Setup)
	if err != nil {
		return err
	}
	if err := c.conn.join(welcome, g); err != nil {
		return err
	}
	if c.game = g; g.Rules().Rollback.On {
		c.game = g.NewPicture()
	}
	if c.assemble(g, newMirror(c.game, &c.changes)); c.conn.updates.turns {
		c.core = newLockstepCore(&c.parts)
	}
	return nil
}

// beginAgain follows the welcome of a session that another process has resumed. That one knows the player, but no
// baseline, input or message, and its tick may be an earlier one. So every part of the client begins again but the
// picture, which the program holds on to. It stands still until the first update.
func (c *Client) beginAgain(welcome wire.Welcome) error {
	old, picture := c.predictor, c.interpolator.mirror
	if err := c.conn.rejoin(welcome, old.game); err != nil {
		return err
	}
	c.resuming, c.loader.answered = true, wire.Level{}
	picture.forgetTicks()
	c.assemble(old.game, picture)
	p := c.predictor
	p.sampler, p.corrections, p.unexplained, p.rollbacks = old.sampler, old.corrections, old.unexplained, old.rollbacks
	c.core.restart(old)
	return nil
}

// SetInput takes this frame's value of one input type. It was aimed at the frame now on the screen.
func (c *Client) SetInput(input int, value schema.Value) {
	c.predictor.aim(c.interpolator.clock.onScreen(), c.Controlled())
	c.predictor.sampler.set(c.game.Schema().Inputs[input], input, value)
}

// ReleaseControls lets go of the controls, and keeps the aim.
func (c *Client) ReleaseControls() { c.predictor.sampler.release() }

// Aiming reports whether the next input with a trigger down will name the frame now on the screen.
func (c *Client) Aiming() bool { return c.predictor.sampler.aiming() }

// Inputs is the number of the last input made.
func (c *Client) Inputs() int64 { return c.predictor.inputs.newest }

// SendCommand queues a value of one of the schema's commands.
func (c *Client) SendCommand(index int, value schema.Value) error {
	return c.conn.sendCommand(c.frame.now, index, value, c.Inputs())
}

// Status is the state of a client's connection.
type Status uint8

// The states. client.Status explains them.
const (
	Connecting Status = iota
	Playing
	Lost
	Closed
)

// Status is the state of the connection.
func (c *Client) Status() Status {
	switch {
	case c.conn.closed:
		return Closed
	case c.resuming:
		return Lost
	case !c.playing:
		return Connecting
	case c.conn.redialing || c.interpolator.clock.exhausted:
		return Lost
	}
	return Playing
}

// Stats returns the present figures.
func (c *Client) Stats() Stats {
	s, p := c.conn.report(), c.predictor
	s.Corrections, s.UnexplainedCorrections, s.PendingInputs = p.corrections, p.unexplained, int(p.inputs.pending())
	s.Rollbacks, s.InputDelay = p.rollbacks, p.clock.delay
	c.interpolator.clock.report(&s, c.frame.now)
	return c.core.complete(s)
}

// FrameTime is the length of the last frame.
func (c *Client) FrameTime() time.Duration { return c.frame.dt }

// ServerTime is the client's estimate of the session's clock, which counts from its tick zero.
func (c *Client) ServerTime() time.Duration {
	return c.interpolator.clock.arriving(c.frame.now) + c.conn.rtt.mean/2
}

// SetLoading says whether the server should wait with the next level.
func (c *Client) SetLoading(loading bool) { c.loader.loading = loading }

// Arrived reports whether the picture has come to hold the player's surroundings.
func (c *Client) Arrived() bool { return c.playing && c.interpolator.arrival.done }
