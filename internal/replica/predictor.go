package replica

import (
	"slices"
	"time"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/movement"
)

const (
	// noticeable is the smallest error of position that counts as a correction.
	noticeable = 0.001
	// correctionTime is how long a correction is blended over.
	correctionTime = 100 * time.Millisecond
)

// A predictor makes the player's inputs, applies each at once to the controlled entity, and corrects the result
// when the server disagrees.
type predictor struct {
	rate     history.Rate
	snap     float32 // an error over this is not smoothed
	switches *Switches

	sampler inputSampler
	clock   inputClock
	inputs  inputHistory
	avatar  avatar
	spawns  predictedSpawns

	// server is the newest update, and unreconciled is set until a frame has compared it with the prediction.
	server       update
	unreconciled bool
	// header is that of the last exact state that was compared.
	header [game.ExactHeader]int32

	// fraction is how far the entity is drawn from the state before the newest toward the newest.
	fraction                 float32
	smoothing                errorSmoothing
	corrections, unexplained uint64
}

func newPredictor(g *game.Game, changes *changes, switches *Switches) predictor {
	rate := g.Terms().Rate
	return predictor{
		rate: rate, snap: g.Sampler().Snap, switches: switches,
		sampler: newInputSampler(g.Inputs()), clock: inputClock{rate: rate}, inputs: newInputHistory(g),
		avatar: avatar{game: g, stepper: movement.NewStepper(g)}, spawns: predictedSpawns{game: g, rate: rate, changes: changes},
	}
}

// receive takes an accepted update.
func (p *predictor) receive(u *update) {
	p.server, p.unreconciled = *u, true
	p.clock.hear(u.arrival, u.head.Echo)
	p.spawns.confirm(&u.head)
}

// reconcile checks the prediction against the server's state after the last input that it applied.
// Nearly always they are equal bit for bit, and there is nothing to do. Otherwise it takes the server's
// state and replays the later inputs.
func (p *predictor) reconcile() {
	if !p.unreconciled {
		return
	}
	header := [game.ExactHeader]int32(p.server.exact)
	explained := p.inputs.confirm(&p.server.head) || header != p.header
	jumped := game.ExactEntity(header[:]) != game.ExactEntity(p.header[:]) || header[game.ExactJumps] != p.header[game.ExactJumps]
	p.header, p.unreconciled = header, false
	predicted := p.inputs.at(p.inputs.applied)
	if !jumped && p.agrees(predicted) {
		return
	}
	drawn := p.drawnPosition()
	p.avatar.load(p.server.exact)
	if actual, _ := p.avatar.position(); p.clock.started && p.avatar.predictsPosition() && !(actual.Distance(predicted.position) <= noticeable) {
		p.corrections++
		if !explained {
			p.unexplained++
		}
	}
	if p.switches.NoReconciliation && !jumped {
		return
	}
	p.replay(jumped)
	// The entity goes on from where it is on the screen, unless it was meant to jump.
	p.smoothing = errorSmoothing{p.smoothing.offset.Add(drawn.Sub(p.drawnPosition())), correctionTime}
	if jumped || !p.avatar.predictsPosition() || !(p.smoothing.offset.Length() <= p.snap) {
		p.smoothing = errorSmoothing{}
	}
}

func (p *predictor) agrees(predicted *prediction) bool {
	return slices.Equal(predicted.exact[game.ExactHeader:], p.server.exact[game.ExactHeader:])
}

// replay starts from the server's state, which the world holds.
func (p *predictor) replay(jumped bool) {
	h := &p.inputs
	confirmed, before := h.at(h.applied), h.at(h.applied-1)
	p.avatar.save(confirmed)
	// An entity that has not come yet cannot hold the state, so the next update must try again.
	confirmed.unsure = !p.agrees(confirmed)
	if jumped || h.pending() == 0 {
		copy(before.exact, confirmed.exact)
		before.position = confirmed.position
	}
	for number := h.applied + 1; number <= h.newest; number++ {
		p.avatar.apply(number, h.at(number), true)
	}
}

// drawnPosition is where the entity is drawn, error smoothing aside.
func (p *predictor) drawnPosition() geom.Vec3 {
	h := &p.inputs
	return h.at(h.newest-1).position.Lerp(h.at(h.newest).position, p.fraction)
}

// predict makes the inputs that are due, and applies each at once.
func (p *predictor) predict(f frame, link linkTiming) {
	h := &p.inputs
	due := min(p.clock.due(f, link, h.newest), h.room())
	if due > 0 {
		p.avatar.load(h.at(h.newest).exact)
		p.fraction = 0
	}
	for ; due > 0; due-- {
		h.newest++
		next := h.at(h.newest)
		p.sampler.next(&next.input, due == 1)
		next.input.Present = p.switches.NoLagCompensation
		// Unpredicted, the entity is drawn a round trip behind where the server will have it, which is no origin to claim.
		next.input.Placed = next.input.Placed && !p.switches.NoPrediction
		p.spawns.advance(f.now, p.avatar.apply(h.newest, next, false))
	}
	if p.clock.paused || !p.clock.started {
		p.sampler.drop()
	}
	p.sampler.endFrame()
}

// draw puts the entity between its last two states, so that it moves smoothly at any frame rate. The
// other entities have been drawn from the snapshot of a tick.
func (p *predictor) draw(f frame, snapshot history.Tick) {
	h := &p.inputs
	// A clock that is set back must not walk the player backward.
	p.fraction = max(p.fraction, p.clock.phase(f.now, h.newest))
	p.avatar.blend(h.at(h.newest-1), h.at(h.newest), p.fraction)
	if p.smoothing.left > 0 {
		p.avatar.shift(p.smoothing.offset)
		p.smoothing.shrink(f.dt)
	}
	if p.switches.NoPrediction {
		// It is drawn where the server last put it. The prediction goes on unseen, so it can be switched back on at any moment.
		fraction := min(max(float32(f.now-p.server.arrival)/float32(p.rate.Interval()), 0), 1)
		p.avatar.blend(h.at(h.applied-int64(p.rate.Every)), h.at(h.applied), fraction)
	}
	p.spawns.draw(f.now, snapshot, p.fraction)
}

// aim notes what the player is looking at, and from where.
func (p *predictor) aim(rendered history.RenderTime) {
	held := &p.sampler.held
	held.RenderTime = rendered
	held.Origin, held.Placed = p.avatar.position()
}
