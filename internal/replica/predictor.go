package replica

import (
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/movement"
)

// A simulation is what a predictor runs ahead of the server: an avatar, or a sharedWorld.
type simulation interface {
	// receive sees every accepted update.
	receive(u *update)
	// confirm fills a scene with the entities to predict, as the newest update has them.
	confirm(u *update, into *scene) news
	// step runs one tick, with the player's move. It reports whether the server may have seen anything in it otherwise.
	step(own *game.Move, replay bool) (unsure bool)
}

// news is what a simulation learns from an update beside its scene.
type news struct {
	// changed says that the ticks after it will run otherwise, and explained that something has happened which no client
	// could have predicted.
	changed, explained bool
}

// A predictor makes the player's inputs, runs a simulation on them ahead of the server, and rolls that back when the
// server disagrees.
type predictor struct {
	game     *game.Game // the one that is simulated
	rate     history.Rate
	switches *Switches

	sampler    inputSampler
	clock      inputClock
	inputs     inputHistory
	stepper    *movement.Stepper
	simulation simulation
	spawns     predictedSpawns
	overlay    overlay
	cues       *cues
	move       game.Move

	// server is the newest update, and unread is set until a frame has taken it in.
	server update
	unread bool
	// confirmed is the predicted entities as that update has them. It is unreconciled until it has been compared.
	confirmed    scene
	news         news
	unreconciled bool
	// shown is room for the two scenes that were on the screen before a rollback.
	shown [2]scene

	// fraction is how far the picture is from the scene before the present toward the present one.
	fraction                 float32
	report                   PredictionReport
	corrections, unexplained uint64
	rollbacks                uint64
}

// A PredictionReport is what the predictor did in one frame.
type PredictionReport struct {
	// Compared is set if a snapshot was compared with the prediction, and Mispredicted if an entity differed, other than
	// by a teleport or by being attached.
	Compared, Mispredicted bool
	// Replayed is how many ticks were run again, if the frame RolledBack.
	RolledBack  bool
	Replayed    int
	Corrections []Correction
	// InputDelays is how long each input that was applied had waited since the frame that made it.
	InputDelays []time.Duration
	// Jumps has, for each predicted entity, how much of its drawn step came from corrections or from entering prediction.
	Jumps []float32
	// Stalled is set if the game stood still for the network, which only the input-only mode does.
	Stalled bool
}

func (r *PredictionReport) reset() {
	*r = PredictionReport{Corrections: r.Corrections[:0], InputDelays: r.InputDelays[:0], Jumps: r.Jumps[:0]}
}

// A Correction is a rollback's change to an entity's position. client.Correction explains the fields.
type Correction struct {
	Entity   ecs.Entity
	Distance float32
	Teleport bool
}

// newPredictor simulates in one game and draws in another, which may be the same.
func newPredictor(g *game.Game, decoder *snapshot.Decoder, picture *mirror, cues *cues, switches *Switches) *predictor {
	rate, rules := g.Terms().Rate, &g.Rules().Rollback
	p := &predictor{
		game: g, rate: rate, switches: switches, cues: cues, stepper: movement.NewStepper(g),
		sampler: newInputSampler(g.Inputs()), clock: inputClock{rate: rate, rules: rules, low: g.Rules().LowLatency}, inputs: newInputHistory(g),
		spawns:  predictedSpawns{game: g, picture: picture.game, rate: rate, changes: picture.changes},
		overlay: newOverlay(picture, decoder),
	}
	if p.simulation = (&avatar{game: g, stepper: p.stepper, decoder: decoder, blobs: picture.blobs}); rules.On {
		p.simulation = newSharedWorld(g, p.stepper, decoder, picture.blobs, switches)
	}
	g.OnCue(func(event int, words []int32) {
		// To predicted code any other entity is immovable, so it would be hit again in every tick.
		if e, _ := game.CueKey(words); p.predicts(e) {
			cues.predict(event, words, p.move.Number)
		}
	})
	return p
}

func (p *predictor) predicts(e ecs.Entity) bool { return p.confirmed.find(e) != nil }

// receive takes an accepted update.
func (p *predictor) receive(u *update) {
	if p.server, p.unread = *u, true; p.game.Rules().Rollback.On {
		p.server.head.Started, p.server.head.Applied = true, int64(u.head.Tick)
	}
	p.simulation.receive(&p.server) // through the interface, u would escape to the heap
	p.clock.hear(u.arrival, u.head.Echo)
	p.spawns.confirm(&p.server.head)
}

// prepare begins a frame, before anything is drawn. It makes the inputs that are due, and learns from the newest update
// which entities are to be predicted, since the picture must hold those ahead of their time.
func (p *predictor) prepare(f frame, link linkTiming, player wire.PlayerID) {
	p.report.reset()
	p.move.Player = player
	unsure := p.unread && p.inputs.confirm(&p.server.head)
	p.makeInputs(f, link)
	// Until its clock has started, a client does not know which tick to simulate.
	if !p.unread || p.game.Rules().Rollback.On && !p.clock.started {
		return
	}
	p.news = p.simulation.confirm(&p.server, &p.confirmed)
	p.news.explained, p.unread, p.unreconciled = p.news.explained || unsure, false, true
	for _, e := range p.confirmed.entities {
		p.overlay.picture.lead(e.entity, p.server.head.Tick)
	}
}

func (p *predictor) makeInputs(f frame, link linkTiming) {
	h := &p.inputs
	due, missed := p.clock.due(f, link, h.newest)
	for due = min(due, h.room()); due > 0; due, missed = due-1, missed-1 {
		h.newest++
		next := h.at(h.newest)
		if next.made = f.now; missed > 0 {
			p.sampler.blank(&next.input)
			continue
		}
		p.sampler.next(&next.input, due == 1)
		p.game.Rules().SetPredictedAim(next.input.Words, history.Tick(h.newest), next.input.PredictedTime)
		next.input.Present = p.switches.NoLagCompensation
		// Unpredicted, the entity is drawn a round trip behind where the server will have it, which is no origin to claim.
		next.input.Placed = next.input.Placed && !p.switches.NoPrediction
	}
	if p.clock.paused || !p.clock.started {
		p.sampler.drop()
	}
	p.sampler.endFrame()
}

// predict follows the drawing of the other entities. It corrects the past, simulates up to the present, and draws that.
func (p *predictor) predict(f frame, rendered history.RenderTime) {
	p.stepper.Begin()
	p.overlay.pass(f.dt)
	if p.unreconciled {
		p.reconcile(f)
	}
	p.advance(f)
	// A clock that is set back must not walk anything backward.
	p.fraction = max(p.fraction, p.clock.phase(f.now, p.inputs.present))
	drawn := p.stride()
	if p.switches.NoPrediction {
		// All is drawn where the server last put it. The prediction goes on unseen, so it can be switched back on at any moment.
		h, fraction := &p.inputs, min(max(float32(f.now-p.server.arrival)/float32(p.rate.Interval()), 0), 1)
		drawn = stride{&h.at(h.applied - int64(p.rate.Every)).scene, &h.at(h.applied).scene, fraction}
		p.overlay.pass(time.Hour)
	}
	p.report.Jumps = p.overlay.draw(drawn, rendered.From, p.crossingTime(rendered), p.report.Jumps)
	p.spawns.draw(f.now, rendered.From, p.fraction)
}

// advance applies the inputs whose time has come.
func (p *predictor) advance(f frame) {
	if !p.clock.started {
		return
	}
	h := &p.inputs
	until := min(h.newest, h.present+p.clock.reached(f.now, h.present), h.applied+p.clock.maxAhead())
	if until > h.present {
		h.at(h.present).scene.load(p.game)
		p.fraction = 0
	}
	for h.present < until {
		h.present++
		earlier := len(p.stepper.Predicted.Spawns)
		p.step(h.present, false)
		p.spawns.advance(f.now, p.stepper.Predicted.Spawns[earlier:])
		p.report.InputDelays = append(p.report.InputDelays, f.now-h.at(h.present).made)
	}
}

// step applies an input to the scene before it, which the world holds, and saves the result beside the input.
func (p *predictor) step(number int64, replay bool) {
	at := p.inputs.at(number)
	in := &at.input
	p.move = game.Move{Player: p.move.Player, Number: number, Input: in.Words, Aim: game.Aim{RenderTime: in.RenderTime, Origin: in.Origin, Placed: in.Placed}}
	p.game.BeginPrediction(p.tickOf(number))
	at.unsure = p.simulation.step(&p.move, replay)
	at.scene.set(p.game, &p.confirmed)
	at.scene.save(p.game)
}

// tickOf is the tick in which the server applies an input that is on time.
func (p *predictor) tickOf(number int64) history.Tick {
	return p.server.head.Tick + history.Tick(number-p.inputs.applied)
}

func (p *predictor) stride() stride {
	h := &p.inputs
	return stride{&h.at(h.present - 1).scene, &h.at(h.present).scene, p.fraction}
}

// drawnTime is the time at which the predicted entities are drawn.
func (p *predictor) drawnTime() history.Instant {
	return p.tickOf(p.inputs.present-1).Instant() + history.Instant(p.fraction*float32(history.PerTick))
}

// crossingTime is how long an entity takes from the render time to the predicted time, or back. At twice the gap
// between them, one that goes back slows to half its speed, and so never turns around.
func (p *predictor) crossingTime(rendered history.RenderTime) time.Duration {
	if !p.clock.started {
		return minCrossing
	}
	return min(max(2*p.rate.Duration(p.drawnTime()-rendered.At), minCrossing), maxHandover)
}

const minCrossing = 200 * time.Millisecond

// aim notes what the player is looking at, and from where.
func (p *predictor) aim(rendered history.RenderTime, controlled ecs.Entity) {
	held := &p.sampler.held
	pose, placed := p.overlay.picture.game.Space().Pose(controlled)
	held.RenderTime, held.PredictedTime, held.Origin, held.Placed = rendered, p.drawnTime(), pose.Position, placed
}
