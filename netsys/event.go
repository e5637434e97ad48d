package netsys

import (
	"reflect"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/schema"
)

// An Event is a kind of reliable message from the server, such as a kill. A client gets each once and in
// order, in the frame that first shows the state of its tick. An entity that an event names may be absent
// there, if it is not relevant or has been despawned. When packets are full it may also lag behind, unless it
// has no position or the event was sent with [Event.SendAbout].
type Event[T any] struct {
	game  *game.Game
	index int
	value T
}

// NewEvent declares an event. Clients read it with client.Events.
func NewEvent[T any](g *Game) *Event[T] {
	return &Event[T]{game: g.core(), index: g.core().Rules().AddEvent(reflect.TypeFor[T]())}
}

// Broadcast sends the event to every player and spectator, whatever they may see.
func (e *Event[T]) Broadcast(value T) { e.emit(value, 0) }

// Send sends the event to one player. With nil it does nothing.
func (e *Event[T]) Send(to *Player, value T) {
	if to != nil {
		e.emit(value, to.core().ID())
	}
}

// SendIf sends the event to each player that a function chooses.
func (e *Event[T]) SendIf(chosen func(*Player) bool, value T) {
	e.value = value
	e.game.EmitIf(e.index, schema.ValueOf(&e.value), func(p *game.Player) bool { return chosen((*Player)(p)) })
}

// SendTeam sends the event to the players who are now on a team. With zero it does nothing.
func (e *Event[T]) SendTeam(team Team, value T) {
	e.SendIf(func(p *Player) bool { return team != 0 && p.Team() == team }, value)
}

// SendAbout sends the event to the players and spectators who see an entity, so that a footstep does not
// give away what the fog of war hides. If the entity is despawned in this tick, or teleported after this
// call, it goes to those who saw it last.
func (e *Event[T]) SendAbout(entity ecs.Entity, value T) {
	e.value = value
	e.game.EmitAbout(e.index, schema.ValueOf(&e.value), entity)
}

func (e *Event[T]) emit(value T, to wire.PlayerID) {
	e.value = value // a pointer to the argument would put it on the heap
	e.game.Emit(e.index, schema.ValueOf(&e.value), to)
}
