package replica

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/store"
)

// Team is the player's, as of the newest update.
func (c *Client) Team() game.Team {
	if !c.hasSnapshot {
		return 0
	}
	return game.ExactTeam(c.exact)
}

// TeamOf is an entity's team, as drawn. A stand-in has the player's.
func (c *Client) TeamOf(e ecs.Entity) game.Team {
	if c.hasSnapshot && e.Index() < game.LocalIndexes && c.mirror.world.Alive(store.Entity(e)) {
		return c.Team()
	}
	return c.shown(e).team
}

// Viewpoint is the entity that the server looks from for this client, as of the newest update, or zero.
func (c *Client) Viewpoint() ecs.Entity {
	if !c.hasSnapshot {
		return 0
	}
	if viewed := game.ExactViewed(c.exact); viewed != 0 {
		return viewed
	}
	return game.ExactEntity(c.exact)
}
