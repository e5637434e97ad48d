package tick

import (
	"fmt"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/tick/fence"
)

// An audit is the determinism check. It runs a game's hooks, its steps and each of its systems twice, with the State
// restored in between, to find code whose result depends on anything else. It is too slow for anything but a test.
type audit struct {
	game   *game.Game
	exempt string
	// found is called for the first difference, after which the audit ends.
	found     func(error)
	precision precisionCheck

	before, after game.SavedState
	ended         bool
}

// CheckViews has the first predicted system that writes outside its view reported to a function.
func (p *Pipeline) CheckViews(found func(error)) { p.stager.fence = fence.New(p.game, found) }

// CheckDeterminism has the first fault of each kind reported to a function: code that gives two results, a step that
// writes outside its view, and a value whose precision is too coarse. The system with the exempt name runs only once.
func (p *Pipeline) CheckDeterminism(exempt string, found func(error)) {
	p.audit = &audit{game: p.game, exempt: exempt, found: found}
	p.audit.precision = precisionCheck{game: p.game, prediction: NewPrediction(p.game, p.movement.Run)}
	p.movement.Stepper.Fence = fence.New(p.game, found)
}

func (a *audit) run(s system) {
	g := a.game
	if a.ended || s.name == a.exempt {
		s.runIn(g)
		return
	}
	state := g.State()
	state.Save(&a.before)
	s.runIn(g)
	first := state.Checksum()
	state.Save(&a.after)
	state.Restore(&a.before)
	s.runIn(g)
	if second := state.Checksum(); second != first {
		a.end(fmt.Errorf("%s ran twice from the same world in tick %d, and %s came out differently; keep all state in "+
			"components, take random numbers from Rand, range over a map with netsys.Sorted, and do not read the clock",
			describe(s), g.Now(), a.difference(state, first, second)))
	}
}

func (a *audit) checkPrecision() {
	if a != nil && !a.ended {
		a.end(a.precision.run())
	}
}

func (a *audit) end(finding error) {
	if a.ended = finding != nil; a.ended {
		a.found(finding)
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
func (a *audit) difference(state *game.State, first, second game.Checksum) string {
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
		return "a player's team or view, a kick, a call, the level or the result"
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
