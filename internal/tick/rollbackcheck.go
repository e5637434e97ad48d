package tick

import (
	"fmt"

	"github.com/retick/retick/internal/game"
)

// rollbackDepth is how many ticks the check runs again.
const rollbackDepth = 4

// A rollbackCheck is the determinism check's part in the input-only mode. After each tick it goes back several, and
// simulates them again as a client would. That finds what is remembered from one tick to the next outside the State, which
// running a system twice does not.
type rollbackCheck struct {
	// ticks is the last few, oldest first.
	ticks          []*checkedTick
	present, again game.SavedState
}

type checkedTick struct {
	before game.SavedState
	turn   game.Turn
	words  []int32
	after  game.Checksum
}

// note comes before a tick.
func (c *rollbackCheck) note(state *game.State, turn *game.Turn) {
	next := &checkedTick{}
	if len(c.ticks) == rollbackDepth {
		next, c.ticks = c.ticks[0], c.ticks[1:]
	}
	state.Save(&next.before)
	next.words, c.ticks = next.turn.Set(turn, next.words[:0]), append(c.ticks, next)
}

// run follows the tick's simulation, and leaves the state as it finds it.
func (c *rollbackCheck) run(g *game.Game, simulate phase) error {
	if len(c.ticks) == 0 {
		return nil
	}
	state := g.State()
	c.ticks[len(c.ticks)-1].after = state.Checksum()
	state.Save(&c.present)
	defer state.Restore(&c.present)
	state.Restore(&c.ticks[0].before)
	for i, t := range c.ticks {
		g.BeginTick(&t.turn)
		for _, s := range simulate {
			s.runIn(g)
		}
		if state.Checksum() == t.after {
			continue
		}
		first := &c.present
		if i+1 < len(c.ticks) {
			first = &c.ticks[i+1].before
		}
		state.Save(&c.again)
		return fmt.Errorf("tick %d came out differently after a rollback of %d ticks: %s; keep all that outlasts a tick in components",
			g.Now(), len(c.ticks), g.Difference(&c.again, first))
	}
	return nil
}
