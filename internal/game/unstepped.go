package game

import (
	"errors"
	"fmt"

	"github.com/retick/retick/internal/store"
)

// Unstepped says why no player's inputs would do anything now, if the game has steps and players. That is a
// hint and no Mistake: they may all be in a lobby, or dead.
func (g *Game) Unstepped() (why error) {
	for _, p := range g.Players() {
		for _, step := range g.predictors {
			misfit := g.misfit(p, step)
			if misfit == nil {
				return nil
			}
			if why == nil {
				why = fmt.Errorf("no predicted step runs, since %w", misfit)
			}
		}
	}
	return why
}

func (g *Game) misfit(p *Player, step predictor) error {
	table, _, alive := g.world.Locate(store.Entity(p.Controlled()))
	if !alive {
		return errors.New("the player controls no entity; pass one to Player.Control, as in an OnJoin hook")
	}
	for _, field := range must(store.ParseView(step.view)) {
		switch has := table.Has(g.world.Register(field.Type)); {
		case field.Without && has:
			return fmt.Errorf("the player's entity has %v, which the step's view %v excludes", field.Type, step.view)
		case !field.Without && !field.Optional && !has:
			return fmt.Errorf("the player's entity lacks %v, which the step's view %v needs; spawn it from a view that has it", field.Type, step.view)
		}
	}
	return nil
}
