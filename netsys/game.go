package netsys

import (
	"iter"
	"reflect"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
)

// A Game is one world and what is declared for it. Use it only from Setup, and from the hooks, steps
// and systems declared there; they all run on one goroutine.
type Game game.Game

func (g *Game) core() *game.Game { return (*game.Game)(g) }

// World holds the entities. On a client it is the picture to draw, or with shared prediction (see [SharedPrediction]) the world
// that is simulated and rolled back.
func (g *Game) World() *ecs.World { return g.core().World() }

// Param returns one of the session's public parameters, such as the map, or "". Clients get the same.
func (g *Game) Param(name string) string { return g.core().Terms().Params[name] }

// Fail stops Setup, which then counts as failed with that error: for a parameter that makes no sense, say.
// It does not return. In a hook or a system it ends the session as a panic would.
func (g *Game) Fail(err error) { game.Fail("%w", err) }

// MaxPlayers is the number of player slots in the session.
func (g *Game) MaxPlayers() int { return g.core().Terms().MaxPlayers }

// TickRate is the number of ticks in a second.
func (g *Game) TickRate() int { return g.core().Terms().Rate.Hz }

// SnapshotEvery is the number of ticks from one snapshot to the next.
func (g *Game) SnapshotEvery() int { return g.core().Terms().Rate.Every }

// Replicate sends a component to every client to which its entity is relevant. An entity with no
// replicated component is not sent at all.
func Replicate[C any](g *Game) { g.core().Rules().Replicate(reflect.TypeFor[C](), schema.Everyone) }

// ReplicateToOwner sends a component only to the player who owns its entity.
func ReplicateToOwner[C any](g *Game) { g.core().Rules().Replicate(reflect.TypeFor[C](), schema.Owner) }

// SetLevel sets the geometry that never changes. It must come out the same on the server and on
// clients. What moves or breaks is an entity with a components.Solid. The last call counts.
func (g *Game) SetLevel(level geom.Level) { g.core().Rules().SetLevel(level) }

// Relevance says which entities a player is sent, by where they are from the entity that it controls
// or views. It is also sent what it owns, and every entity that has no position. A player who has never
// had a place is sent everything. A large solid, or an entity with large hitboxes, counts by its nearest part.
type Relevance struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	// Radius is the distance within which everything is relevant. Zero means 50.
	Radius float32
	// Far is the distance within which what is in view is relevant. Zero means three times Radius.
	// An entity with no yaw or rotation has no view.
	Far float32
	// FieldOfView is the level width of the view in degrees. Zero means 90.
	FieldOfView float32
}

// SetRelevance sets the distances. The last call counts.
func (g *Game) SetRelevance(r Relevance) {
	g.core().Rules().SetRelevance(game.Distances{Radius: r.Radius, Far: r.Far, FieldOfView: r.FieldOfView})
}

// SetVisibility sets a rule that can hide an entity with a position from a player to whom distance would
// show it. It is asked every five ticks or so; [Game.Reconsider] has it asked at once. It cannot hide what
// the player owns, or its viewpoint. A game has one rule, so a second call is a mistake.
func (g *Game) SetVisibility(visible func(p *Player, e ecs.Entity) bool) {
	g.core().Rules().SetVisibility(func(p *game.Player, e ecs.Entity) bool { return visible((*Player)(p), e) })
}

// Reconsider has an entity's relevance decided again for every player in this tick.
func (g *Game) Reconsider(e ecs.Entity) { g.core().State().Reconsider(e) }

// Priority is an entity's claim on a packet that cannot hold all that is due. Each step up gets four
// times the updates. Shootable and controlled entities go ahead of all, then those with no position
// unless they are low, and nothing waits for ever.
type Priority int8

// The priorities.
const (
	LowPriority    = Priority(game.Low)
	NormalPriority = Priority(game.Normal)
	HighPriority   = Priority(game.High)
)

// SetPriority sets an entity's priority, which starts as NormalPriority.
func (g *Game) SetPriority(e ecs.Entity, p Priority) {
	g.core().State().SetPriority(e, game.Priority(p))
}

// Teleport says that an entity jumps in this tick, or starts a new life. Clients snap to its new place,
// and a shot at the old one no longer hits it. Predicted code can call it too.
func (g *Game) Teleport(e ecs.Entity) { g.core().State().Teleport(e) }

// SetSnapDistance sets how far an entity can move in one tick, beyond what its velocity explains, before
// it counts as a teleport anyway. It is also the largest error that clients blend. The default is 5,
// and more below 20 Hz; set it if the game's unit is not the metre.
func (g *Game) SetSnapDistance(distance float32) { g.core().Rules().SetSnapDistance(distance) }

// RepeatLateInputs makes the server step a player whose input is late with its last one, less triggers
// and sums, and then drop the late one. That suits a race, where a car that waits is worse than a
// correction. By default the player waits and catches up. Shared prediction always repeats.
func (g *Game) RepeatLateInputs() { g.core().Rules().RepeatLateInputs() }

// Players yields the players in order of joining, frozen ones too. On a client there are none.
func (g *Game) Players() iter.Seq[*Player] {
	return func(yield func(*Player) bool) {
		for _, p := range g.core().State().Players {
			if !yield((*Player)(p)) {
				return
			}
		}
	}
}

// Owner is the player who owns an entity, or nil.
func (g *Game) Owner(e ecs.Entity) *Player { return (*Player)(g.core().State().Owner(e)) }

// SetOwner gives an entity to a player, or with nil to nobody. A player is always sent what it owns, and
// what it still owns when it leaves is despawned.
func (g *Game) SetOwner(e ecs.Entity, p *Player) { g.core().State().SetOwner(e, p.core()) }
