package systems_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
	"github.com/retick/retick/systems"
)

type slab struct {
	Body  *components.Transform
	Solid *components.Solid
}

// A shaft is a session at 20 Hz in which a system walks a rider among solids. The twin gets the same inputs, in a
// level that does not tell solids from fixed geometry.
type shaft struct {
	*servertest.Server
	slabs       *ecs.View[slab]
	rider, twin course
}

func newShaft(t *testing.T, start geom.Vec3, fixed ...geom.Box) *shaft {
	s := &shaft{rider: course{hz: 20}, twin: course{hz: 20}}
	s.rider.Position, s.twin.Position = start, start
	s.Server = servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Replicate[components.Transform](g)
		netsys.Replicate[components.Solid](g)
		g.SetLevel(geom.NewBoxes(fixed...))
		s.slabs = ecs.NewView[slab](g.World())
	}})
	return s
}

func (s *shaft) add(box geom.Box) ecs.Entity {
	e, row := s.slabs.Spawn()
	row.Body.Position, row.Solid.Half = box.Center(), box.Half()
	return e
}

// run moves the solids at a velocity and then steps the walkers, for some ticks.
func (s *shaft) run(ticks int, in components.Input, velocity geom.Vec3, solids ...ecs.Entity) {
	for range ticks {
		for _, e := range solids {
			row, _ := s.slabs.Get(e)
			row.Body.Position = row.Body.Position.AddScaled(velocity, 0.05)
		}
		s.Do(func(t netsys.Tick) {
			s.rider.level, s.twin.level = t.Level, struct{ geom.Level }{t.Level}
			s.rider.step(in)
			s.twin.step(in)
		})
	}
}

func (s *shaft) settle() { s.run(10, components.Input{}, geom.Vec3{}) }

// above is the height of the rider's feet over a solid's top.
func (s *shaft) above(e ecs.Entity) float32 {
	row, _ := s.slabs.Get(e)
	return s.rider.Position.Y - row.Body.Position.Y - row.Solid.Half.Y
}

var (
	platform = block(-2, -0.5, -2, 2, 0, 2)
	ground   = block(-50, -1, -50, 50, 0, 50)
)

func TestRisingSolidLiftsAWalker(t *testing.T) {
	for _, speed := range []float32{0.05, 1, 8, 20} {
		for name, x := range map[string]float32{"middle": 0, "edge": 2.39} {
			t.Run(fmt.Sprint(name, speed), func(t *testing.T) {
				s := newShaft(t, geom.Vec3{X: x, Y: 0.1})
				lift := s.add(platform)
				s.settle()
				for range 40 {
					s.run(1, components.Input{}, geom.Vec3{Y: speed}, lift)
					require.InDelta(t, 0, s.above(lift), 0.012)
					require.True(t, s.rider.Has(components.Grounded))
				}
				assert.Equal(t, x, s.rider.Position.X)
			})
		}
	}
}

func TestLiftTakesAWalkerOffTheFloorThatItIsSunkIn(t *testing.T) {
	for _, thickness := range []float32{0.05, 0.1, 0.2, 0.5, 10} {
		s := newShaft(t, geom.Vec3{X: 2.39, Y: 0.1}, ground)
		lift := s.add(block(-2, -thickness, -2, 2, 0, 2))
		s.settle()
		s.run(20, components.Input{}, geom.Vec3{Y: 2}, lift)
		assert.InDelta(t, 0, s.above(lift), 0.002, "%v m thick", thickness)
	}
}

func TestLiftWorksFarFromTheOrigin(t *testing.T) {
	for _, far := range []geom.Vec3{{X: 100_000}, {Y: 100_000}} {
		s := newShaft(t, far.Add(geom.Vec3{Y: 0.1}))
		lift := s.add(geom.Box{Min: platform.Min.Add(far), Max: platform.Max.Add(far)})
		s.settle()
		s.run(40, components.Input{}, geom.Vec3{Y: 1}, lift)
		assert.InDelta(t, 0, s.above(lift), farSlack)
	}
}

func TestWalkerJumpsAndLandsOnARisingLift(t *testing.T) {
	for _, speed := range []float32{1, 3, 8, 15} {
		s := newShaft(t, geom.Vec3{Y: 0.1})
		lift, up := s.add(platform), geom.Vec3{Y: speed}
		s.settle()
		s.run(3, components.Input{}, up, lift)
		s.run(1, components.Input{Buttons: components.Jump}, up, lift)
		require.InDelta(t, 0.3, s.above(lift), 0.002, "the jump starts from the top")
		for range 20 {
			s.run(1, components.Input{}, up, lift)
			require.GreaterOrEqual(t, s.above(lift), float32(-0.012), "at %v m/s", speed)
		}
		assert.True(t, s.rider.Has(components.Grounded))
	}
}

func TestRisingLiftCatchesAFallingWalker(t *testing.T) {
	for _, speed := range []float32{1, 8, 15} {
		for height := float32(5); height < 7; height += 0.1 {
			s := newShaft(t, geom.Vec3{Y: height})
			lift := s.add(platform)
			s.run(20, components.Input{}, geom.Vec3{Y: speed}, lift)
			require.InDelta(t, 0, s.above(lift), 0.002, "from %v m at %v m/s", height, speed)
		}
	}
}

func TestLiftKeepsAKnockBack(t *testing.T) {
	s := newShaft(t, geom.Vec3{Y: 0.1})
	lift := s.add(platform)
	s.settle()
	s.rider.Linear.Y = 5
	s.run(1, components.Input{}, geom.Vec3{Y: 1}, lift)
	assert.InDelta(t, 4, s.rider.Linear.Y, 1e-4)
	assert.False(t, s.rider.Has(components.Grounded))
}

func TestLiftPushesNobodyIntoACeiling(t *testing.T) {
	ceiling := block(-5, 3, -5, 5, 3.1, 5)
	for buttons, highest := range map[components.Button]float32{0: 1.2, components.Crouch: 1.8} {
		fixed, solid := newShaft(t, geom.Vec3{Y: 0.1}, ceiling), newShaft(t, geom.Vec3{Y: 0.1})
		solid.add(ceiling)
		for _, s := range []*shaft{fixed, solid} {
			lift, top := s.add(platform), float32(0)
			s.settle()
			for range 60 {
				s.run(1, components.Input{Buttons: buttons}, geom.Vec3{Y: 1.7}, lift)
				top = max(top, s.rider.Position.Y)
			}
			assert.InDelta(t, highest-0.001, top, 0.001)
		}
	}
}

func TestRiderStaysOnTheFloorOfACabinWhoseDoorClosesOnIt(t *testing.T) {
	for _, speed := range []float32{-3, 0.05, 3, 12} {
		s := newShaft(t, geom.Vec3{Y: 0.1})
		floor := s.add(platform)
		s.settle()
		gate := s.add(block(-2, -0.5, -0.1, 2, 1, 0.1))
		s.run(20, components.Input{}, geom.Vec3{Y: speed}, floor, gate)
		assert.InDelta(t, 0, s.above(floor), 0.012, "at %v m/s", speed)
	}
}

func TestWhatHasNotRisenLiftsNobody(t *testing.T) {
	sideways, down := geom.Vec3{X: -1}, geom.Vec3{Y: -1}
	for name, c := range map[string]struct {
		feet     float32
		solid    geom.Box
		velocity geom.Vec3
	}{
		"sunk in the fixed floor":     {-0.2, block(5, 0, 5, 6, 1, 6), geom.Vec3{}},
		"exactly on a solid":          {0.3, block(-9, 0.1, -9, 9, 0.3, 9), geom.Vec3{}},
		"on a solid that was rounded": {1, block(-9, 0, -9, 9, 1.009, 9), geom.Vec3{}},
		"a door from the side":        {0, block(1, 0, -0.1, 3, 3, 0.1), sideways},
		"a gate set into the floor":   {0, block(1, -2, -3, 7, 1.6, 3), sideways},
		"a kerb from the side":        {0, block(1, 0, -3, 7, 0.3, 3), sideways},
		"a door from above":           {0, block(-2, 2, -0.1, 2, 5, 0.1), down},
		"a press from above":          {0, block(-3, 2, -3, 3, 2.6, 3), down},
		"a lift that goes down":       {3, block(-9, 2, -9, 9, 3, 9), down},
	} {
		for _, in := range []components.Input{{}, {Right: 10}, {Buttons: components.Crouch}} {
			s := newShaft(t, geom.Vec3{Y: c.feet}, ground)
			solid := s.add(c.solid)
			for range 40 {
				s.run(1, in, c.velocity, solid)
				require.Equal(t, s.twin.pawn, s.rider.pawn, "%s, with %+v", name, in)
			}
		}
	}
}

func TestDoorLiftsNobodyWhoJumpsInIt(t *testing.T) {
	s := newShaft(t, geom.Vec3{}, ground)
	s.add(block(-2, 0, -0.1, 2, 3, 0.1))
	for range 40 {
		s.run(1, components.Input{Buttons: components.Jump}, geom.Vec3{})
		require.Equal(t, s.twin.pawn, s.rider.pawn)
	}
}

func TestWalkerInADoorFallsWhenItsFloorGoes(t *testing.T) {
	s := newShaft(t, geom.Vec3{Y: 0.1})
	floor := s.add(platform)
	s.settle()
	s.add(block(-2, 0, -0.1, 2, 3, 0.1))
	s.World().Despawn(floor)
	s.settle()
	assert.Less(t, s.rider.Position.Y, float32(-1))
}

func TestSolidWalkersLiftNeitherThemselvesNorEachOther(t *testing.T) {
	s := newShaft(t, geom.Vec3{}, ground)
	walkers := ecs.NewView[systems.Walker](s.World())
	for i := range 2 {
		e, w := walkers.Spawn()
		w.Body.Position.X = 0.1 * float32(i)
		ecs.NewComponent[components.Solid](s.World()).Set(e, components.Solid{Half: geom.Vec3{X: 0.4, Y: 0.4, Z: 0.4}})
	}
	for range 5 {
		s.Do(func(tick netsys.Tick) {
			for _, w := range walkers.All() {
				systems.Movement{}.Walk(tick.Dt, tick.Level, components.Input{}, w)
				require.Less(t, w.Body.Position.Y, float32(0.01))
			}
		})
	}
}
