package netsys

import (
	"iter"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
)

// A Player is a slot in a session, and not an entity. It controls one entity or none, and owns any number.
type Player game.Player

// A PlayerID names a player within its session, on the server and on clients. Ids count from 1 and are
// not used again.
type PlayerID uint32

func (p *Player) core() *game.Player { return (*game.Player)(p) }

// ID names the player.
func (p *Player) ID() PlayerID { return PlayerID(p.core().ID()) }

// Account is who the player's ticket says that it is. A guest's is made up by the server.
func (p *Player) Account() string { return p.core().Account() }

// Data is what the player came with. For a guest that is the name that it asked for, which can be any text;
// see [Printable]. With a ticket it is ticket.Claims.Data, which the game's backend vouches for.
func (p *Player) Data() string { return p.core().Data() }

// Connected is false while the player is frozen.
func (p *Player) Connected() bool { return p.core().Connected() }

// Control makes the player own an entity and move it with its inputs. The zero entity is none. The player goes on owning the entity
// that it controlled before, which is so despawned when the player leaves; to free a vehicle, call [Game.SetOwner] with nil.
func (p *Player) Control(e ecs.Entity) { p.core().Control(e) }

// Controlled is the entity that the player controls, or zero.
func (p *Player) Controlled() ecs.Entity { return p.core().Controlled() }

// Owned yields the entities that the player owns, the controlled one too, in the order in which it got them.
func (p *Player) Owned() iter.Seq[ecs.Entity] {
	return func(yield func(ecs.Entity) bool) { p.core().Owned(yield) }
}

// SetViewpoint makes relevance follow another entity than the controlled one. The zero entity undoes that.
func (p *Player) SetViewpoint(e ecs.Entity) { p.core().SetViewpoint(e) }

// Viewpoint is the entity that relevance follows: the one that was set, or else the controlled one, or zero.
func (p *Player) Viewpoint() ecs.Entity { return p.core().Viewpoint() }

// OnJoin adds a hook for a new player. Like every hook it runs on the server, at the start of a tick.
func (g *Game) OnJoin(hook func(*Player)) { g.onChange(game.Join, hook) }

// OnDisconnect adds a hook for a player who has been silent for two seconds. It is now frozen: no step
// runs for it until it reconnects, or leaves ten seconds later. Its entity keeps its state, so zero a
// velocity here unless the player should come back at speed.
func (g *Game) OnDisconnect(hook func(*Player)) { g.onChange(game.Disconnect, hook) }

// OnReconnect adds a hook for a frozen player who is back.
func (g *Game) OnReconnect(hook func(*Player)) { g.onChange(game.Reconnect, hook) }

// OnLeave adds a hook for a player who said goodbye or did not come back. Its entities are despawned
// afterwards, unless the hook gives them away.
func (g *Game) OnLeave(hook func(*Player)) { g.onChange(game.Leave, hook) }

func (g *Game) onChange(kind game.ChangeKind, hook func(*Player)) {
	g.core().Rules().OnChange(kind, func(p *game.Player) { hook((*Player)(p)) })
}
