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

// launchesPerInput is how many spawns of one input can be told apart.
const launchesPerInput = 16

// A Spawner is a kind of entity that predicted steps create.
type Spawner struct {
	// Advance moves a client's stand-in by one tick, and reports whether it lives on.
	Advance func(e ecs.Entity) bool
	table   *store.Table
}

// A Launch is a stand-in that a client's step spawned.
type Launch struct {
	Entity  ecs.Entity
	Spawner *Spawner
	Input   int64
	// Key is the LaunchWord that the server's entity will have.
	Key int32
}

// AddSpawner declares a kind of predicted entity, with the components of a view.
func (g *Game) AddSpawner(view reflect.Type, advance func(ecs.Entity) bool) *Spawner {
	g.declaring("NewSpawner")
	var ids []store.ComponentID
	for _, field := range must(store.ParseView(view)) {
		if !field.Optional && !field.Without {
			ids = append(ids, g.world.Register(field.Type))
		}
	}
	sp := &Spawner{Advance: advance, table: g.world.Table(ids...)}
	g.views = append(g.views, view)
	return sp
}

// Spawn creates the server's entity, or the client's stand-in for it.
func (sp *Spawner) Spawn(s *Step) ecs.Entity {
	g := s.Game
	var key int32
	if s.launches++; s.launches <= launchesPerInput {
		key = int32(s.Move.Number%(1<<12))*launchesPerInput + int32(s.launches)
	}
	if s.Player != nil {
		s.launched = ecs.Entity(g.world.Spawn(sp.table))
		g.SetOwner(s.launched, s.Player)
		g.marks.slot(s.launched).words[schema.LaunchWord] = key
		return s.launched
	}
	index := uint32(0)
	if !s.Replay && key != 0 {
		index = g.freeLocal()
	}
	g.locals[index] = max(g.locals[index]+1, 1)
	e := g.local(index)
	g.world.SpawnAt(e, sp.table)
	if index != 0 {
		g.launches = append(g.launches, Launch{ecs.Entity(e), sp, s.Move.Number, key})
	}
	return ecs.Entity(e)
}

func (g *Game) local(index uint32) store.Entity { return store.MakeEntity(index, g.locals[index]) }

func (g *Game) freeLocal() uint32 {
	for index := uint32(1); index < LocalIndexes; index++ {
		if !g.world.Alive(g.local(index)) {
			return index
		}
	}
	return 0
}

func (g *Game) dropScratchLaunch() { g.world.Despawn(g.local(0)) }

// Launches lists the stand-ins that a client's steps spawned since BeginSteps.
func (g *Game) Launches() []Launch { return g.launches }
