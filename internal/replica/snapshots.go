package replica

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/state/history"
)

// A snapshotCore is the core of a client that is sent the state. The interpolator draws that a little in the past, and the
// predictor draws its own entities over it.
type snapshotCore struct {
	*parts
	// orphans are the predicted spawns from before a restart, until the frame that draws the first update after it.
	orphans *predictedSpawns
}

func (c *snapshotCore) restart(old *predictor) {
	if c.orphans == nil {
		c.orphans = &old.spawns
	}
	if old.game == c.game {
		return
	}
	world := old.game.State().World // shared prediction's own
	for _, t := range world.Tables() {
		for t.Len() > 0 {
			world.Despawn(t.Entities()[t.Len()-1])
		}
	}
}

func (c *snapshotCore) receive(u *update) {
	counts := c.conn.link.Counts()
	u.packets = counts.Received + counts.Missed
	c.conn.stats.DroppedPackets += c.interpolator.events.read(c.conn.channel, u.newest)
	if c.interpolator.receive(u); u.outcome == accepted {
		c.predictor.receive(u)
	}
}

func (c *snapshotCore) draw(f frame) bool {
	conn, p, render := c.conn, c.predictor, &c.interpolator.clock
	c.dropOutdated()
	c.game.State().Level.Level, p.game.State().Level.Level = conn.updates.level, conn.updates.level
	render.advance(f, conn.loss.Share())
	if !conn.Spectating() {
		p.prepare(f, c.linkTiming(f.now), conn.Player())
	}
	c.interpolator.draw(f.dt, conn.Controlled(), conn.Player())
	if c.game.Level().Refresh(); !conn.Spectating() {
		c.cues.confirm(conn.Tick(), p.inputs.applied)
		p.predict(f, render.RenderTime)
	}
	c.links.draw(f.dt, p.crossingTime(render.RenderTime), p.stride())
	// Controls that are not set again stay held, and are then aimed at this frame.
	p.aim(render.onScreen(), conn.Controlled())
	return conn.Spectating() || p.clock.started
}

// dropOutdated takes out of the picture what a restart or a change of level has left behind.
func (c *snapshotCore) dropOutdated() {
	if c.orphans != nil {
		c.orphans.retireAll()
		c.interpolator.mirror.pruneIdle()
		c.orphans = nil
	}
	if c.interpolator.cutting {
		c.predictor.spawns.retireAll()
	}
}

// deliver also compares the server's cues with those that the prediction has played.
func (c *snapshotCore) deliver() {
	p, events, newest, rendered := c.predictor, &c.interpolator.events, c.conn.Tick(), c.interpolator.clock.From
	if events.deliver(rendered, c.conn.closed); c.conn.closed {
		rendered = newest // this may be the program's last frame
	}
	c.cues.confirm(newest, p.inputs.applied)
	c.cues.deliver(newest, rendered, p.predicts)
	c.cues.cancel(p.inputs.applied, p.server.tail.Events, events.received)
}

func (c *snapshotCore) dueInputs() inputHistory          { return c.predictor.inputs }
func (c *snapshotCore) confirmed() history.Tick          { return c.conn.Tick() }
func (c *snapshotCore) predictedTime() history.Instant   { return c.predictor.drawnTime() }
func (c *snapshotCore) predictsEntity(e ecs.Entity) bool { return c.predictor.predicts(e) }

func (c *snapshotCore) complete(s Stats) Stats {
	s.PredictedEntities = len(c.predictor.confirmed.entities)
	return s
}
