package replica

import (
	"time"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// draw brings the world to the view. It visits only the entities that are awake: those with a state
// still to come, or in motion.
func (c *Client) draw() {
	m := &c.mirror
	m.appeared, m.vanished, m.replaced = m.appeared[:0], m.vanished[:0], m.replaced[:0]
	m.known[snapshot.FirstOnly].from, m.known[snapshot.FirstOnly].to = c.view.known(snapshot.FirstOnly)
	m.known[snapshot.Complete].from, m.known[snapshot.Complete].to = c.view.known(snapshot.Complete)
	if own := c.Controlled(); own != m.controlled {
		// The one that it was holds predicted values, and the one that it is may be needed early.
		m.redraw(m.controlled)
		m.redraw(own)
		m.controlled = own
	}
	for _, index := range m.awake {
		prefetch.Shared(m.drawn[index : index+1])
		m.world.Prefetch(index)
	}
	awake := m.awake[:0]
	for _, index := range m.awake {
		if c.drawEntity(index) {
			awake = append(awake, index)
		} else {
			m.drawn[index].flags &^= isAwake
		}
	}
	m.awake = awake
}

// drawEntity reports whether the entity stays awake.
func (c *Client) drawEntity(index uint32) bool {
	m, track := &c.mirror, &c.decoder.Tracks[index]
	d, newest := &m.drawn[index], track.Newest()
	view := c.viewFor(track, newest, index)
	var sample history.Sample
	if !m.sampler.Sample(track, &view, &sample) {
		m.remove(index)
		pending := newest.Exists() || newest != nil && newest.Tick() > c.view.From
		if !pending {
			c.decoder.Release(index)
		}
		return pending
	}
	continues := d.generation == sample.From.Generation() && d.life == sample.From.Life()
	if !c.place(index, &sample) {
		return true
	}
	e := store.MakeEntity(index, d.generation)
	moving := sample.Layout.Moves(sample.From.Words())
	reckoned := view.To == view.From && view.At > view.From.Instant()
	// Where the view does not bridge a jump itself, the difference is faded out here.
	if continues && (c.view.jumped || d.flags&isWaiting != 0 && d.newest != uint32(newest.Tick())) {
		c.bridge(e, &sample)
	}
	d.newest = uint32(newest.Tick())
	d.flags.set(isWaiting, reckoned && view != c.view.View)
	d.flags.set(isStale, reckoned && moving && view.At > view.From.Instant()+c.rate.Reckoning())
	guessed := d.flags&isNudged != 0 || sample.Fraction == 0
	m.nudge(index, &sample.Pose, c.dt)
	if continues && guessed {
		c.stopAtLevel(e, &sample)
	}
	m.write(e, &sample)
	return moving || newest.Tick() > c.view.oldest() || d.flags&isNudged != 0
}

// viewFor is the view as it applies to one entity. It differs from the frame's where packets were too
// full to hold all: then the entity is drawn between its own updates.
func (c *Client) viewFor(track *history.Track, newest history.State, index uint32) history.View {
	view := c.view.View
	if c.config.NoInterpolation {
		return history.View{At: view.From.Instant(), From: view.From, To: view.From}
	}
	own := c.mirror.controlled
	complete := c.mirror.known[snapshot.Complete]
	if index != own.Index() && complete.from == view.From && (complete.to == view.To || view.To == view.From) {
		return view
	}
	state := track.At(view.From)
	if index == own.Index() && newest.Exists() && newest.Generation() == own.Generation() &&
		(!state.Exists() || state.Generation() != own.Generation() || state.LayoutID() != newest.LayoutID()) {
		// Prediction is ahead of the view, and needs the entity as the server has it now.
		return history.ViewAt(newest.Tick().Instant(), newest.Tick())
	}
	if !state.Exists() {
		return view
	}
	layout, known := c.game.Schema().Layout(state.LayoutID()), complete
	if c.game.Shootable(layout) {
		known = c.mirror.known[snapshot.FirstOnly]
	}
	from, to := max(state.Tick(), known.from), known.to
	if next := track.After(view.From); next != nil && (to == 0 || next.Tick() < to) {
		to = next.Tick()
	}
	if to != 0 && (to-from).Instant() > c.rate.Reckoning() && !layout.Moves(state.Words()) {
		// After a long rest it more likely started just before its update than crept all along.
		if from = to - history.Tick(c.rate.Every); view.At < from.Instant() {
			from, to = view.From, 0
		}
	}
	if from == view.From && max(from, to) == view.To {
		return view
	}
	return history.View{At: view.At, From: from, To: max(from, to)}
}

// bridge starts an entity from where it would have been drawn, unless that is too far off.
func (c *Client) bridge(e store.Entity, sample *history.Sample) {
	was, ok := c.game.Pose(entity(e))
	offset := was.Position.AddScaled(sample.Layout.Velocity.Vector(sample.From.Words()), float32(min(c.dt, maxFrame).Seconds())).Sub(sample.Pose.Position)
	if ok && offset.Length() <= c.mirror.sampler.Snap {
		c.mirror.startNudge(e.Index(), offset, recovery)
	}
}

// A nudge is a difference from the true position that shrinks evenly to nothing.
type nudge struct {
	offset geom.Vec3
	left   time.Duration
}

func (n *nudge) shrink(dt time.Duration) {
	if n.left <= dt {
		*n = nudge{}
		return
	}
	n.offset, n.left = n.offset.Scale(float32(n.left-dt)/float32(n.left)), n.left-dt
}

func (m *mirror) startNudge(index uint32, offset geom.Vec3, over time.Duration) {
	m.nudges[index] = nudge{offset, over}
	m.drawn[index].flags |= isNudged
}

func (m *mirror) nudge(index uint32, pose *schema.Pose, dt time.Duration) {
	if m.drawn[index].flags&isNudged == 0 {
		return
	}
	n := m.nudges[index]
	pose.Position = pose.Position.Add(n.offset)
	if n.left == 0 {
		m.stopNudge(index)
		return
	}
	n.shrink(dt)
	m.nudges[index] = n
}

func (m *mirror) stopNudge(index uint32) {
	if d := &m.drawn[index]; d.flags&isNudged != 0 {
		delete(m.nudges, index)
		d.flags &^= isNudged
	}
}
