package tick

import (
	"fmt"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/store"
)

// An Audit runs a game's hooks, its steps and each of its systems twice, with the State restored in between, to find code whose
// result depends on anything else. It is too slow for anything but a test.
type Audit struct {
	// Exempt names a system that is run only once.
	Exempt string
	// Found is called for the first difference, after which the audit ends.
	Found func(error)

	before, after game.SavedState
	ended         bool
}

func (a *Audit) run(g *game.Game, s system) {
	if a.ended || s.name == a.Exempt {
		s.runGameCode(g)
		return
	}
	state := g.State()
	state.Save(&a.before)
	s.runGameCode(g)
	first := state.Checksum()
	state.Save(&a.after)
	state.Restore(&a.before)
	s.runGameCode(g)
	if second := state.Checksum(); second != first {
		a.ended = true
		a.Found(fmt.Errorf("%s ran twice from the same world in tick %d, and %s came out differently; keep all state in "+
			"components, take random numbers from Rand, and do not range over a map or read the clock",
			describe(s), g.Now(), a.difference(state, first, second)))
	}
}

func describe(s system) string {
	switch s.name {
	case game.InputSystem:
		return "the hooks"
	case game.MovementSystem:
		return "the predicted steps"
	}
	return fmt.Sprintf("the system %q", s.name)
}

// difference names what the first run, which is saved, left otherwise than the second.
func (a *Audit) difference(state *game.State, first, second game.Checksum) string {
	switch {
	case first.World != second.World:
		state.Save(&a.before)
		state.Restore(&a.after)
		digests := state.World.Digest()
		state.Restore(&a.before)
		return worldDifference(digests, state.World.Digest())
	case first.Marks != second.Marks:
		return "an owner, a priority or a teleport"
	case first.Events != second.Events:
		return "the events"
	case first.Players != second.Players:
		return "a player's team or view, a kick or the result"
	}
	return "the shots"
}

func worldDifference(first, second []store.Digest) string {
	for i := range min(len(first), len(second)) {
		if a, b := first[i], second[i]; a.Entity != b.Entity || a.Component != b.Component {
			return "the entities, or their order,"
		} else if a.Sum != b.Sum {
			return fmt.Sprintf("the %s of entity %dv%d", a.Component.Name(), a.Entity.Index(), a.Entity.Generation())
		}
	}
	return "the number of entities"
}
