package game

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// Exact is the layout of a player's exact state: its predicted components bit for bit, which its client replays from.
type Exact struct {
	// Words is the length of an exact state.
	Words int
	parts []exactPart
	world *store.World
}

type exactPart struct {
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
	// These name the player's viewpoint, if that is not the controlled entity.
	exactViewedIndex
	exactViewedGeneration
	// ExactHeader is where the components begin.
	ExactHeader
)

// maxPredictedWords keeps the exact state in an update within a datagram.
const maxPredictedWords = 64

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

// ExactViewed is the entity that an exact state's player looks from in place of the controlled one, or zero.
func ExactViewed(exact []int32) ecs.Entity {
	return ecs.Entity(store.MakeEntity(uint32(exact[exactViewedIndex]), uint32(exact[exactViewedGeneration])))
}

// SetExactPlayer is the reverse of ExactTeam and ExactViewed.
func SetExactPlayer(exact []int32, team Team, viewed ecs.Entity) {
	exact[exactTeam], exact[exactViewedIndex], exact[exactViewedGeneration] = int32(team), int32(viewed.Index()), int32(viewed.Generation())
}

// planExact marks the components that steps can change as predicted, and lays them out.
func planExact(r *Rules) Exact {
	for _, step := range r.Steps {
		for _, field := range must(store.ParseView(step.view)) {
			t := r.Schema.Components[Find(r.Schema.Components, field.Type)]
			if t.Skipped != "" {
				Fail(`%s.%s: a predicted component must be sent whole, or a client could not replay from it; `+
					`move the field that is tagged net:"-" to another component`, t.Name, t.Skipped)
			}
			t.Predicted = t.Predicted || !field.Without
		}
	}
	x := Exact{Words: ExactHeader, world: r.world}
	for i, t := range r.Schema.Components {
		if !t.Predicted {
			continue
		}
		x.parts = append(x.parts, exactPart{t, r.Components[i], x.Words})
		if x.Words += t.ExactWords; x.Words > ExactHeader+maxPredictedWords {
			Fail("%s: the predicted components can hold %d values in all; leave out of the predicted views what steps do not change",
				t.Name, maxPredictedWords)
		}
	}
	return x
}

// Save fills the components of an exact state from an entity.
func (x *Exact) Save(e ecs.Entity, exact []int32) {
	t, row, alive := x.world.Locate(store.Entity(e))
	for _, part := range x.parts {
		if alive && t.Has(part.id) {
			part.Save(t.Pointer(part.id, row), exact[part.start:])
		} else {
			clear(exact[part.start : part.start+part.ExactWords])
		}
	}
}

// Load sets an entity's predicted components.
func (x *Exact) Load(e ecs.Entity, exact []int32) {
	for _, part := range x.parts {
		if v := x.world.Pointer(store.Entity(e), part.id); v != nil {
			part.Load(v, exact[part.start:])
		}
	}
}

// Blend sets an entity's predicted components to a later exact state, but with all that
// interpolates a fraction of the way there from an earlier one.
func (x *Exact) Blend(e ecs.Entity, from, to []int32, fraction float32) {
	for _, part := range x.parts {
		if v := x.world.Pointer(store.Entity(e), part.id); v != nil {
			part.Load(v, to[part.start:])
			part.BlendExact(v, from[part.start:], fraction)
		}
	}
}
