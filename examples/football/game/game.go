package game

import (
	"fmt"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/physics"
)

// Version changes with the rules, since a client predicts by them.
const Version = "football 2"

// The session that the game is made for: three a side, at 60 ticks and 30 snapshots a second.
const (
	Players       = 6
	TickRate      = 60
	SnapshotEvery = 2
)

// Ball marks the ball.
type Ball struct{}

// Thud is the cue for a hit. It plays at the ball if that is in it, and else at a car.
type Thud struct {
	At geom.Vec3
	// Speed is that at which the two met.
	Speed float32 `net:"step=0.5"`
}

const (
	gravity    = 14
	ballRadius = 1.7
	// A contact slower than thudSpeed is a push, and makes no sound. A car scrapes the ramps, so against the level it takes crashSpeed.
	thudSpeed, crashSpeed = 3, 9
)

var (
	carBody  = physics.Body{Shape: geom.BoxShape, Half: geom.Vec3{X: 1, Y: 0.45, Z: 1.6}, Mass: 180, Friction: 0.1, Restitution: 0.2}
	ballBody = physics.Body{Shape: geom.SphereShape, Radius: ballRadius, Mass: 30, Friction: 0.5, Restitution: 0.65, RollingResistance: 0.04, Drag: 0.2}
)

// Setup declares the game. The parameter "sync" chooses the mode: "snapshots", "inputs" with rollback, or "lockstep".
func Setup(g *netsys.Game) {
	pitch, err := loadPitch()
	if err != nil {
		g.Fail(err)
	}
	g.SetLevel(pitch.mesh)
	g.SetRelevance(netsys.Relevance{Radius: 200})
	netsys.Replicate[Ball](g)
	netsys.Replicate[Car](g)
	netsys.Replicate[Driver](g)
	netsys.Replicate[Match](g)

	// The ball is named apart from the cars, so that the page can switch its prediction off.
	netsys.PredictAll[Car](g)
	netsys.PredictAll[Ball](g)
	g.SetSync(netsys.Sync{Mode: netsys.SharedPrediction, MaxInputDelay: 50 * time.Millisecond, Smoothing: 200 * time.Millisecond})
	switch sync := g.Param("sync"); sync {
	case "", "snapshots":
	case "inputs":
		g.SetSync(netsys.Sync{Mode: netsys.Rollback, MaxInputDelay: 50 * time.Millisecond, Smoothing: 200 * time.Millisecond})
	case "lockstep":
		g.SetSync(netsys.Sync{Mode: netsys.Lockstep})
	default:
		g.Fail(fmt.Errorf(`the parameter sync must be "snapshots", "inputs" or "lockstep", not %q`, sync))
	}

	netsys.Predict(g, drive)
	// Nothing is stacked here, so half the usual substeps are enough.
	addThuds(g, physics.Add(g, physics.Config{Gravity: gravity, Substeps: 4}))
	addMatch(g, pitch)
	g.OnJoin(func(p *netsys.Player) { join(g, pitch, p) })
}

func addThuds(g *netsys.Game, world *physics.World) {
	thuds, balls := netsys.NewCue[Thud](g), netsys.NewPredictedView[struct{ Ball *Ball }](g)
	isBall := func(e ecs.Entity) bool {
		_, is := balls.Get(e)
		return is
	}
	g.AddPredictedSystem(netsys.Gameplay, "thuds", func(netsys.Tick) {
		for c := range world.Contacts() {
			if isBall(c.B) {
				c.A, c.B = c.B, c.A
			}
			if c.Speed >= crashSpeed || c.Speed >= thudSpeed && (isBall(c.A) || c.B != 0) {
				thuds.Play(c.A, Thud{c.Point, c.Speed})
			}
		}
	})
}
