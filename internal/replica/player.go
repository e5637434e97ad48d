package replica

import (
	"cmp"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
)

// Player is the id that the server gave.
func (c *connection) Player() wire.PlayerID { return c.updates.player }

// Spectating reports whether the token is a spectator's. That is known from the welcome on.
func (c *connection) Spectating() bool { return c.welcome.Spectator }

// Team is the player's, as of the newest update.
func (c *connection) Team() game.Team { return game.ExactTeam(c.updates.header[:]) }

// Controlled is the entity that the player's inputs move, as of the newest update, or zero.
func (c *connection) Controlled() ecs.Entity {
	if e := game.ExactEntity(c.updates.header[:]); !c.Spectating() && e.Index() >= game.LocalIndexes {
		return e
	}
	return 0
}

// Followed is the entity that the followed player looks from, or zero.
func (c *connection) Followed() ecs.Entity {
	if !c.Spectating() {
		return 0
	}
	return game.ExactEntity(c.updates.header[:])
}

// Viewpoint is the entity that the server looks from for this client, as of the newest update, or zero.
func (c *connection) Viewpoint() ecs.Entity {
	header := c.updates.header[:]
	return cmp.Or(game.ExactViewed(header), game.ExactEntity(header))
}

// Tick is that of the newest snapshot.
func (c *connection) Tick() history.Tick { return c.updates.ack.Tick }

// BaselineAge is how many ticks older than the newest update its baseline was, or zero if it had none.
func (c *connection) BaselineAge() history.Tick { return c.updates.head.Age }

// Tracks holds the received states, by index.
func (c *connection) Tracks() []history.Track { return c.updates.decoder.Tracks }

// Newest is an entity's last received state, or nil.
func (c *connection) Newest(e ecs.Entity) history.State { return newestOf(c.updates.decoder, e) }

// Follow asks for the surroundings of a player, or with zero for everything.
func (c *connection) Follow(player wire.PlayerID) { c.packets.follows = player }

// Switches can be changed between frames.
func (c *connection) Switches() *Switches { return &c.config.Switches }

// Err says why the client is closed. It is nil before that, and after Close.
func (c *connection) Err() error { return c.err }
