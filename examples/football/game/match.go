package game

import (
	"math"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/netsys"
)

// Match is the scoreboard. It is on an entity with no Body, which every client is sent and none predicts.
type Match struct {
	Blue, Orange uint8
	// Seconds is what the clock shows.
	Seconds uint16
	// Scored is the team whose goal is being cheered, and Over is set while the result is shown. The cars drive on meanwhile.
	Scored netsys.Team
	Over   bool
}

// timers stays on the server. Both are in seconds.
type timers struct {
	Clock, Pause float32
}

// In seconds.
const (
	matchLength = 180
	kickoffWait = 1
	goalPause   = 2
	resultPause = 5
)

type match struct {
	Match  *Match
	Pitch  *Pitch
	Timers *timers
}

type ball struct {
	Body *Body
	Disc *Disc
	Ball *Ball
}

// A referee runs the match. It is not predicted, so no client cheers a goal that a rollback then takes away.
type referee struct {
	game    *netsys.Game
	matches *ecs.View[match]
	balls   *ecs.View[ball]
	cars    *ecs.View[car]
}

func addMatch(g *netsys.Game) {
	w := g.World()
	r := referee{g, ecs.NewView[match](w), ecs.NewView[ball](w), ecs.NewView[car](w)}
	g.OnStart(r.start)
	g.AddSystem(netsys.Gameplay, "goals", r.countGoals)
	g.AddSystem(netsys.Gameplay, "clock", r.keepTime)
}

func (r referee) start(netsys.Tick) {
	_, b := r.balls.Spawn()
	*b.Disc = ballDisc
	_, m := r.matches.Spawn()
	*m.Pitch, m.Timers.Clock = pitch, matchLength
}

func (r referee) countGoals(netsys.Tick) {
	for _, m := range r.matches.All() {
		for _, b := range r.balls.All() {
			if m.Timers.Pause > 0 || abs(b.Body.At.X) < pitch.Half.X+b.Disc.Radius {
				continue
			}
			if m.Timers.Pause = goalPause; b.Body.At.X*attack(Blue) > 0 {
				m.Match.Scored, m.Match.Blue = Blue, m.Match.Blue+1
			} else {
				m.Match.Scored, m.Match.Orange = Orange, m.Match.Orange+1
			}
		}
	}
}

func (r referee) keepTime(t netsys.Tick) {
	for _, m := range r.matches.All() {
		if m.Timers.Pause > 0 {
			if m.Timers.Pause -= t.Dt; m.Timers.Pause <= 0 {
				r.kickOff(m)
			}
		} else if m.Timers.Clock -= t.Dt; m.Timers.Clock <= 0 {
			m.Match.Over, *m.Timers = true, timers{Pause: resultPause}
		}
		m.Match.Seconds = uint16(math.Ceil(float64(m.Timers.Clock)))
	}
}

// kickOff teleports what it moves, or clients would take that for a misprediction and blend it.
func (r referee) kickOff(m match) {
	if m.Match.Scored = 0; m.Match.Over {
		*m.Match, m.Timers.Clock = Match{}, matchLength
	}
	for e, b := range r.balls.All() {
		*b.Body = Body{}
		r.game.Teleport(e)
	}
	var placed [Orange + 1]int
	for e, c := range r.cars.All() {
		team := r.game.TeamOf(e)
		c.lineUp(team, placed[team])
		placed[team]++
		r.game.Teleport(e)
	}
}
