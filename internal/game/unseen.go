package game

import (
	"fmt"
	"reflect"
	"slices"
)

// Unreplicated lists the components that the game's code has named and that no client is sent.
func (g *Game) Unreplicated() []reflect.Type {
	return slices.DeleteFunc(slices.Clone(g.world.Types()), g.replicates)
}

func (g *Game) replicates(t reflect.Type) bool { return Find(g.schema.Components, t) >= 0 }

// UnseenView describes a view or a handle that a client's program has made since set-up, and that finds nothing because
// one of its components is not replicated. That is a hint and no Mistake: the program may yet add the
// component itself, or be a test that a secret stays on the server.
func (g *Game) UnseenView() error {
	for _, need := range g.world.Unmet() {
		switch {
		case g.replicates(need.Component):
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
