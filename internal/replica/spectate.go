package replica

import (
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
)

// Spectating reports whether the token is a spectator's. That is known from the welcome on.
func (c *Client) Spectating() bool { return c.welcome.Spectator }

// Follow asks for the surroundings of a player, or with zero for everything.
func (c *Client) Follow(player wire.PlayerID) { c.follows = player }

// Followed is the entity that the followed player looks from, or zero.
func (c *Client) Followed() ecs.Entity {
	if !c.hasSnapshot || !c.Spectating() {
		return 0
	}
	return game.ExactEntity(c.exact)
}

// ViewTime is the session's time that the frame shows.
func (c *Client) ViewTime() time.Duration { return c.rate.Duration(c.view.At) }
