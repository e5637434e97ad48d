package game

import (
	"reflect"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A Step is one input being applied to one entity, on either side.
type Step struct {
	Game   *Game
	Move   *Move
	Entity ecs.Entity
	Replay bool
	Dt     float32
	Level  geom.Level
	Rand   geom.Rand
	// Player is nil on a client.
	Player *Player

	launches int        // entities spawned by this input
	launched ecs.Entity // the last of them, on the server
}

type predictor struct {
	input int
	view  reflect.Type
	run   func(s *Step, input *schema.Type, words []int32)
}

// predictedPart is one component in a player's exact state.
type predictedPart struct {
	*schema.Type
	id    store.ComponentID
	start int
}

// The exact state is these words, and then every predicted component; one that the entity lacks is zeros.
const (
	exactIndex = iota
	exactGeneration
	// ExactJumps counts the entity's teleports.
	ExactJumps
	// ExactDisturbances counts the ticks in which something happened to the entity that its client
	// could not have predicted. A correction while it stands still is a fault in the game's steps.
	ExactDisturbances
	exactTeam
	// These name the entity that the player views, if that is not the controlled one.
	exactViewedIndex
	exactViewedGeneration
	// ExactHeader is where the components begin.
	ExactHeader
)

// ExactEntity is the entity of an exact state.
func ExactEntity(exact []int32) ecs.Entity {
	return ecs.Entity(store.MakeEntity(uint32(exact[exactIndex]), uint32(exact[exactGeneration])))
}

// SetExactEntity is the reverse of ExactEntity.
func SetExactEntity(exact []int32, e ecs.Entity) {
	exact[exactIndex], exact[exactGeneration] = int32(e.Index()), int32(e.Generation())
}

// ExactTeam is the team of an exact state's player.
func ExactTeam(exact []int32) Team { return Team(exact[exactTeam]) }

// ExactViewed is the entity that an exact state's player views in place of the controlled one, or zero.
func ExactViewed(exact []int32) ecs.Entity {
	return ecs.Entity(store.MakeEntity(uint32(exact[exactViewedIndex]), uint32(exact[exactViewedGeneration])))
}

// settleSeat puts into the exact state what the client must know of its player.
func (p *Player) settleSeat() {
	var viewed ecs.Entity
	if p.viewpoint != 0 && p.Sees(p.viewpoint) {
		viewed = p.viewpoint
	}
	p.exact[exactTeam] = int32(p.team)
	p.exact[exactViewedIndex], p.exact[exactViewedGeneration] = int32(viewed.Index()), int32(viewed.Generation())
}

// Predict declares a step that applies an input type to the controlled entity, if it fits the view.
func (g *Game) Predict(input, view reflect.Type, run func(s *Step, input *schema.Type, words []int32)) {
	g.declaring("Predict")
	g.predictors = append(g.predictors, predictor{declare(&g.schema.Inputs, input), view, run})
	g.views = append(g.views, view)
}

func (g *Game) planPrediction() {
	for _, p := range g.predictors {
		for _, field := range must(store.ParseView(p.view)) {
			t := g.schema.Components[Find(g.schema.Components, field.Type)]
			if t.Skipped != "" {
				Fail(`%s.%s: a predicted component must be sent whole, or a client could not replay from it; `+
					`move the field that is tagged net:"-" to another component`, t.Name, t.Skipped)
			}
			t.Predicted = t.Predicted || !field.Without
		}
	}
	g.exactWords = ExactHeader
	for i, t := range g.schema.Components {
		if !t.Predicted {
			continue
		}
		g.predicted = append(g.predicted, predictedPart{t, g.ids[i], g.exactWords})
		if g.exactWords += t.ExactWords; g.exactWords > ExactHeader+maxPredictedWords {
			Fail("%s: the predicted components can hold %d values in all; leave out of the predicted views what steps do not change",
				t.Name, maxPredictedWords)
		}
	}
}

// ExactWords is the length of an exact state.
func (g *Game) ExactWords() int { return g.exactWords }

// SaveExact fills the components of an exact state from an entity.
func (g *Game) SaveExact(e ecs.Entity, exact []int32) {
	t, row, alive := g.world.Locate(store.Entity(e))
	for _, part := range g.predicted {
		if alive && t.Has(part.id) {
			part.Save(t.Pointer(part.id, row), exact[part.start:])
		} else {
			clear(exact[part.start : part.start+part.ExactWords])
		}
	}
}

// LoadExact sets an entity's predicted components.
func (g *Game) LoadExact(e ecs.Entity, exact []int32) {
	for _, part := range g.predicted {
		if v := g.world.Pointer(store.Entity(e), part.id); v != nil {
			part.Load(v, exact[part.start:])
		}
	}
}

// BlendExact sets an entity's predicted components to a later exact state, but with all that
// interpolates a fraction of the way there from an earlier one.
func (g *Game) BlendExact(e ecs.Entity, from, to []int32, fraction float32) {
	for _, part := range g.predicted {
		if v := g.world.Pointer(store.Entity(e), part.id); v != nil {
			part.Load(v, to[part.start:])
			part.BlendExact(v, from[part.start:], fraction)
		}
	}
}

// Apply runs the predicted steps of one input on a client. It reports whether they touched a solid,
// which the client may see in another place than the server does.
func (g *Game) Apply(move *Move, e ecs.Entity, replay bool) (touched bool) {
	touched = g.apply(nil, move, e, replay)
	g.dropScratchLaunch()
	return touched
}

func (g *Game) apply(p *Player, move *Move, e ecs.Entity, replay bool) (touched bool) {
	g.step = Step{
		Game: g, Move: move, Entity: e, Replay: replay, Player: p, Dt: g.config.Rate.Dt(), Level: &g.level,
		Rand: geom.NewRand(g.config.Seed, uint64(move.Player), uint64(move.Number)),
	}
	g.level.touched, g.level.mover = false, e
	for _, pr := range g.predictors {
		pr.run(&g.step, g.schema.Inputs[pr.input], move.Input[g.inputs.Start[pr.input]:])
	}
	g.level.mover = 0
	return g.level.touched
}

// A Queue collects what predicted steps tell the rest of the game, for one tick or one frame.
type Queue interface {
	Reset()
}

// AddQueue declares a queue, which the engine empties before the steps run.
func (g *Game) AddQueue(q Queue) {
	g.declaring("NewAction")
	g.actions = append(g.actions, q)
}

// BeginSteps forgets what earlier steps emitted, and where the solids were.
func (g *Game) BeginSteps() {
	for _, q := range g.actions {
		q.Reset()
	}
	for _, w := range g.weapons {
		w.shots = w.shots[:0]
	}
	g.fired, g.launches = g.fired[:0], g.launches[:0]
	g.level.current = false
}
