package lagcomp

import (
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
)

// A Past is the world at one moment. Its fields are unexported because netsys.Past has the same ones.
type Past struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	game *game.Game
	at   game.Moment
}

// At is a game's world at a moment.
func At(g *game.Game, moment game.Moment) Past { return Past{game: g, at: moment} }

// Aimed is the moment that a step's player saw when aiming.
func Aimed(s *game.Step) game.Moment {
	aim := &s.Move.Aim
	return game.Moment{
		RenderTime: aim.RenderTime, Requested: aim.Requested, Clamp: aim.Clamp, Except: s.Entity, Witness: s.Player,
		Predicted: s.Game.Rules().PredictedAim(s.Move.Input, s.Game.Now()),
	}
}

// Ago is the whole world some time before this tick, as near to that as the history reaches.
func Ago(g *game.Game, age time.Duration) Past {
	h := recorded(g)
	requested := g.Now().Instant() - h.Rate.Instants(min(max(age, -time.Hour), time.Hour))
	return nearest(g, requested)
}

func recorded(g *game.Game) *history.History {
	if g.History() == nil {
		game.Fail("there is no past to query on a client or during set-up; rewind in a system, which runs on the server")
	}
	return g.History()
}

func nearest(g *game.Game, requested history.Instant) Past {
	h := g.History()
	used := min(max(requested, max(h.Oldest(), g.Config().Start+1).Instant()), h.Now().Instant())
	at := game.Moment{RenderTime: history.RenderTimeAt(used, h.Now()), Requested: requested}
	switch {
	case used < requested:
		at.Clamp = rewind.Future
	case used > requested:
		at.Clamp = rewind.TooOld
	}
	return At(g, at)
}

// Game is the game whose past this is.
func (p *Past) Game() *game.Game { return p.game }

// Times are the time asked for and the time used, from tick zero, and why they differ.
func (p *Past) Times() (requested, used time.Duration, clamp rewind.Clamp) {
	rate := p.game.Terms().Rate
	return rate.Duration(p.at.Requested), rate.Duration(p.at.RenderTime.At), p.at.Clamp
}

// index finds the entities at the precision that the witness was sent them in.
func (p *Past) index() *rewind.Index {
	r := p.game.Replicated()
	if r.Rewind.SeeAs(nil); p.at.Witness != nil {
		r.Rewind.SeeAs(r.Relevance.Witness(p.at.Witness))
	}
	return r.Rewind
}

// near returns the bodies that may touch a path. They last until the next query.
func (p *Past) near(path rewind.Path) []rewind.Body {
	bodies := p.index().Near(&p.at.RenderTime, path)
	if p.mixesTimes() {
		bodies = p.bringForward(bodies, path)
	}
	return slices.DeleteFunc(bodies, func(b rewind.Body) bool {
		return b.Entity == p.at.Except || !p.saw(b.Entity.Index())
	})
}

// saw follows the client, which draws an entity from the snapshot that brings it until the one
// before the snapshot that withholds it.
func (p *Past) saw(index uint32) bool {
	r, witness, rendered := p.game.Replicated(), p.at.Witness, &p.at.RenderTime
	return witness == nil || r.Relevance.Saw(witness, index, rendered.From) &&
		(r.Relevance.Saw(witness, index, rendered.To) || !r.History.Track(index).At(rendered.To).Exists())
}

// Cast returns the first thing that a path meets.
func (p *Past) Cast(path rewind.Path) (rewind.Hit, bool) { return p.castAmong(path, p.near(path)) }

func (p *Past) castAmong(path rewind.Path, bodies []rewind.Body) (rewind.Hit, bool) {
	hit, met := p.game.Space().Cast(path, bodies)
	hit.Gone = hit.Entity != 0 && p.gone(hit.Entity)
	return hit, met
}

// Overlap yields a hit for each entity that a sphere touches. The callback must not query.
func (p *Past) Overlap(center geom.Vec3, radius float32, yield func(rewind.Hit)) {
	bodies := p.near(rewind.Path{From: center, Radius: radius})
	for i := range bodies {
		if hit, ok := p.game.Rules().Shapes.Touch(&bodies[i], center, radius); ok {
			hit.Gone = p.gone(hit.Entity)
			yield(hit)
		}
	}
}

// gone reports whether the life that the past shows has ended, even earlier in this very tick.
func (p *Past) gone(e ecs.Entity) bool {
	state, track := p.game.State(), p.game.History().Track(e.Index())
	newest := track.Newest()
	return !state.Alive(e) || !track.At(p.timeOf(e).From).Continues(newest) || newest.Words()[schema.JumpsWord] != state.Marks.Jumps(e)
}

// Read sets a value to a component of an entity as it was, and reports whether the entity had it.
func (p *Past) Read(e ecs.Entity, component int, value schema.Value) bool {
	var sample history.Sample
	if p.game.Replicated().Rewind == nil {
		return false
	}
	if when := p.timeOf(e); !p.index().Sample(e.Index(), &when, &sample) || sample.From.Generation() != e.Generation() {
		return false
	}
	part, ok := sample.Layout.Part(component)
	if ok {
		part.Dequantize(value, part.Of(sample.From.Words()))
		sample.Smooth(&part, value)
		if v := p.game.History().Blobs.At(history.BlobKey{Entity: e, Component: component}, sample.From.Tick()); part.IsBulk() && v.Blob != nil {
			part.Decode(value, v.Blob)
		}
	}
	return ok
}
