package game

import (
	"reflect"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// LocalIndexes is the number of entity indexes that a server never uses. A client keeps its predicted
// spawns there. Index zero is for those that nobody will see: of a replay, or beyond the room.
const LocalIndexes = 64

// spawnsPerInput is how many spawns of one input can be told apart.
const spawnsPerInput = 16

// A Spawner is a kind of entity that predicted steps create.
type Spawner struct {
	// Advance moves a client's predicted spawn by one tick, and reports whether it lives on.
	Advance func(e ecs.Entity) bool
	table   *store.Table
}

// A PredictedSpawn is an entity that a client's step created, ahead of the server's.
type PredictedSpawn struct {
	Entity  ecs.Entity
	Spawner *Spawner
	Input   int64
	// Key is the LaunchWord that the server's entity will have.
	Key int32
}

// AddSpawner declares a kind of predicted entity, with the components of a view.
func (r *Rules) AddSpawner(view reflect.Type, advance func(ecs.Entity) bool) *Spawner {
	r.declaring("NewSpawner")
	var ids []store.ComponentID
	for _, field := range must(store.ParseView(view)) {
		if !field.Optional && !field.Without {
			ids = append(ids, r.world.Register(field.Type))
		}
	}
	r.addView(view)
	return &Spawner{Advance: advance, table: r.world.Table(ids...)}
}

// Spawn creates the server's entity, or the client's prediction of it.
func (sp *Spawner) Spawn(s *Step) ecs.Entity {
	state := s.Game.State()
	var key int32
	if s.spawns++; s.spawns <= spawnsPerInput {
		key = int32(s.Move.Number%(1<<12))*spawnsPerInput + int32(s.spawns)
	}
	if s.Player != nil {
		s.Spawned = ecs.Entity(state.World.Spawn(sp.table))
		state.SetOwner(s.Spawned, s.Player)
		state.Marks.at(s.Spawned).Words[schema.LaunchWord] = key
		return s.Spawned
	}
	p, index := s.Predicted, uint32(0)
	if !s.Replay && key != 0 {
		index = p.freeIndex(state.World)
	}
	p.generations[index] = max(p.generations[index]+1, 1)
	e := p.entity(index)
	state.World.SpawnAt(e, sp.table)
	if index != 0 {
		p.Spawns = append(p.Spawns, PredictedSpawn{ecs.Entity(e), sp, s.Move.Number, key})
	}
	return ecs.Entity(e)
}

func (p *Predicted) entity(index uint32) store.Entity {
	return store.MakeEntity(index, p.generations[index])
}

func (p *Predicted) freeIndex(world *store.World) uint32 {
	for index := uint32(1); index < LocalIndexes; index++ {
		if !world.Alive(p.entity(index)) {
			return index
		}
	}
	return 0
}

// DropUnseen despawns what a step put at index zero.
func (p *Predicted) DropUnseen(world *store.World) { world.Despawn(p.entity(0)) }
