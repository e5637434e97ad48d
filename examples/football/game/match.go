package game

import (
	"math"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/gltf"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/physics"
)

// Match is the scoreboard. It is on an entity with no position, which every client is sent and none predicts.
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
	matchLength = 300
	kickoffWait = 1
	goalPause   = 3
	resultPause = 5
)

type match struct {
	Match  *Match
	Timers *timers
}

type ball struct {
	Transform *components.Transform
	Velocity  *components.Velocity
	Ball      *Ball
}

// A referee runs the match. It is not predicted, so no client cheers a goal that a rollback then takes away.
type referee struct {
	game    *netsys.Game
	pitch   *pitch
	matches *ecs.View[match]
	balls   *ecs.View[ball]
	cars    *ecs.View[car]
	bodies  *ecs.View[physics.Rigid]
}

func addMatch(g *netsys.Game, pitch *pitch) {
	w := g.World()
	r := referee{g, pitch, ecs.NewView[match](w), ecs.NewView[ball](w), ecs.NewView[car](w), ecs.NewView[physics.Rigid](w)}
	g.OnStart(r.start)
	g.AddSystem(netsys.Gameplay, "goals", r.countGoals)
	g.AddSystem(netsys.Gameplay, "clock", r.keepTime)
}

func (r referee) start(netsys.Tick) {
	e, body := r.bodies.Spawn()
	place(body, ballBody, r.pitch.center, ballRadius)
	ecs.NewComponent[Ball](r.game.World()).Set(e, Ball{})
	_, m := r.matches.Spawn()
	m.Timers.Clock = matchLength
}

func (r referee) countGoals(netsys.Tick) {
	for _, m := range r.matches.All() {
		for _, b := range r.balls.All() {
			switch {
			case m.Timers.Pause > 0:
			case r.pitch.sides[Orange].conceded(b.Transform.Position):
				m.Match.Scored, m.Match.Blue, m.Timers.Pause = Blue, m.Match.Blue+1, goalPause
			case r.pitch.sides[Blue].conceded(b.Transform.Position):
				m.Match.Scored, m.Match.Orange, m.Timers.Pause = Orange, m.Match.Orange+1, goalPause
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
	for e := range r.balls.All() {
		body, _ := r.bodies.Get(e)
		place(body, ballBody, r.pitch.center, ballRadius)
		r.game.Teleport(e)
	}
	var placed [Orange + 1]int
	for e, c := range r.cars.All() {
		team := r.game.TeamOf(e)
		c.lineUp(r.pitch.sides[team], placed[team])
		placed[team]++
		r.game.Teleport(e)
	}
}

// place sets a body at rest, at a height above a marker.
func place(r physics.Rigid, body physics.Body, spot gltf.Marker, height float32) {
	r.Transform.Position, r.Rotation.Value = spot.Position.AddScaled(above, height), spot.Rotation
	*r.Body, r.Velocity.Linear, r.Spin.Angular = body, geom.Vec3{}, geom.Vec3{}
}
