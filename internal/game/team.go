package game

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A Team is a side in a game. Zero is none.
type Team uint16

// Team is the player's.
func (p *Player) Team() Team { return p.team }

// SetTeam moves the player to a team, with all that it owns.
func (p *Player) SetTeam(team Team) {
	g := p.game
	if p.team == team {
		return
	}
	p.team, p.lookAgain = team, true
	for _, e := range p.owned {
		if g.Owner(e) == p {
			g.SetTeam(e, team)
		}
	}
}

// Team is that of a living entity.
func (g *Game) Team(e ecs.Entity) Team {
	if !g.world.Alive(store.Entity(e)) {
		return 0
	}
	return Team(g.marks.word(e, schema.TeamWord))
}

// SetTeam gives an entity to a team.
func (g *Game) SetTeam(e ecs.Entity, team Team) {
	if g.Team(e) != team && g.touch(e) {
		g.marks.slot(e).words[schema.TeamWord] = int32(team)
		g.marks.moved = append(g.marks.moved, e)
	}
}

// A teamSecret is an entity that holds something for its team, and nothing for everyone.
type teamSecret struct {
	index uint32
	team  Team
}

func (g *Game) noteTeamSecret(t *table, e ecs.Entity) {
	if team := g.Team(e); team != 0 && t.layout.Visible[schema.Team].Mask != 0 {
		g.teamSecrets = append(g.teamSecrets, teamSecret{e.Index(), team})
	}
}

// includeTeamSecrets makes them relevant to their team, wherever they are.
func (p *Player) includeTeamSecrets() {
	for _, secret := range p.game.teamSecrets {
		if secret.team == p.team {
			p.viewer.Include(secret.index)
		}
	}
}
