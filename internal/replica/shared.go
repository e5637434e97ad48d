package replica

import (
	"cmp"
	"math"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/tick"
	"github.com/retick/retick/internal/tick/movement"
	"github.com/retick/retick/internal/tick/rollback"
)

// A sharedWorld is the simulation of a game with shared prediction. It has a world of its own, which holds every entity as
// of the newest snapshot. It steps the players there and runs the predicted systems, as the server does.
type sharedWorld struct {
	game     *game.Game
	stepper  *movement.Stepper
	decoder  *snapshot.Decoder
	blobs    *receivedBlobs
	switches *Switches
	tick     *tick.Prediction

	// held is the entity at each index, and outdated the indexes at which the world is not as the newest snapshot has it.
	held     []ecs.Entity
	outdated bitset.Set
	reach    reach
	// predicted is the entities of the last confirmed scene.
	predicted bitset.Set
	// immovable is the others that a tick can change, and that are put back after each.
	immovable scene

	controlled       ecs.Entity
	guesses, earlier rollback.Guesses
	// own and replay describe the tick being run.
	own    *game.Move
	replay bool
}

func newSharedWorld(g *game.Game, stepper *movement.Stepper, decoder *snapshot.Decoder, blobs *receivedBlobs, switches *Switches) *sharedWorld {
	s := &sharedWorld{game: g, stepper: stepper, decoder: decoder, blobs: blobs, switches: switches}
	s.tick = tick.NewPrediction(g, s.stepPlayers)
	return s
}

func (s *sharedWorld) receive(u *update) {
	for _, changed := range u.changed {
		s.outdated.Put(changed.Index, changed.Index >= game.LocalIndexes)
	}
	for _, key := range u.blobs {
		if newestOf(s.decoder, key.Entity) != nil {
			s.outdated.Put(key.Entity.Index(), true)
		}
	}
	s.reach.add(u.arrival, u.tail.Reach)
}

func (s *sharedWorld) confirm(u *update, into *scene) news {
	s.outdated.Grow(len(s.predicted))
	s.outdated.Union(s.predicted)
	for index := range s.outdated.All() {
		s.update(index)
	}
	clear(s.outdated)
	s.controlled = game.ExactEntity(u.exact)
	s.choose(into, cmp.Or(s.controlled, game.ExactViewed(u.exact)))

	s.guesses, s.earlier = s.earlier, s.guesses
	s.guesses.Reset(s.game, len(into.entities))
	clear(s.predicted)
	for _, p := range into.entities {
		if s.predicted.Put(p.entity.Index(), true); p.entity != s.controlled {
			s.guesses.Add(s.game, p.entity)
		}
	}
	// Any player's input or any ordinary system can be the cause of a misprediction, and a client cannot rule those out.
	return news{explained: true, changed: !s.guesses.Equal(&s.earlier)}
}

// update gives the world an index's newest state.
func (s *sharedWorld) update(index uint32) {
	world, state := s.game.State().World, s.decoder.Tracks[index].Newest()
	s.held = append(s.held, make([]ecs.Entity, max(int(index)+1-len(s.held), 0))...)
	if !state.Exists() {
		world.Despawn(store.Entity(s.held[index]))
		return
	}
	e, layout := store.MakeEntity(index, state.Generation()), s.game.Schema().Layout(state.LayoutID())
	if table := s.game.Space().TableOf(s.blobs.without(layout, s.blobs.missing(index, state))); world.Alive(e) {
		world.Move(e, table)
	} else {
		world.SpawnAt(e, table)
	}
	s.held[index] = ecs.Entity(e)
	s.game.State().Marks.Mirror(ecs.Entity(e), state.Words())
	for i := range layout.Parts {
		part := &layout.Parts[i]
		if value := world.Pointer(e, s.game.Rules().Components[part.Component]); value != nil {
			part.Dequantize(value, part.Of(state.Words()))
			s.blobs.decode(value, index, state, part)
		}
	}
}

// choose sorts the entities that a tick can change into the predicted and the immovable.
func (s *sharedWorld) choose(into *scene, center ecs.Entity) {
	rules, space := s.game.Rules(), s.game.Space()
	into.entities, s.immovable.entities = into.entities[:0], s.immovable.entities[:0]
	own, _, _ := space.Locate(s.controlled)
	for _, t := range space.Tables() {
		within, simulated := rules.Rollback.Within(t.Mask()&^s.switches.Unpredicted), rules.Simulated(t.Mask())
		if within == 0 && !simulated && t != own {
			continue
		}
		for _, row := range t.Entities() {
			e := ecs.Entity(row)
			p := posed{identity: identity{entity: e, components: t.Mask()}}
			switch {
			case e.Index() < game.LocalIndexes:
			case e == s.controlled || within > 0 && s.near(space.Range(center, e), within, s.predicted.Has(e.Index())):
				into.entities = append(into.entities, p)
			case simulated:
				s.immovable.entities = append(s.immovable.entities, p)
			}
		}
	}
	for _, sc := range [...]*scene{into, &s.immovable} {
		sc.allot(s.game)
		s.blobs.fill(sc, &rules.Predicted, s.decoder)
		sc.save(s.game)
	}
}

func (s *sharedWorld) near(distance, within float32, predicted bool) bool {
	limit := min(within, s.reach.limit())
	if predicted {
		limit *= game.StayFactor
	}
	return distance <= limit
}

func (s *sharedWorld) step(own *game.Move, replay bool) (unsure bool) {
	s.own, s.replay = own, replay
	s.tick.Run()
	s.immovable.load(s.game)
	return true
}

// stepPlayers goes in order of the players' ids, as the server does.
func (s *sharedWorld) stepPlayers() {
	due := s.game.State().Alive(s.controlled)
	for i := range s.guesses.All {
		guess := &s.guesses.All[i]
		if due && s.own.Player < guess.Player {
			s.stepper.Predict(s.own, s.controlled, s.replay)
			due = false
		}
		guess.Number = s.own.Number
		s.stepper.Predict(&guess.Move, guess.Entity, true)
	}
	if due {
		s.stepper.Predict(s.own, s.controlled, s.replay)
	}
}

// A reach is how far from the player the latest updates have held all that it would predict. It shrinks at once, and grows
// only after a while, so that entities do not go in and out of prediction with each full packet.
type reach struct {
	// least is that of the updates in this second and in the one before.
	least [2]float32
	since time.Duration
	known bool
}

func (r *reach) add(now time.Duration, distance float32) {
	if !r.known {
		r.least[0] = float32(math.Inf(1))
	}
	if !r.known || now-r.since >= time.Second {
		r.least, r.since, r.known = [2]float32{distance, r.least[0]}, now, true
	}
	r.least[0] = min(r.least[0], distance)
}

// limit leaves room for an entity to stay predicted a little farther out, and to be seen leaving.
func (r *reach) limit() float32 {
	return min(r.least[0], r.least[1]) / (game.StayFactor * game.StayFactor)
}
