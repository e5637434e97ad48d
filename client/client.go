package client

import (
	"iter"
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/netsys"
)

// A Client is one player's end of a session. One goroutine uses it at a time.
type Client driver.Client

func (c *Client) core() *replica.Client { return (*driver.Client)(c).Core() }

func (c *Client) joined() *replica.Client {
	if c.core().Game() == nil {
		game.Fail("the client has not joined, so it has no world yet; wait until its Status is Playing")
	}
	return c.core()
}

func (c *Client) game() *game.Game { return c.joined().Game() }

// A Bot plays a game without a human, for load tests and benchmarks. It is called once for a client that
// has joined, and returns what is called before each of its frames, to set the input. It should take all
// its randomness from the seed.
type Bot func(c *Client, seed uint64) (think func())

// Update runs one frame: it takes in what the server has sent, makes and sends the inputs that are due,
// and brings the world to what is to be drawn now. Call it at any rate, but at least once a tick.
func (c *Client) Update() { (*driver.Client)(c).Driver().Update() }

// Close leaves the session and frees the socket.
func (c *Client) Close() error { return (*driver.Client)(c).Driver().Close() }

// SetInput sets the controls for the next Update, as aimed at the frame now on the screen. They stay
// held until they are set again. The frames of one tick merge into one input, as I's tags say;
// a field tagged sum is not held, and each call adds to it. It panics if no step of the game takes an I.
func SetInput[I any](c *Client, in I) {
	index := declared[I](c.game().Schema().Inputs, "SetInput", "an input", "declare a step for it with netsys.Predict")
	c.core().SetInput(index, schema.ValueOf(&in))
}

// Events yields the events of one type that belong to this frame, in the order sent. It panics if the
// game has no such event.
func Events[T any](c *Client) iter.Seq[T] {
	core, types := c.core(), c.game().Schema().Events
	index := declared[T](types, "Events", "an event", "declare it with netsys.NewEvent")
	return func(yield func(T) bool) {
		for _, event := range core.Events() {
			if event.Type != index {
				continue
			}
			var value T
			if types[index].Unpack(schema.ValueOf(&value), event.Words); !yield(value) {
				return
			}
		}
	}
}

// World is the picture to draw: the predicted entities ahead of the server, and the rest interpolated. Its entities
// have the server's ids, so a reference in a component can be looked up as it is; one to an entity that
// is not relevant finds nothing. A program may add components of its own to them, but spawns none.
func (c *Client) World() *ecs.World { return c.game().World() }

// Player is this client's player.
func (c *Client) Player() netsys.PlayerID { return netsys.PlayerID(c.core().Player()) }

// Controlled is the entity that the inputs move, or zero.
func (c *Client) Controlled() ecs.Entity { return c.core().Controlled() }

// Spectating reports whether the client only watches. A spectator sees the session late, with what every
// player may see and the events that are broadcast. It has no Player, and its inputs are ignored.
func (c *Client) Spectating() bool { return c.core().Spectating() }

// Follow has a spectator sent what is relevant around a player. With zero, as at first, it is sent everything.
func (c *Client) Follow(player netsys.PlayerID) { c.core().Follow(wire.PlayerID(player)) }

// Followed is the entity that the followed player looks from, for the camera, or zero.
func (c *Client) Followed() ecs.Entity { return c.core().Followed() }

// Team is the player's team, or zero.
func (c *Client) Team() netsys.Team { return netsys.Team(c.core().Team()) }

// TeamOf is the team of an entity in the world, or zero.
func (c *Client) TeamOf(e ecs.Entity) netsys.Team { return netsys.Team(c.core().TeamOf(e)) }

// Viewpoint is the entity to put the camera at: the one that the game has the player view, or else the
// controlled or the followed one, or zero. It can take a few frames to appear in the world.
func (c *Client) Viewpoint() ecs.Entity { return c.core().Viewpoint() }

// Owner is the player who owns an entity, or zero.
func (c *Client) Owner(e ecs.Entity) netsys.PlayerID { return netsys.PlayerID(c.core().Owner(e)) }

// Appeared yields the entities that this frame added to the world: new ones, and those that became relevant.
func (c *Client) Appeared() iter.Seq[ecs.Entity] { return slices.Values(c.core().Appeared()) }

// Vanished yields the entities that this frame took out of the world.
func (c *Client) Vanished() iter.Seq[ecs.Entity] { return slices.Values(c.core().Vanished()) }

// Replaced yields each predicted spawn (see netsys.Spawner) that gave way to the server's entity in this
// frame, and that entity. They are also among the vanished and the appeared; move a smoke trail over from
// the one to the other.
func (c *Client) Replaced() iter.Seq2[ecs.Entity, ecs.Entity] {
	return func(yield func(predicted, entity ecs.Entity) bool) {
		for _, r := range c.core().Replaced() {
			if !yield(r.Predicted, r.Entity) {
				return
			}
		}
	}
}

// Predicted reports whether an entity is drawn ahead of the server: the controlled one, a predicted spawn, or one that the
// game has clients predict.
func (c *Client) Predicted(e ecs.Entity) bool { return c.core().Predicted(e) }

// A Correction is a predicted entity turning out to be elsewhere.
type Correction struct {
	Entity ecs.Entity
	// Distance is how far that moved its present position. If that came out the same, it is how far off the snapshot's was.
	Distance float32
	// Teleport says that the server made it jump, which no client could have predicted.
	Teleport bool
}

// Corrections yields those of this frame.
func (c *Client) Corrections() iter.Seq[Correction] {
	return func(yield func(Correction) bool) {
		for _, correction := range c.core().Prediction().Corrections {
			if !yield(Correction(correction)) {
				return
			}
		}
	}
}

// Stale reports whether an entity has had no update for so long that it is no longer carried on.
func (c *Client) Stale(e ecs.Entity) bool { return c.core().Stale(e) }

// FrameTime is the time between the last two frames.
func (c *Client) FrameTime() time.Duration { return c.core().FrameTime() }

// ServerTime is the client's estimate of the server's netsys.Tick.Time at this moment, less a spectator's delay.
func (c *Client) ServerTime() time.Duration { return c.core().ServerTime() }

// ViewTime is the netsys.Tick.Time at which this frame shows the entities that are not predicted.
func (c *Client) ViewTime() time.Duration { return c.core().ViewTime() }

// Level is the fixed geometry, and the solid entities as they are drawn.
func (c *Client) Level() geom.Level { return c.game().Level() }

// Ray returns the first thing in this frame on the way from a point along move, the controlled entity aside.
func (c *Client) Ray(from, move geom.Vec3) (netsys.Hit, bool) {
	hit, met := c.joined().Ray(from, move)
	return netsys.Hit(hit), met
}

// A Shot is one that this client fired. The server has yet to register what it hit.
type Shot struct {
	Weapon     string
	From, Move geom.Vec3
}

// Shots yields what the player fired in this frame, for muzzle flashes and tracers. A replay adds none.
func (c *Client) Shots() iter.Seq[Shot] {
	return func(yield func(Shot) bool) {
		for _, fired := range c.joined().Fired() {
			if !yield(Shot{fired.Weapon.Name, fired.Path.From, fired.Path.Move}) {
				return
			}
		}
	}
}
