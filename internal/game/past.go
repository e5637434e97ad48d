package game

import (
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A Past is the world at one view. Its fields are unexported because netsys.Past has the same ones.
type Past struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	game      *Game
	view      history.View
	requested history.Instant
	clamp     rewind.Clamp
	// except is never met: the one who asks.
	except ecs.Entity
	// witness limits the past to the entities that this player was being sent, unless it is nil.
	witness *Player
}

// Past is the world as the step's player saw it when aiming.
func (s *Step) Past() Past {
	aim := &s.Move.Aim
	return Past{game: s.Game, view: aim.View, requested: aim.Requested, clamp: aim.Clamp, except: s.Entity, witness: s.Player}
}

// Ago is the whole world some time before this tick, as near to that as the history reaches.
func (g *Game) Ago(age time.Duration) Past {
	return g.pastAt(g.tick.Instant() - g.config.Rate.Instants(min(max(age, -time.Hour), time.Hour)))
}

func (g *Game) pastAt(requested history.Instant) Past {
	if g.history == nil {
		Fail("there is no past to query on a client or during set-up; rewind in a system, which runs on the server")
	}
	newest := g.history.Now()
	used := min(max(requested, max(g.history.Oldest(), g.config.Start+1).Instant()), newest.Instant())
	p := Past{game: g, view: history.ViewAt(used, newest), requested: requested}
	switch {
	case used < requested:
		p.clamp = rewind.Future
	case used > requested:
		p.clamp = rewind.TooOld
	}
	return p
}

// Game is the game whose past this is.
func (p *Past) Game() *Game { return p.game }

// Times are the time asked for and the time used, from tick zero, and why they differ.
func (p *Past) Times() (requested, used time.Duration, clamp rewind.Clamp) {
	rate := p.game.config.Rate
	return rate.Duration(p.requested), rate.Duration(p.view.At), p.clamp
}

// near returns the bodies that may touch a path. They last until the next query.
func (p *Past) near(path rewind.Path) []rewind.Body {
	g := p.game
	g.bodies = slices.DeleteFunc(g.index.AppendBodies(g.bodies[:0], &p.view, path), func(b rewind.Body) bool {
		return b.Entity == p.except || !p.saw(b.Entity.Index())
	})
	return g.bodies
}

// saw follows the client, which draws an entity from the snapshot that brings it until the one
// before the snapshot that withholds it.
func (p *Past) saw(index uint32) bool {
	if p.witness == nil {
		return true
	}
	viewer := &p.witness.viewer
	return viewer.Saw(index, p.view.From) && (viewer.Saw(index, p.view.To) || !p.game.history.Track(index).At(p.view.To).Exists())
}

// Cast returns the first thing that a path meets.
func (p *Past) Cast(path rewind.Path) (rewind.Hit, bool) { return p.castAmong(path, p.near(path)) }

func (p *Past) castAmong(path rewind.Path, bodies []rewind.Body) (rewind.Hit, bool) {
	hit, met := p.game.Cast(path, bodies)
	hit.Gone = hit.Entity != 0 && p.gone(hit.Entity)
	return hit, met
}

// Overlap yields a hit for each entity that a sphere touches. The callback must not query.
func (p *Past) Overlap(center geom.Vec3, radius float32, yield func(rewind.Hit)) {
	bodies := p.near(rewind.Path{From: center, Radius: radius})
	for i := range bodies {
		if hit, ok := p.game.shapes.Touch(&bodies[i], center, radius); ok {
			hit.Gone = p.gone(hit.Entity)
			yield(hit)
		}
	}
}

// gone reports whether the life that the past shows has ended, even earlier in this very tick.
func (p *Past) gone(e ecs.Entity) bool {
	g, track := p.game, p.game.history.Track(e.Index())
	newest := track.Newest()
	return !g.world.Alive(store.Entity(e)) || !track.At(p.view.From).Continues(newest) ||
		newest.Words()[schema.JumpsWord] != g.marks.word(e, schema.JumpsWord)
}

// Read sets a value to a component of an entity as it was, and reports whether the entity had it.
func (p *Past) Read(e ecs.Entity, component int, value schema.Value) bool {
	var sample history.Sample
	if p.game.index == nil || !p.game.index.Sample(e.Index(), &p.view, &sample) || sample.From.Generation() != e.Generation() {
		return false
	}
	part, ok := sample.Layout.Part(component)
	if ok {
		part.Dequantize(value, part.Of(sample.From.Words()))
		sample.Smooth(&part, value)
	}
	return ok
}
