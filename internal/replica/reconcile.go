package replica

import (
	"slices"
	"time"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
)

const (
	// noticeable is the smallest error of position that counts as a correction.
	noticeable = 0.001
	// correctionTime is how long a correction is blended over.
	correctionTime = 100 * time.Millisecond
)

// reconcile checks the prediction against the server's state after the last input that it applied.
// Nearly always they are equal bit for bit, and there is nothing to do. Otherwise it takes the server's
// state and replays the later inputs.
func (c *Client) reconcile() {
	if !c.unreconciled {
		return
	}
	c.unreconciled = false
	p, header := &c.predict, [game.ExactHeader]int32(c.exact)
	unsure := c.confirm()
	jumped := game.ExactEntity(header[:]) != game.ExactEntity(p.confirmed[:]) || header[game.ExactJumps] != p.confirmed[game.ExactJumps]
	explained := unsure || header != p.confirmed
	p.confirmed = header
	entry := p.at(p.applied)
	if !jumped && slices.Equal(entry.exact[game.ExactHeader:], c.exact[game.ExactHeader:]) {
		return
	}
	drawn, predicted := p.drawn(), entry.position
	c.game.LoadExact(c.mirror.controlled, c.exact)
	if pose, _ := c.game.Pose(c.mirror.controlled); c.pace.started && c.game.PredictsPosition(c.mirror.controlled) &&
		!(pose.Position.Distance(predicted) <= noticeable) {
		c.stats.Corrections++
		if !explained {
			c.stats.UnexplainedCorrections++
		}
	}
	if c.config.NoReconciliation && !jumped {
		return
	}
	c.replay(jumped)
	// The entity goes on from where it is on the screen, unless it was meant to jump.
	p.error = nudge{p.error.offset.Add(drawn.Sub(p.drawn())), correctionTime}
	if jumped || !c.game.PredictsPosition(c.mirror.controlled) || !(p.error.offset.Length() <= c.mirror.sampler.Snap) {
		p.error = nudge{}
	}
}

// confirm drops the inputs that the server has applied, and reports whether any of them was unsure.
func (c *Client) confirm() (unsure bool) {
	p := &c.predict
	if !c.head.Started || c.head.Applied < p.applied {
		return p.at(p.applied).unsure
	}
	if c.head.Applied > p.newest {
		// The server has guessed inputs that are not made yet, so the next one made comes after those.
		p.applied, p.newest = c.head.Applied, c.head.Applied
		clear(p.at(p.applied).exact)
		return true
	}
	for unsure = p.at(p.applied).unsure; p.applied < c.head.Applied; p.applied++ {
		unsure = unsure || p.at(p.applied+1).unsure
	}
	return unsure
}

// replay starts from the server's state, which the world holds.
func (c *Client) replay(jumped bool) {
	p := &c.predict
	entry, before := p.at(p.applied), p.at(p.applied-1)
	c.keep(entry)
	// An entity that has not come yet cannot hold the state, so the next update must try again.
	entry.unsure = !slices.Equal(entry.exact[game.ExactHeader:], c.exact[game.ExactHeader:])
	if jumped || p.applied == p.newest {
		copy(before.exact, entry.exact)
		before.position = entry.position
	}
	for number := p.applied + 1; number <= p.newest; number++ {
		c.apply(number, true)
	}
}

// drawn is where the entity is drawn, corrections aside.
func (p *prediction) drawn() geom.Vec3 {
	return p.at(p.newest-1).position.Lerp(p.at(p.newest).position, p.fraction)
}
