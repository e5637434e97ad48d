package netsys

import (
	"reflect"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
)

// A Team is a side, which players and entities can be on. Zero is none: those with no team share nothing.
type Team uint16

// ReplicateToTeam sends a component only to its entity's team and owner. An entity that has no component
// for everyone is sent to its whole team, wherever it is, and nobody else learns that it exists.
func ReplicateToTeam[C any](g *Game) { g.core().Rules().Replicate(reflect.TypeFor[C](), schema.Team) }

// Team is the player's team.
func (p *Player) Team() Team { return Team(p.core().Team()) }

// SetTeam moves the player to a team, with all that it owns. An entity that it is given later joins it too.
func (p *Player) SetTeam(team Team) { p.core().SetTeam(game.Team(team)) }

// TeamOf is an entity's team. It is for the server and for predicted systems: in a client's world, ask client.Client.TeamOf.
func (g *Game) TeamOf(e ecs.Entity) Team { return Team(g.core().State().Team(e)) }

// SetTeam gives an entity to a team. Whoever is sent the entity can read which.
func (g *Game) SetTeam(e ecs.Entity, team Team) { g.core().State().SetTeam(e, game.Team(team)) }
