package game

import (
	"time"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

// Version changes with the rules, since a client predicts by them.
const Version = "football 1"

// The session that the game is made for: three a side, at 60 ticks and 30 snapshots a second.
const (
	Players       = 6
	TickRate      = 60
	SnapshotEvery = 2
)

// Body is where a car or the ball is, and how it moves.
type Body struct {
	At       geom.Vec2 `net:"position"`
	Velocity geom.Vec2 `net:"velocity"`
}

// Ball marks the ball.
type Ball struct{}

// Pitch is the playing area in metres. Its middle is the origin, and the goals lie along X.
type Pitch struct {
	// Half reaches to a goal line and a side wall. The corners are rounded, so that the ball does not stay in one.
	Half         geom.Vec2
	CornerRadius float32
	// A goal is a box behind its line.
	GoalHalfWidth, GoalDepth float32
}

var pitch = Pitch{Half: geom.Vec2{X: 36, Y: 22}, CornerRadius: 8, GoalHalfWidth: 8, GoalDepth: 4}

// Setup declares the game.
func Setup(g *netsys.Game) {
	netsys.Replicate[Body](g)
	netsys.Replicate[Disc](g)
	netsys.Replicate[Ball](g)
	netsys.Replicate[Car](g)
	netsys.Replicate[Driver](g)
	netsys.Replicate[Pitch](g)
	netsys.Replicate[Match](g)
	g.SetRelevance(netsys.Relevance{Radius: 3 * pitch.Half.X})

	// The ball is named apart from the cars, so that the page can switch its prediction off.
	netsys.PredictAll[Car](g)
	netsys.PredictAll[Ball](g)
	g.SetRollback(netsys.Rollback{MaxInputDelay: 50 * time.Millisecond, Smoothing: 200 * time.Millisecond})

	netsys.Predict(g, drive)
	addContacts(g)
	addMatch(g)
	g.OnJoin(func(p *netsys.Player) { join(g, p) })
}
