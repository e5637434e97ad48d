package tick

import (
	"fmt"
	"math"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/tick/rollback"
)

// A precisionCheck finds a value that predicted code changes so little in each tick that rounding takes the change back:
// a slow ball that never moves, or one that friction never stops.
type precisionCheck struct {
	game       *game.Game
	prediction *Prediction
	streaks    map[place]streak
	saved      game.SavedState
}

type place struct {
	entity    store.Entity
	component store.ComponentID
	field     *schema.Field
}

// A streak is the ticks in a row in which a value has been rounded back to where it was. A position or a velocity counts as
// one value, since a ball that rolls on is no worse for a drift too slow to show.
type streak struct {
	rounded [3]float64
	lost    float64
	ticks   int
}

// A streak counts once it has lasted this long, and lost this many steps.
const (
	streakTime  = 2 * time.Second
	streakSteps = 10
)

// run comes just before the rounding.
func (c *precisionCheck) run() error {
	g, earlier := c.game, c.streaks
	c.streaks = map[place]streak{}
	for _, t := range g.Space().Tables() {
		for column := range rollback.Rounded(g.Rules(), t) {
			for i := range column.Fields {
				// A default step is fine enough for a value that only eases toward another, as a wheel does.
				if f := &column.Fields[i]; f.Kind == schema.Float && (f.Role == schema.Position || f.Role == schema.Velocity || f.HasStep()) {
					for _, e := range t.Entities() {
						if err := c.follow(place{e, column.ID, f}, column.Type, earlier); err != nil {
							return err
						}
					}
				}
			}
		}
	}
	return nil
}

func (c *precisionCheck) follow(at place, component *schema.Type, earlier map[place]streak) error {
	value, step := c.read(at), at.field.Step
	rounded := math.Round(value/step) * step
	s, change, axis := streak{rounded: [3]float64{rounded}, ticks: 1}, value-rounded, 0
	for i := range component.Fields {
		if f := &component.Fields[i]; f.Role != "" && f.Role == at.field.Role {
			s.rounded[axis], axis = math.Round(c.read(place{at.entity, at.component, f})/step), axis+1
		}
	}
	if was, ok := earlier[at]; ok && was.rounded == s.rounded {
		s.lost, s.ticks = was.lost+change, was.ticks+1
	}
	if math.Abs(s.lost) < streakSteps*step || s.ticks < int(c.game.Terms().Rate.Ticks(streakTime)) {
		c.streaks[at] = s
		return nil
	}
	if solved := c.game.Rules().Rollback.Solved; at.field.Role != "" && solved != nil && solved(ecs.Entity(at.entity)) || !c.adds(at, value, change) {
		return nil
	}
	return fmt.Errorf("%s.%s of entity %v has been stuck at %.4g for %d ticks: predicted code changes it by %.2g in each, and rounding it to its "+
		`step of %.2g takes that back; give it a finer net:"step=…", or have the code set it to rest once it is this slow`,
		component.Name, at.field.Name, ecs.Entity(at.entity), rounded, s.ticks, change, step)
}

// adds tells code that adds to a value from code that sets it to a constant between two steps, which is harmless. It runs
// the code once more with no rounding.
func (c *precisionCheck) adds(at place, value, change float64) bool {
	state := c.game.State()
	state.Save(&c.saved)
	defer state.Restore(&c.saved)
	c.prediction.runUnrounded()
	return math.Abs(c.read(at)-value-change) < math.Abs(change)/2
}

func (c *precisionCheck) read(at place) float64 {
	if v := c.game.State().World.Pointer(at.entity, at.component); v != nil {
		return at.field.Float(v)
	}
	return math.NaN()
}
