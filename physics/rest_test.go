package physics_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/physics"
)

// stack spawns boxes of a size in an order of their heights, each a little askew and above the last.
func (l *lab) stack(size, askew float32, order ...int) []ecs.Entity {
	boxes, random := make([]ecs.Entity, len(order)), geom.NewRand(7)
	for _, i := range order {
		at := vec(random.Range(-askew, askew), (float32(i)+0.5)*(1+askew/20), random.Range(-askew, askew)).Scale(size)
		boxes[i] = l.put(physics.Box(vec(size, size, size).Scale(0.5), 10), at)
		l.get(boxes[i]).Rotation.Value = geom.Radians(random.Range(-askew, askew) * 3).Yaw()
	}
	return boxes
}

func TestAStackStandsAndSleeps(t *testing.T) {
	for _, order := range [][]int{{0, 1, 2, 3, 4}, {4, 3, 2, 1, 0}, {2, 4, 0, 3, 1}} {
		for _, size := range []float32{0.25, 1} {
			for _, askew := range []float32{0, 0.05} {
				t.Run(fmt.Sprint(order, size, askew), func(t *testing.T) {
					onEachFloor(t, func(t *testing.T, l *lab) {
						boxes := l.stack(size, askew, order...)
						var places []geom.Vec3
						for i, e := range boxes {
							places = append(places, vec(l.at(e).X, (float32(i)+0.5)*size, l.at(e).Z))
						}
						ticks, drift := 0, float32(0)
						l.run(60*time.Second, func() { ticks += min(l.awake(), 1) })
						for i, e := range boxes {
							drift = max(drift, l.at(e).Distance(places[i]))
						}
						assert.Less(t, drift, float32(0.01))
						assert.Less(t, ticks, 120)
						t.Logf("it drifted by %.4f, and slept after %d ticks", drift, ticks)
					})
				})
			}
		}
	}
}

func TestAStackThatIsKeptAwakeDoesNotCreep(t *testing.T) {
	for _, hz := range []int{20, 60, 128} {
		l := openLab(t, hz, slab, physics.Config{})
		top := l.stack(1, 0.05, 0, 1, 2, 3, 4)[4]
		// A kinematic body that turns nearby touches nothing, but lets nothing sleep.
		fan := physics.Sphere(0.5, 0)
		fan.Kinematic = true
		l.get(l.put(fan, vec(0.95, 0.5, 0.95))).Spin.Angular.Y = 1
		l.run(time.Second)
		from := l.at(top)
		l.run(60 * time.Second)
		require.False(t, l.get(top).Body.Asleep())
		assert.Less(t, l.at(top).Distance(from), float32(0.02), "at %d Hz", hz)
	}
}

func TestAHeavyBoxRestsOnALightOne(t *testing.T) {
	l := openLab(t, 60, slab, physics.Config{})
	l.put(physics.Box(vec(0.5, 0.5, 0.5), 10), vec(0, 0.5, 0))
	heavy := l.put(physics.Box(vec(0.5, 0.5, 0.5), 100), vec(0.1, 1.5, 0))
	l.run(5 * time.Second)
	assert.InDelta(t, 0, l.at(heavy).Distance(vec(0.1, 1.5, 0)), 0.015)
	assert.Zero(t, l.awake())
}

func TestWhateverIsDroppedComesToRestOnTheFloor(t *testing.T) {
	onEachFloor(t, func(t *testing.T, l *lab) {
		l.fill(60, 8, 2.5, func(r physics.Rigid, random *geom.Rand) {
			r.Body.Restitution, r.Body.RollingResistance, r.Spin.Angular = 0.3, 0.1, anyDirection(random).Scale(5)
		})
		l.run(10 * time.Second)
		assert.Zero(t, l.awake())
		for _, r := range l.bodies.All() {
			if height := r.Transform.Position.Y; r.Body.Shape == geom.BoxShape {
				assert.Contains(t, []bool{near(height, r.Body.Half.X), near(height, r.Body.Half.Y), near(height, r.Body.Half.Z)}, true)
			} else {
				assert.InDelta(t, r.Body.Radius, height, 0.004)
			}
		}
	})
}

func near(a, b float32) bool { return a-b < 0.004 && b-a < 0.004 }

func TestAHeapSettles(t *testing.T) {
	l := openLab(t, 60, room(2), physics.Config{})
	l.fill(64, 4, 0.9, func(r physics.Rigid, _ *geom.Rand) { r.Body.RollingResistance = 0.1 })
	l.run(20 * time.Second)
	assert.Zero(t, l.awake())
}

func TestABoxHoldsOnASlopeOnlyBelowItsAngleOfFriction(t *testing.T) {
	for degrees, holds := range map[float32]bool{24: true, 29: false} { // the tangent of 26.6° is 0.5
		sin, cos := geom.Degrees(degrees).SinCos()
		l := openLab(t, 60, geom.NewMesh(grid(30, 46, func(x, _ float32) float32 { return -x * sin / cos })...), physics.Config{})
		from := vec(sin, cos, 0).Scale(0.2)
		e := l.put(physics.Box(vec(0.5, 0.2, 0.5), 1), from)
		l.get(e).Rotation.Value = geom.AxisAngle(vec(0, 0, -1), geom.Degrees(degrees).Radians())
		l.run(3 * time.Second)
		assert.Equal(t, holds, l.at(e).Distance(from) < 0.01, degrees)
		assert.Equal(t, holds, l.get(e).Body.Asleep(), degrees)
	}
}

func TestASleeperWakesWhenItsSurroundingsChange(t *testing.T) {
	type shelf struct {
		Transform *components.Transform
		Solid     *components.Solid
	}
	for name, disturb := range map[string]func(l *lab, boxes []ecs.Entity, door ecs.Entity){
		"the box under it is despawned": func(l *lab, boxes []ecs.Entity, _ ecs.Entity) { l.World().Despawn(boxes[0]) },
		"or moved away":                 func(l *lab, boxes []ecs.Entity, _ ecs.Entity) { l.get(boxes[0]).Transform.Position.X = 9 },
		"or made smaller":               func(l *lab, boxes []ecs.Entity, _ ecs.Entity) { l.get(boxes[0]).Body.Half.Y = 0.1 },
		"or made a trigger":             func(l *lab, boxes []ecs.Entity, _ ecs.Entity) { l.get(boxes[0]).Body.Trigger = true },
		"the solid under all opens":     func(l *lab, _ []ecs.Entity, door ecs.Entity) { l.World().Despawn(door) },
		"it is put into thin air":       func(l *lab, boxes []ecs.Entity, _ ecs.Entity) { l.get(boxes[2]).Transform.Position.X = 9 },
		"a ball hits the stack": func(l *lab, _ []ecs.Entity, _ ecs.Entity) {
			l.throw(physics.Sphere(0.3, 50), vec(-3, 1.7, 0), vec(20, 0, 0))
		},
		"it is pushed gently": func(l *lab, boxes []ecs.Entity, _ ecs.Entity) {
			l.run(4*time.Second, func() { l.get(boxes[2]).ApplyImpulse(vec(55.0/60, 0, 0), l.at(boxes[2]).Sub(vec(0, 0.5, 0))) })
		},
	} {
		l := openLab(t, 60, nil, physics.Config{})
		door, s := ecs.NewView[shelf](l.World()).Spawn()
		s.Transform.Position.Y, s.Solid.Half = -0.5, vec(2, 0.5, 2)
		boxes := l.stack(1, 0, 0, 1, 2)
		l.run(2 * time.Second)
		require.Zero(t, l.awake())
		disturb(l, boxes, door)
		l.run(2 * time.Second)
		assert.Less(t, l.at(boxes[2]).Y, float32(2), name)
	}
}
