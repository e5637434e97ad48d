package replica

import (
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// An interpolator draws the server's entities at the render time: between two snapshots, or past the newest
// by dead reckoning. It holds events back until that time too.
type interpolator struct {
	game     *game.Game
	rate     history.Rate
	sampler  history.Sampler
	decoder  *snapshot.Decoder // holds the received states
	switches *Switches
	handOver handOverFunc

	clock   renderClock
	mirror  *mirror
	events  eventQueue
	arrival arrival
	// cutting is set from the first update of a level until it has been drawn.
	cutting bool

	// These describe the frame being drawn. known is renderClock.known for each coverage.
	dt     time.Duration
	player wire.PlayerID
	known  [snapshot.Complete + 1]span
	// waiting is set if an entity of the surroundings still lacks a bulk.
	waiting bool
}

// A handOverFunc lets an entity of the player's, about to appear at a place, replace the predicted spawn with
// its launch key, if there is one. It returns the error to smooth out, and whether the entity is to be shown: not
// if the player has already seen it end.
type handOverFunc func(e ecs.Entity, key int32, at geom.Vec3, dt time.Duration) (errorSmoothing, bool)

func newInterpolator(picture *mirror, decoder *snapshot.Decoder, cues *cues, switches *Switches, handOver handOverFunc) interpolator {
	g := picture.game
	return interpolator{
		game: g, rate: g.Terms().Rate, sampler: g.Sampler(), decoder: decoder, switches: switches, handOver: handOver,
		clock: renderClock{rate: g.Terms().Rate}, mirror: picture, events: eventQueue{schema: g.Schema(), cues: cues},
	}
}

func (ip *interpolator) receive(u *update) {
	// The lateness of an update is worth knowing even if it was overtaken.
	if u.outcome != refused {
		ip.clock.timeArrival(u)
	}
	if u.outcome != accepted {
		return
	}
	if u.cut {
		ip.clock.cut()
		ip.cutting = true
	}
	ip.clock.addSnapshot(u)
	ip.arrival.receive(u)
	for _, changed := range u.changed {
		ip.mirror.wake(changed.Index)
	}
	for _, key := range u.blobs {
		// After a restart the picture holds entities that no update has named yet, and a blob can come first.
		if ip.mirror.find(key.Entity).generation != 0 && int(key.Entity.Index()) < len(ip.decoder.Tracks) {
			ip.mirror.redraw(key.Entity)
		}
	}
}

// draw brings the world to the render time. It visits only the entities that are awake: those with a state
// still to come, or in motion.
func (ip *interpolator) draw(dt time.Duration, controlled ecs.Entity, player wire.PlayerID) {
	m := ip.mirror
	ip.dt, m.controlled, ip.player, ip.waiting = dt, controlled, player, false
	ip.known[snapshot.FirstOnly], ip.known[snapshot.Complete] = ip.clock.known(snapshot.FirstOnly), ip.clock.known(snapshot.Complete)
	for _, index := range m.awake {
		prefetch.Slice(m.drawn[index : index+1])
		m.world.Prefetch(index)
	}
	awake := m.awake[:0]
	for _, index := range m.awake {
		if ip.drawEntity(index) {
			awake = append(awake, index)
		} else {
			m.drawn[index].flags &^= isAwake
		}
	}
	m.awake, ip.cutting = awake, false
	ip.arrival.drawn(ip.clock.From, ip.waiting)
}

// drawEntity reports whether the entity stays awake.
func (ip *interpolator) drawEntity(index uint32) bool {
	m, track := ip.mirror, &ip.decoder.Tracks[index]
	d, newest := &m.drawn[index], track.Newest()
	when := ip.timeFor(track)
	var sample history.Sample
	var lead history.State
	if d.lead > ip.clock.From {
		lead = track.At(d.lead)
	}
	present := ip.sampler.Sample(track, &when, &sample)
	if lead.Exists() && (!present || sample.From.Generation() != lead.Generation()) {
		first := ip.firstWith(track, lead, 0).Tick()
		when = history.RenderTimeAt(first.Instant(), first)
		present = ip.sampler.Sample(track, &when, &sample)
	}
	if !present {
		m.remove(index)
		pending := newest.Exists() || newest != nil && newest.Tick() > ip.clock.From
		if !pending {
			ip.decoder.Release(index)
		}
		return pending
	}
	e := store.MakeEntity(index, sample.From.Generation())
	layout, lacking := ip.layoutFor(e, &sample, lead)
	if ip.waiting = ip.waiting || lacking && ip.arrival.awaits(track); layout == nil {
		m.remove(index)
		return true
	}
	continues := d.generation == e.Generation() && d.life == sample.From.Life()
	if d.generation != e.Generation() {
		ip.introduce(e, &sample)
	}
	if d.flags.has(isHidden) {
		return true
	}
	m.reshape(e, layout, &sample)
	moving, extrapolated := sample.Layout.Moves(sample.From.Words()), extrapolates(when)
	// Where the render clock does not fade a jump out itself, that is done here.
	if continues && (ip.clock.jumped || d.flags.has(isWaiting) && d.newest != uint32(newest.Tick())) {
		ip.smoothJump(e, &sample)
	}
	d.newest = uint32(newest.Tick())
	d.flags.set(isWaiting, extrapolated && when != ip.clock.RenderTime)
	d.flags.set(isStale, extrapolated && moving && when.At > when.From.Instant()+ip.rate.Reckoning())
	guessed := d.flags.has(isSmoothed) || sample.Fraction == 0
	m.smooth(index, &sample.Pose, ip.dt)
	if continues && guessed {
		ip.stopAtLevel(e, &sample)
	}
	if m.write(e, &sample, lead != nil); layout != sample.Layout {
		ip.writeEarly(e, track, lead, layout.Mask&^sample.Layout.Mask)
	}
	return moving || newest.Tick() > ip.clock.oldest() || d.flags.has(isSmoothed) || !d.flags.has(isWritten) && lead != nil || lacking
}

// layoutFor is the components to give an entity: a sample's, or those of the later state that it is predicted from. One
// whose bulk is lacking is not added yet, and an entity that is not yet shown waits for all of its own, with a nil layout.
func (ip *interpolator) layoutFor(e store.Entity, sample *history.Sample, lead history.State) (layout *schema.Layout, lacking bool) {
	m := ip.mirror
	if layout = sample.Layout; lead.Exists() {
		layout = m.schema.Layout(lead.LayoutID())
	}
	if layout.Bulk|sample.Layout.Bulk == 0 {
		return layout, false
	}
	missing, d := m.blobs.missing(e.Index(), sample.From), &m.drawn[e.Index()]
	if lead.Exists() {
		missing |= m.blobs.missing(e.Index(), lead) &^ sample.Layout.Mask
	}
	switch {
	case missing == 0:
		return layout, false
	case d.generation != e.Generation() || ip.cutting:
		return nil, true
	}
	return m.blobs.without(layout, missing&^m.schema.Layout(int(d.layout)).Mask), true
}

// firstWith is the first state after the render time in which the entity of a later one has some components.
func (ip *interpolator) firstWith(track *history.Track, last history.State, components schema.Mask) history.State {
	for s := track.After(ip.clock.From); s != nil && s.Tick() < last.Tick(); s = track.After(s.Tick()) {
		if s.Exists() && s.Generation() == last.Generation() && ip.mirror.schema.Layout(s.LayoutID()).Mask&components == components {
			return s
		}
	}
	return last
}

// writeEarly sets the components that a predicted entity has ahead of the render time. Each waits at its first value, so
// that none runs backward once the render time gets there.
func (ip *interpolator) writeEarly(e store.Entity, track *history.Track, lead history.State, components schema.Mask) {
	m := ip.mirror
	for component, id := range m.ids {
		if value := m.world.Pointer(e, id); value != nil && components.Has(component) {
			first := ip.firstWith(track, lead, 1<<component)
			part, _ := m.schema.Layout(first.LayoutID()).Part(component)
			part.Dequantize(value, part.Of(first.Words()))
			m.blobs.decode(value, e.Index(), first, &part)
		}
	}
}

// poseOf is where an entity is at the render time, even if it is drawn elsewhere. It leaves dead reckoning out, which carries a
// platform on and knows nothing of the riders.
func (ip *interpolator) poseOf(e ecs.Entity) (schema.Pose, bool) {
	if ip.mirror.find(e).generation == 0 {
		return schema.Pose{}, false
	}
	var sample history.Sample
	track := &ip.decoder.Tracks[e.Index()]
	when := ip.timeFor(track)
	still := ip.sampler
	still.NoReckoning = true
	ok := still.Sample(track, &when, &sample)
	return sample.Pose, ok && sample.From.Generation() == e.Generation()
}

// introduce puts an entity in the place of whatever had its index.
func (ip *interpolator) introduce(e store.Entity, sample *history.Sample) {
	ip.mirror.remove(e.Index())
	smoothing, shown := errorSmoothing{}, true
	if words := sample.From.Words(); wire.PlayerID(words[schema.OwnerWord]) == ip.player {
		smoothing, shown = ip.handOver(ecs.Entity(e), words[schema.LaunchWord], sample.Pose.Position, ip.dt)
	}
	if ip.mirror.add(e, sample, shown); smoothing.left > 0 {
		ip.mirror.startSmoothing(e.Index(), smoothing)
	}
}

// timeFor is the render time as it applies to one entity. It differs from the frame's where packets were too
// full to hold all: then the entity is drawn between its own updates.
func (ip *interpolator) timeFor(track *history.Track) history.RenderTime {
	when := ip.clock.RenderTime
	if ip.switches.NoInterpolation {
		return history.RenderTime{At: when.From.Instant(), From: when.From, To: when.From}
	}
	known := ip.known[snapshot.Complete]
	if known.from == when.From && (known.to == when.To || when.To == when.From) {
		return when
	}
	state := track.At(when.From)
	if !state.Exists() {
		return when
	}
	layout := ip.game.Schema().Layout(state.LayoutID())
	if ip.game.Rules().Shootable(layout) {
		known = ip.known[snapshot.FirstOnly]
	}
	from, to := max(state.Tick(), known.from), known.to
	if next := track.After(when.From); next != nil && (to == 0 || next.Tick() < to) {
		to = next.Tick()
	}
	if to != 0 && (to-from).Instant() > ip.rate.Reckoning() && !layout.Moves(state.Words()) {
		// After a long rest it more likely started just before its update than crept all along.
		if from = to - history.Tick(ip.rate.Every); when.At < from.Instant() {
			from, to = when.From, 0
		}
	}
	if from == when.From && max(from, to) == when.To {
		return when
	}
	return history.RenderTime{At: when.At, From: from, To: max(from, to)}
}

// smoothJump starts an entity from where it would have been drawn, unless that is too far off.
func (ip *interpolator) smoothJump(e store.Entity, sample *history.Sample) {
	was, ok := ip.game.Space().Pose(ecs.Entity(e))
	velocity := sample.Layout.Velocity.Vector(sample.From.Words())
	offset := was.Position.AddScaled(velocity, float32(min(ip.dt, maxFrame).Seconds())).Sub(sample.Pose.Position)
	if ok && offset.Length() <= ip.sampler.Snap {
		ip.mirror.startSmoothing(e.Index(), errorSmoothing{offset, recovery})
	}
}

// stopAtLevel keeps a launched entity where it is drawn, if a guess would take it through a wall. One
// that has taken over is drawn ahead of its true place, and any is carried on through its last tick.
func (ip *interpolator) stopAtLevel(e store.Entity, sample *history.Sample) {
	if sample.From.Words()[schema.LaunchWord] == 0 || ip.game.Rules().Shootable(sample.Layout) {
		return
	}
	if was, ok := ip.game.Space().Pose(ecs.Entity(e)); ok {
		if _, blocked := ip.game.Level().Sweep(was.Position, sample.Pose.Position.Sub(was.Position), geom.Vec3{}); blocked {
			sample.Pose.Position = was.Position
		}
	}
}
