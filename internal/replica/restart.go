package replica

import (
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/store"
)

// A restart is a client's passage to a session that another process has resumed. That one knows the player, but no
// baseline, input or message, and its tick may be an earlier one. So every part of the client begins again but the
// picture, which the program holds on to. It stands still until the first update.
type restart struct {
	// pending is set until the frame that draws that update, and resuming until play goes on.
	pending, resuming bool
	// spawns are the earlier predictor's.
	spawns predictedSpawns
}

// beginAgain follows the resumed session's welcome.
func (c *Client) beginAgain(welcome wire.Welcome) error {
	old, updates, picture := c.predictor, c.conn.updates, c.interpolator.mirror
	c.conn.packets = packetWriter{follows: c.conn.packets.follows}
	if err := c.conn.join(welcome, old.game); err != nil {
		return err
	}
	c.conn.afresh, c.conn.updates.player, c.conn.updates.header = false, updates.player, updates.header
	c.conn.updates.level, c.loader.answered = updates.level, wire.Level{}
	if old.game != c.game {
		empty(old.game.State().World)
	}
	if !c.restart.pending {
		c.restart = restart{pending: true, resuming: true, spawns: old.spawns}
	}
	picture.forgetTicks()
	c.assemble(old.game, picture)
	p := c.predictor
	p.sampler, p.corrections, p.unexplained, p.rollbacks = old.sampler, old.corrections, old.unexplained, old.rollbacks
	return nil
}

func empty(world *store.World) {
	for _, t := range world.Tables() {
		for t.Len() > 0 {
			world.Despawn(t.Entities()[t.Len()-1])
		}
	}
}

// prune takes out of the picture what the first updates did not name. The other entities stay, with whatever the
// program has added to them.
func (r *restart) prune(picture *mirror) {
	if !r.pending {
		return
	}
	r.spawns.retireAll()
	for index, d := range picture.drawn {
		if d.generation != 0 && !d.flags.has(isAwake) {
			picture.remove(uint32(index))
		}
	}
	r.pending, r.spawns = false, predictedSpawns{}
}

// forgetTicks keeps only what the world holds at each index.
func (m *mirror) forgetTicks() {
	for i, d := range m.drawn {
		if m.drawn[i] = (drawn{}); !d.flags.has(isHidden) {
			m.drawn[i] = drawn{generation: d.generation, life: -1, owner: d.owner, team: d.team, layout: d.layout}
		}
	}
	m.awake = m.awake[:0]
	clear(m.smoothing)
}
