package physics_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/physics"
)

func (l *lab) contactsDuring(d time.Duration) (all []physics.Contact) {
	l.run(d, func() { all = slices.AppendSeq(all, l.physics.Contacts()) })
	return all
}

func TestAContactSaysWhereAndHowHard(t *testing.T) {
	l := openLab(t, 60, nil, physics.Config{Weightless: true})
	ball := physics.Sphere(0.5, 2)
	ball.Restitution = 0.5
	a, b := l.throw(ball, vec(-3, 0, 0), vec(10, 0, 0)), l.put(physics.Box(vec(1, 1, 1), 8), vec(0, 0, 0))
	contacts := l.contactsDuring(time.Second)
	require.Len(t, contacts, 1)
	c := contacts[0]
	assert.Equal(t, physics.Contact{A: a, B: b, Point: vec(-1, 0, 0), Normal: vec(-1, 0, 0), Speed: 10, Impulse: c.Impulse}, c)
	assert.InDelta(t, 1.5*10*2*8/10, c.Impulse, 0.01)
}

func TestARestingContactBearsTheWeightUntilTheBodySleeps(t *testing.T) {
	l := openLab(t, 60, slab, physics.Config{})
	e := l.put(physics.Box(vec(1, 1, 1), 6), vec(0, 1, 0))
	contacts := l.contactsDuring(2 * time.Second)
	assert.InDelta(t, 30, len(contacts), 1)
	for _, c := range contacts {
		assert.Equal(t, []any{e, ecs.Entity(0), vec(0, 1, 0)}, []any{c.A, c.B, c.Normal})
		assert.InDelta(t, 6*gravity/60, c.Impulse, 0.01)
		assert.Less(t, c.Speed, float32(0.01))
	}
}

func TestATriggerReportsWhatPassesOrSleepsInIt(t *testing.T) {
	l := openLab(t, 60, slab, physics.Config{})
	line := physics.Box(vec(0.01, 5, 5), 0)
	line.Trigger = true
	gate, sleeper := l.put(line, vec(0, 2, 0)), l.put(physics.Sphere(0.5, 1), vec(0.3, 0.5, 0))
	l.put(physics.Sphere(0.5, 1), vec(0.6, 0.5, 3))
	l.run(time.Second)
	bullet := l.throw(physics.Sphere(0.05, 1), vec(-4, 3, 0), vec(100, 0, 0))
	seen := map[ecs.Entity]int{}
	for _, c := range l.contactsDuring(100 * time.Millisecond) {
		assert.True(t, c.Trigger && c.B == gate)
		seen[c.A]++
	}
	assert.Equal(t, map[ecs.Entity]int{sleeper: 6, bullet: 1}, seen)
	assert.True(t, l.get(sleeper).Body.Asleep())
	assert.Equal(t, float32(100), l.get(bullet).Velocity.Linear.X)
	assert.Equal(t, vec(0, 2, 0), l.at(gate))
}

func TestBodiesPassThroughIfEitherIgnoresTheOthersLayer(t *testing.T) {
	for _, c := range []struct {
		a, b  uint32
		meets bool
	}{{0, 0, true}, {1 << 31, 0, false}, {0, 1 << 3, false}, {1 << 3, 1 << 31, true}} {
		l := openLab(t, 60, nil, physics.Config{Weightless: true})
		a, b := physics.Sphere(0.5, 1), physics.Sphere(0.5, 1)
		a.Layer, a.Ignores, b.Layer, b.Ignores = 3, c.a, 31, c.b
		l.throw(a, vec(-2, 0, 0), vec(5, 0, 0))
		l.put(b, vec(0, 0, 0))
		assert.Equal(t, c.meets, len(l.contactsDuring(time.Second)) > 0, "%+v", c)
	}
}

func TestAKinematicBodyCarriesAndPushesWithoutYielding(t *testing.T) {
	l := openLab(t, 60, slab, physics.Config{})
	truck := physics.Box(vec(3, 0.5, 3), 0)
	truck.Kinematic = true
	mover, cargo := l.put(truck, vec(0, 0.5, 0)), l.put(physics.Box(vec(0.5, 0.5, 0.5), 500), vec(0, 1.5, 0))
	ahead := l.put(physics.Box(vec(0.5, 0.5, 0.5), 500), vec(5, 0.5, 0))
	l.run(time.Second)
	require.True(t, l.get(cargo).Body.Asleep())
	l.get(mover).Velocity.Linear.X = 1.875
	l.run(4 * time.Second)
	assert.Equal(t, vec(7.5, 0.5, 0), l.at(mover))
	assert.InDelta(t, 7.5-1.875*1.875/(2*0.5*gravity), l.at(cargo).X, 0.03)
	assert.InDelta(t, 11, l.at(ahead).X, 0.01)
}

func TestAnUprightBodyDoesNotTurn(t *testing.T) {
	l := openLab(t, 60, slab, physics.Config{})
	pin := physics.Capsule(0.2, 1.8, 5)
	pin.Upright = true
	e := l.put(pin, vec(0, 0.9, 0))
	l.throw(physics.Sphere(0.2, 5), vec(-1, 1.6, 0), vec(10, 0, 0))
	l.run(3 * time.Second)
	assert.Greater(t, l.at(e).X, float32(1))
	assert.Equal(t, geom.Quat{W: 1}, l.get(e).Rotation.Value)
}

func TestAnInvalidBodyIsReportedAndHarmsNoOther(t *testing.T) {
	nan := float32(math.NaN())
	play := func(spoil func(*lab, ecs.Entity)) ([]geom.Vec3, []game.Warning) {
		l := openLab(t, 60, slab, physics.Config{})
		boxes := l.stack(1, 0.05, 0, 1, 2)
		bad := l.put(physics.Box(vec(1, 1, 1), 5), vec(0.5, 1, 0))
		for range 60 {
			spoil(l, bad)
			l.step()
		}
		return []geom.Vec3{l.at(boxes[0]), l.at(boxes[1]), l.at(boxes[2])}, (*game.Game)(l.Game).Warnings()
	}
	without, none := play(func(l *lab, e ecs.Entity) { l.World().Despawn(e) })
	require.Empty(t, none)
	for want, spoils := range map[string][]func(physics.Rigid){
		"needs a Mass":  {func(r physics.Rigid) { r.Body.Mass = 0 }, func(r physics.Rigid) { r.Body.Mass = nan }, func(r physics.Rigid) { r.Body.Mass = -1 }},
		"has no size":   {func(r physics.Rigid) { *r.Body = physics.Body{Mass: 1} }, func(r physics.Rigid) { r.Body.Half.Z = nan }, func(r physics.Rigid) { r.Body.Half.X = 1e9 }},
		"unknown Shape": {func(r physics.Rigid) { r.Body.Shape = 9 }, func(r physics.Rigid) { r.Body.Layer = 32 }},
		"a Restitution": {func(r physics.Rigid) { r.Body.Restitution = 2 }, func(r physics.Rigid) { r.Body.Friction = nan }},
		"not a finite number": {
			func(r physics.Rigid) { r.Velocity.Linear.X = nan }, func(r physics.Rigid) { r.Transform.Position.Y = float32(math.Inf(1)) },
			func(r physics.Rigid) { r.Spin.Angular.X = nan }, func(r physics.Rigid) { r.Rotation.Value.W = nan },
		},
	} {
		for _, spoil := range spoils {
			with, warnings := play(func(l *lab, e ecs.Entity) { spoil(l.get(e)) })
			assert.Equal(t, without, with, want)
			if assert.Len(t, warnings, 1, want) {
				assert.Regexp(t, "entity 67v1 is left out of physics, since .*"+want, warnings[0].String())
			}
		}
	}
	_, warnings := play(func(l *lab, e ecs.Entity) { ecs.NewComponent[components.Spin](l.World()).Remove(e) })
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0].String(), "spawn it from the view physics.Rigid")
}

func TestBodiesThatStartInEachOtherPartGently(t *testing.T) {
	for nameA, a := range shapes {
		for nameB, b := range shapes {
			l := openLab(t, 60, nil, physics.Config{Weightless: true})
			one, other := l.put(a, vec(0, 0, 0)), l.put(b, vec(0, 0, 0))
			l.run(2 * time.Second)
			assert.InDelta(t, 0.5, l.at(one).Distance(l.at(other)), 0.15, "%s in %s", nameA, nameB)
		}
	}
}

type foreignLevel struct{ geom.Level }

func TestALevelThatCannotListItsGeometryIsRefused(t *testing.T) {
	l := openLab(t, 60, foreignLevel{slab}, physics.Config{})
	l.put(physics.Sphere(1, 1), vec(0, 0, 0))
	defer func() {
		assert.ErrorContains(t, recover().(error), "physics_test.foreignLevel; use a geom.Mesh or geom.Boxes")
	}()
	l.step()
}

// A new game, which has never run, goes on from the components of each tick. So nothing can be kept anywhere else.
func TestSimulatingOnFromAnyTickGivesTheSameBits(t *testing.T) {
	open := func() *lab {
		l := openLab(t, 60, room(2), physics.Config{})
		l.fill(30, 3, 0.9, func(r physics.Rigid, random *geom.Rand) {
			r.Body.Restitution, r.Body.RollingResistance, r.Velocity.Linear = 0.4, 0.2, anyDirection(random).Scale(3)
		})
		return l
	}
	type values struct {
		components.Transform
		components.Rotation
		components.Velocity
		components.Spin
		physics.Body
	}
	read := func(l *lab) (all []values) {
		for _, r := range l.bodies.All() {
			all = append(all, values{*r.Transform, *r.Rotation, *r.Velocity, *r.Spin, *r.Body})
		}
		return all
	}
	first, ticks := open(), [][]values{}
	first.run(8*time.Second, func() { ticks = append(ticks, read(first)) })
	require.Less(t, first.awake(), 15, "the match covers falling asleep")
	for from := range len(ticks) - 12 {
		again, i := open(), 0
		for _, r := range again.bodies.All() {
			v := ticks[from][i]
			*r.Transform, *r.Rotation, *r.Velocity, *r.Spin, *r.Body, i = v.Transform, v.Rotation, v.Velocity, v.Spin, v.Body, i+1
		}
		again.run(200 * time.Millisecond)
		require.True(t, slices.Equal(ticks[from+12], read(again)), "from tick %d", from)
	}
}
