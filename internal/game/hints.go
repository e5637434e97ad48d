package game

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/retick/retick/internal/store"
)

// Unreplicated lists the components that the game's code has named and that no client is sent.
func (g *Game) Unreplicated() []reflect.Type {
	return slices.DeleteFunc(slices.Clone(g.state.World.Types()), g.rules.replicates)
}

// UnseenView describes a view or a handle that a client's program has made since set-up, and that finds nothing because
// one of its components is not replicated. That is a hint and no Mistake: the program may yet add the
// component itself, or be a test that a secret stays on the server.
func (g *Game) UnseenView() error {
	for _, need := range g.state.World.Unmet() {
		switch {
		case g.rules.replicates(need.Component):
		case need.View == nil:
			return fmt.Errorf("on a client ecs.Component[%v] finds nothing, since %s", need.Component, notReplicated(need.Component))
		default:
			return fmt.Errorf("on a client the view %v finds nothing, since %s", need.View, notReplicated(need.Component))
		}
	}
	return nil
}

func notReplicated(component reflect.Type) string {
	return fmt.Sprintf("%s is not replicated; add netsys.Replicate[%v](g) to Setup", component.Name(), component)
}

// Unstepped says why no player's inputs would do anything now, if the game has steps and players. That is a
// hint and no Mistake: they may all be in a lobby, or dead.
func (g *Game) Unstepped() (why error) {
	for _, p := range g.state.Players {
		for _, step := range g.rules.Steps {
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

func (g *Game) misfit(p *Player, step PredictedStep) error {
	table, _, alive := g.state.World.Locate(store.Entity(p.Controlled()))
	if !alive {
		return errors.New("the player controls no entity; pass one to Player.Control, as in an OnJoin hook")
	}
	for _, field := range must(store.ParseView(step.View.Go)) {
		switch has := table.Has(g.state.World.Register(field.Type)); {
		case field.Without && has:
			return fmt.Errorf("the player's entity has %v, which the step's view %v excludes", field.Type, step.View.Go)
		case !field.Without && !field.Optional && !has:
			return fmt.Errorf("the player's entity lacks %v, which the step's view %v needs; spawn it from a view that has it", field.Type, step.View.Go)
		}
	}
	return nil
}
