package replica

import (
	"cmp"
	"io"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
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

// A Client is one player's end of a session.
type Client struct {
	config Config
	frame  frame
	conn   connection

	// These are set up by the server's welcome. The game's world is the picture.
	game         *game.Game
	predictor    *predictor
	interpolator interpolator
	links        links
	cues         cues
	changes      changes
	restart      restart
	loader       levelLoader

	// playing is set by the frame in which play begins, and announced by the next; see announce.
	playing, announced bool
}

// New returns a client that starts to connect in its first frame.
func New(config Config, now time.Duration) (*Client, error) {
	c := &Client{config: config, frame: frame{now: now}, predictor: &predictor{}}
	if err := c.conn.open(&c.config, now); err != nil {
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
	render := &c.interpolator.clock
	c.restart.prune(c.interpolator.mirror)
	c.game.State().Level.Level, c.predictor.game.State().Level.Level = c.conn.updates.level, c.conn.updates.level
	if c.interpolator.cutting {
		c.predictor.spawns.retireAll()
	}
	render.advance(f, c.conn.loss.Share())
	if !c.Spectating() {
		c.predictor.prepare(f, c.linkTiming(), c.Player())
	}
	c.interpolator.draw(f.dt, c.Controlled(), c.Player())
	c.announce()
	if c.game.Level().Refresh(); !c.Spectating() {
		c.cues.confirm(c.Tick(), c.predictor.inputs.applied)
		c.predictor.predict(f, render.RenderTime)
	}
	c.settleCues()
	c.links.draw(f.dt, c.predictor.crossingTime(render.RenderTime), c.predictor.stride())
	// Controls that are not set again stay held, and are then aimed at this frame.
	c.predictor.aim(render.onScreen(), c.Controlled())
	c.playing = c.Spectating() || c.predictor.clock.started
	c.restart.resuming = c.restart.resuming && !c.playing
	if c.announced {
		c.loader.answer(c)
	}
	c.conn.sendInputs(f, &c.predictor.inputs)
}

// announce holds back new entities, events and cues until the frame after play has begun. The frames before it are
// run by whatever connects, and the program would miss them.
func (c *Client) announce() {
	if c.announced {
		c.cues.clear()
	} else {
		c.changes.clear()
		if c.announced = c.playing; !c.announced {
			return
		}
		c.changes.appeared = c.AppendEntities(c.changes.appeared)
	}
	c.interpolator.events.deliver(c.interpolator.clock.From, c.conn.closed)
}

// settleCues compares the server's cues with those that the prediction has played.
func (c *Client) settleCues() {
	if !c.announced {
		return
	}
	p, rendered := c.predictor, c.interpolator.clock.From
	if c.conn.closed {
		rendered = c.Tick() // this may be the program's last frame
	}
	c.cues.confirm(c.Tick(), p.inputs.applied)
	c.cues.deliver(c.Tick(), rendered, p.predicts)
	c.cues.cancel(p.inputs.applied, p.server.tail.Events, c.interpolator.events.received)
}

func (c *Client) linkTiming() linkTiming {
	conn, render := &c.conn, &c.interpolator.clock
	return linkTiming{
		down: conn.closed || conn.redialing || render.exhausted, measured: conn.measured(c.frame.now), repeats: conn.repeats(),
		rtt: conn.rtt.mean, arrival: render.offset(), jitter: render.arrival.spread(),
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
		c.takeUpdate(arrival, event.Payload)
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
	c.assemble(g, newMirror(c.game, &c.changes))
	return nil
}

// assemble makes the parts that simulate in a game and draw in a picture.
func (c *Client) assemble(g *game.Game, picture *mirror) {
	welcome, decoder, switches := &c.conn.welcome, c.conn.updates.decoder, &c.config.Switches
	c.cues, picture.blobs = cues{rate: welcome.Rate}, c.conn.updates.blobs
	c.predictor = newPredictor(g, decoder, picture, &c.cues, switches)
	c.interpolator = newInterpolator(picture, decoder, &c.cues, switches, c.predictor.spawns.handOver)
	// A spectator has nothing to gain from a shorter delay.
	c.interpolator.clock.low = g.Rules().LowLatency && !welcome.Spectator
	c.links = links{interpolator: &c.interpolator, picture: picture}
}

func (c *Client) takeUpdate(arrival time.Duration, payload []byte) {
	u, ok := c.conn.readUpdate(arrival, payload, c.predictor.inputs.newest, c.interpolator.clock.oldest())
	if !ok {
		return
	}
	counts := c.conn.link.Counts()
	u.packets = counts.Received + counts.Missed
	c.conn.stats.DroppedPackets += c.interpolator.events.read(c.conn.channel, u.newest)
	if c.interpolator.receive(&u); u.outcome == accepted {
		c.predictor.receive(&u)
	}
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

// Follow asks for the surroundings of a player, or with zero for everything.
func (c *Client) Follow(player wire.PlayerID) { c.conn.packets.follows = player }

// Close says goodbye, which frees the player slot at once.
func (c *Client) Close() { c.conn.close() }

// Switches can be changed between frames.
func (c *Client) Switches() *Switches { return &c.config.Switches }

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
	case c.restart.resuming:
		return Lost
	case !c.playing:
		return Connecting
	case c.conn.redialing || c.interpolator.clock.exhausted:
		return Lost
	}
	return Playing
}

// Err says why the client is closed. It is nil before that, and after Close.
func (c *Client) Err() error { return c.conn.err }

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
	PredictedEntities                   int
	Rollbacks                           uint64
	InputDelay                          time.Duration
	RateLimit, DatagramLimit            int
}

// Stats returns the present figures.
func (c *Client) Stats() Stats {
	s, p := c.conn.report(), c.predictor
	s.Corrections, s.UnexplainedCorrections, s.PendingInputs = p.corrections, p.unexplained, int(p.inputs.pending())
	s.PredictedEntities, s.Rollbacks, s.InputDelay = len(p.confirmed.entities), p.rollbacks, p.clock.delay
	c.interpolator.clock.report(&s, c.frame.now)
	return s
}

// Game is the client's world and declarations. It is nil before the server's welcome.
func (c *Client) Game() *game.Game { return c.game }

// Player is the id that the server gave.
func (c *Client) Player() wire.PlayerID { return c.conn.updates.player }

// Spectating reports whether the token is a spectator's. That is known from the welcome on.
func (c *Client) Spectating() bool { return c.conn.welcome.Spectator }

// Team is the player's, as of the newest update.
func (c *Client) Team() game.Team { return game.ExactTeam(c.conn.updates.header[:]) }

// Controlled is the entity that the player's inputs move, as of the newest update, or zero.
func (c *Client) Controlled() ecs.Entity {
	if e := game.ExactEntity(c.conn.updates.header[:]); !c.Spectating() && e.Index() >= game.LocalIndexes {
		return e
	}
	return 0
}

// Followed is the entity that the followed player looks from, or zero.
func (c *Client) Followed() ecs.Entity {
	if !c.Spectating() {
		return 0
	}
	return game.ExactEntity(c.conn.updates.header[:])
}

// Viewpoint is the entity that the server looks from for this client, as of the newest update, or zero.
func (c *Client) Viewpoint() ecs.Entity {
	header := c.conn.updates.header[:]
	return cmp.Or(game.ExactViewed(header), game.ExactEntity(header))
}

// Tick is that of the newest snapshot.
func (c *Client) Tick() history.Tick { return c.conn.updates.ack.Tick }

// BaselineAge is how many ticks older than the newest update its baseline was, or zero if it had none.
func (c *Client) BaselineAge() history.Tick { return c.conn.updates.head.Age }

// Tracks holds the received states, by index.
func (c *Client) Tracks() []history.Track { return c.conn.updates.decoder.Tracks }

// Newest is an entity's last received state, or nil.
func (c *Client) Newest(e ecs.Entity) history.State { return newestOf(c.conn.updates.decoder, e) }

// FrameTime is the length of the last frame.
func (c *Client) FrameTime() time.Duration { return c.frame.dt }

// ServerTime is the client's estimate of the session's clock, which counts from its tick zero.
func (c *Client) ServerTime() time.Duration {
	return c.interpolator.clock.arriving(c.frame.now) + c.conn.rtt.mean/2
}

// RenderTime says at what time, and from which snapshots, the present frame was drawn.
func (c *Client) RenderTime() history.RenderTime { return c.interpolator.clock.RenderTime }

// PredictedTime is when the present frame shows the predicted entities. Without shared prediction it is a guess.
func (c *Client) PredictedTime() history.Instant { return c.predictor.drawnTime() }

// ViewTime is the render time on the session's clock.
func (c *Client) ViewTime() time.Duration { return c.conn.welcome.Rate.Duration(c.RenderTime().At) }

// Appeared lists the entities that this frame added to the world.
func (c *Client) Appeared() []ecs.Entity { return c.changes.appeared }

// Vanished lists the entities that this frame took out of the world.
func (c *Client) Vanished() []ecs.Entity { return c.changes.vanished }

// Replaced lists the predicted spawns that gave way to the server's entities in this frame.
func (c *Client) Replaced() []Replacement { return c.changes.replaced }

// Fired lists the shots that this frame predicted.
func (c *Client) Fired() []game.Fired { return c.predictor.stepper.Predicted.Shots }

// Prediction says what the predictor did in this frame.
func (c *Client) Prediction() *PredictionReport { return &c.predictor.report }

// Predicted reports whether an entity is drawn ahead of the server, by prediction.
func (c *Client) Predicted(e ecs.Entity) bool {
	return c.predictor.predicts(e) || c.isPredictedSpawn(e)
}

// Cues lists the cues that this frame plays, and those that it takes back. Each is a game.Cue.
func (c *Client) Cues() (played, cancelled []Event) { return c.cues.due, c.cues.cancelled }

// Events lists this frame's events in order.
func (c *Client) Events() []Event { return c.interpolator.events.waiting[:c.interpolator.events.due] }

// Owner is the player who owns an entity, or zero.
func (c *Client) Owner(e ecs.Entity) wire.PlayerID {
	if c.isPredictedSpawn(e) {
		return c.Player()
	}
	return c.interpolator.mirror.find(e).owner
}

// TeamOf is an entity's team, as drawn.
func (c *Client) TeamOf(e ecs.Entity) game.Team {
	if c.isPredictedSpawn(e) {
		return c.Team()
	}
	return c.interpolator.mirror.find(e).team
}

func (c *Client) isPredictedSpawn(e ecs.Entity) bool {
	return c.game != nil && e.Index() < game.LocalIndexes && c.game.State().World.Alive(store.Entity(e))
}

// Extrapolated reports whether an entity is drawn past its last known state.
func (c *Client) Extrapolated(e ecs.Entity) bool {
	return c.interpolator.mirror.find(e).flags.has(isWaiting|isAwake) || extrapolates(c.RenderTime())
}

// Stale reports whether an entity's last known state is too old to be carried further.
func (c *Client) Stale(e ecs.Entity) bool {
	return c.interpolator.clock.exhausted || c.interpolator.mirror.find(e).flags.has(isStale)
}

// AppendEntities appends every entity of the world.
func (c *Client) AppendEntities(list []ecs.Entity) []ecs.Entity {
	for _, table := range c.game.State().World.Tables() {
		for _, e := range table.Entities() {
			list = append(list, ecs.Entity(e))
		}
	}
	return list
}

// AppendAwake appends the entities that the next frame may change, for a program that keeps a copy of
// the world and cannot afford to look at the idle ones. Call it after the last Receive before that frame.
func (c *Client) AppendAwake(list []ecs.Entity) []ecs.Entity {
	if c.game == nil {
		return list
	}
	return c.predictor.spawns.appendEntities(c.interpolator.mirror.appendAwake(list))
}
