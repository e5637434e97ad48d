package physics_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/physics"
)

const gravity = 9.81

func vec(x, y, z float32) geom.Vec3 { return geom.Vec3{X: x, Y: y, Z: z} }

// A lab is a server's game with no clients. Its ticks are the real ones, with the rounding to the wire's precision.
type lab struct {
	*netsys.Game
	physics  *physics.World
	pipeline *tick.Pipeline
	bodies   *ecs.View[physics.Rigid]
	hz       int
}

func openLab(t testing.TB, hz int, level geom.Level, settings physics.Config) *lab {
	if testing.Short() {
		t.Skip("a lab simulates for long, and on one goroutine")
	}
	l := &lab{hz: hz}
	g, err := game.New(game.Config{Terms: wire.Terms{Rate: history.Rate{Hz: hz, Every: 1}}}, func(g *game.Game) {
		l.Game = (*netsys.Game)(g)
		l.SetLevel(level)
		l.physics = physics.Add(l.Game, settings)
		netsys.Replicate[components.Solid](l.Game)
	})
	require.NoError(t, err)
	l.pipeline, l.bodies = tick.New(g, tick.Config{}), ecs.NewView[physics.Rigid](l.World())
	return l
}

func (l *lab) put(body physics.Body, at geom.Vec3) ecs.Entity {
	e, r := l.bodies.Spawn()
	*r.Body, r.Transform.Position = body, at
	return e
}

func (l *lab) throw(body physics.Body, at, velocity geom.Vec3) ecs.Entity {
	e := l.put(body, at)
	l.get(e).Velocity.Linear = velocity
	return e
}

func (l *lab) get(e ecs.Entity) physics.Rigid {
	r, _ := l.bodies.Get(e)
	return r
}

func (l *lab) at(e ecs.Entity) geom.Vec3 { return l.get(e).Transform.Position }

func (l *lab) step() { l.pipeline.Advance(&game.Turn{}) }

// run calls each of some functions after each tick.
func (l *lab) run(d time.Duration, after ...func()) {
	for range int(d.Seconds()*float64(l.hz) + 0.5) {
		l.step()
		for _, f := range after {
			f()
		}
	}
}

func (l *lab) awake() (n int) {
	for _, r := range l.bodies.All() {
		if !r.Body.Asleep() {
			n++
		}
	}
	return n
}

// grid is a square of triangles that reaches half either way, with a number of cells along each side and a height at each corner.
func grid(half float32, cells int, height func(x, z float32) float32) (triangles []geom.Triangle) {
	corner := func(i, j int) geom.Vec3 {
		x, z := half*(2*float32(i)/float32(cells)-1), half*(2*float32(j)/float32(cells)-1)
		return vec(x, height(x, z), z)
	}
	for i := range cells {
		for j := range cells {
			triangles = append(triangles, geom.Triangle{corner(i, j), corner(i+1, j), corner(i+1, j+1)}, geom.Triangle{corner(i, j), corner(i, j+1), corner(i+1, j+1)})
		}
	}
	return triangles
}

func flat(_, _ float32) float32 { return 0 }

var slab = geom.NewBoxes(geom.Box{Min: vec(-1e30, -1, -1e30), Max: vec(1e30, 0, 1e30)})

// onEachFloor runs a test on a floor at a height of zero that is one box, many boxes, and many triangles.
func onEachFloor(t *testing.T, test func(t *testing.T, l *lab)) {
	var tiles []geom.Box
	for i := range 40 * 40 {
		tiles = append(tiles, geom.BoxAround(vec(float32(i%40)*1.5-30, -0.5, float32(i/40)*1.5-30), vec(0.75, 0.5, 0.75)))
	}
	for name, floor := range map[string]geom.Level{"a slab": slab, "tiles": geom.NewBoxes(tiles...), "a mesh": geom.NewMesh(grid(30, 46, flat)...)} {
		t.Run(name, func(t *testing.T) { test(t, openLab(t, 60, floor, physics.Config{})) })
	}
}

// room is a closed box of thin walls, whose floor is at zero.
func room(half float32) *geom.Mesh {
	var walls []geom.Triangle
	for _, t := range grid(half, 2, flat) {
		for _, side := range []float32{-half, half} {
			var floor, x, z geom.Triangle
			for i, c := range t {
				floor[i], x[i], z[i] = vec(c.X, half+side, c.Z), vec(side, half+c.X, c.Z), vec(c.X, half+c.Z, side)
			}
			walls = append(walls, floor, x, z)
		}
	}
	return geom.NewMesh(walls...)
}

// mixed is a sphere, a capsule or a box, about half a metre across.
func mixed(random *geom.Rand, i int) physics.Body {
	size, mass := random.Range(0.2, 0.3), random.Range(1, 3)
	return [...]physics.Body{physics.Sphere(size, mass), physics.Capsule(size*0.7, size*3, mass), physics.Box(vec(size, size*0.8, 0.2), mass)}[i%3]
}

func anyDirection(random *geom.Rand) geom.Vec3 {
	return vec(random.Range(-1, 1), random.Range(-1, 1), random.Range(-1, 1))
}

// fill puts mixed bodies on a lattice with a number of them along each level side, each turned its own way.
func (l *lab) fill(count, across int, spacing float32, adjust func(r physics.Rigid, random *geom.Rand)) {
	random := geom.NewRand(uint64(count))
	for i := range count {
		middle := float32(across-1) / 2
		at := vec(float32(i%across)-middle, float32(i/across/across)+0.6, float32(i/across%across)-middle).Scale(spacing)
		r := l.get(l.put(mixed(&random, i+i/across), at))
		r.Rotation.Value = geom.AxisAngle(anyDirection(&random), random.Range(0, 3))
		adjust(r, &random)
	}
}
