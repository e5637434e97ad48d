package benchmark

import (
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/netsys"
)

type restingProp struct {
	Body *components.Transform
}

type movingProp struct {
	Body     *components.Transform
	Velocity *components.Velocity
	Drifts   *drifts
}

type drifts struct{}

const propSpeed = 2

// WithProps is a game's set-up with that many props added.
func WithProps(setup func(*netsys.Game), count int) func(*game.Game) {
	return func(g *game.Game) {
		setup((*netsys.Game)(g))
		addProps(g, count)
	}
}

// addProps spreads props evenly over the level, or else over a square of 256 m² a player.
func addProps(core *game.Game, count int) {
	if count == 0 {
		return
	}
	g := (*netsys.Game)(core)
	netsys.Replicate[components.Transform](g)
	netsys.Replicate[components.Velocity](g)
	half := 8 * geom.Sqrt(float32(g.MaxPlayers()))
	area := geom.BoxAround(geom.Vec3{}, geom.Vec3{X: half, Z: half})
	cover := core.Scenery().Cover
	if bounds, ok := cover.Bounds(); ok {
		area = bounds
	}
	resting, moving := ecs.NewView[restingProp](g.World()), ecs.NewView[movingProp](g.World())

	g.OnStart(func(t netsys.Tick) {
		for i := range count {
			body := components.Transform{Position: placeProp(t, area, cover.Mesh), Yaw: geom.Angle(t.Rand.IntN(1 << 16))}
			if i%10 == 0 {
				_, p := moving.Spawn()
				*p.Body, p.Velocity.Linear = body, geom.Direction(body.Yaw, 0).Scale(propSpeed)
			} else {
				_, p := resting.Spawn()
				*p.Body = body
			}
		}
	})
	g.AddSystem(netsys.Movement, "bench props", func(t netsys.Tick) {
		for _, p := range moving.All() {
			at, v := &p.Body.Position, &p.Velocity.Linear
			if at.X < area.Min.X && v.X < 0 || at.X > area.Max.X && v.X > 0 {
				v.X = -v.X
			}
			if at.Z < area.Min.Z && v.Z < 0 || at.Z > area.Max.Z && v.Z > 0 {
				v.Z = -v.Z
			}
			*at = at.AddScaled(*v, t.Dt)
		}
	})
}

// placeProp is at height 0, or on a mesh's lowest surface, since a mesh need not lie at that height or fill its bounds.
func placeProp(t netsys.Tick, area geom.Box, mesh *geom.Mesh) (at geom.Vec3) {
	const tries = 32
	for range tries {
		at = geom.Vec3{X: t.Rand.Range(area.Min.X, area.Max.X), Z: t.Rand.Range(area.Min.Z, area.Max.Z)}
		if mesh == nil {
			break
		}
		at.Y = area.Min.Y
		below, up := at.Sub(geom.Vec3{Y: 1}), geom.Vec3{Y: area.Max.Y - area.Min.Y + 2}
		if hit, met := mesh.Sweep(below, up, geom.Vec3{}); met {
			return below.AddScaled(up, hit.Fraction)
		}
	}
	return at
}
