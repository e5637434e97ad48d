package ecs_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/retick/retick/ecs"
)

const population = 1024

// scene holds the same data twice: in a world, and in plain slices.
type scene struct {
	world    *ecs.World
	entities []ecs.Entity

	positions  []Position
	velocities []Velocity
	forces     []Force
	masses     []Mass
	ages       []Age
	heats      []Heat
	charges    []Charge
	spins      []Spin

	// One random order, as indexes of the slices and as entities.
	shuffledIndexes  []int
	shuffledEntities []ecs.Entity
}

func newScene() *scene {
	s := &scene{world: ecs.NewWorld()}
	for range population {
		e, r := ecs.NewView[row8](s.world).Spawn()
		*r.V, *r.F, *r.M = Velocity{1, 2}, Force{3, 4}, Mass{0.5}
		*r.H, *r.C, *r.S = Heat{5}, Charge{6}, Spin{7}
		s.entities = append(s.entities, e)
		s.positions = append(s.positions, *r.P)
		s.velocities = append(s.velocities, *r.V)
		s.forces = append(s.forces, *r.F)
		s.masses = append(s.masses, *r.M)
		s.ages = append(s.ages, *r.A)
		s.heats = append(s.heats, *r.H)
		s.charges = append(s.charges, *r.C)
		s.spins = append(s.spins, *r.S)
	}
	s.shuffledIndexes = rand.New(rand.NewPCG(1, 2)).Perm(population)
	for _, i := range s.shuffledIndexes {
		s.shuffledEntities = append(s.shuffledEntities, s.entities[i])
	}
	return s
}

// loops pairs each way to loop with the same work on plain slices. The plain
// loops are resliced so that they have no bounds checks.
var loops = []struct {
	name       string
	ecs, plain func(*scene)
}{
	{"columns", func(s *scene) {
		for _, c := range ecs.NewColumns[columns2](s.world).All() {
			p, v := c.P, c.V[:len(c.P)]
			for i := range p {
				p[i].X += v[i].X
				p[i].Y += v[i].Y
			}
		}
	}, plain2},
	{"columns_indexed_in_place", func(s *scene) {
		for _, c := range ecs.NewColumns[columns2](s.world).All() {
			for i := range c.P {
				c.P[i].X += c.V[i].X
				c.P[i].Y += c.V[i].Y
			}
		}
	}, plain2},
	{"rows1", func(s *scene) {
		for _, r := range ecs.NewView[row1](s.world).All() {
			r.P.X++
			r.P.Y++
		}
	}, func(s *scene) {
		p := s.positions
		for i := range p {
			p[i].X++
			p[i].Y++
		}
	}},
	{"rows2", func(s *scene) {
		for _, r := range ecs.NewView[row2](s.world).All() {
			r.P.X += r.V.X
			r.P.Y += r.V.Y
		}
	}, plain2},
	{"rows3", func(s *scene) {
		for _, r := range ecs.NewView[row3](s.world).All() {
			r.P.X += r.V.X + r.F.X
			r.P.Y += r.V.Y + r.F.Y
		}
	}, func(s *scene) {
		p := s.positions
		v, f := s.velocities[:len(p)], s.forces[:len(p)]
		for i := range p {
			p[i].X += v[i].X + f[i].X
			p[i].Y += v[i].Y + f[i].Y
		}
	}},
	{"rows4", func(s *scene) {
		for _, r := range ecs.NewView[row4](s.world).All() {
			r.P.X += r.V.X + r.F.X*r.M.Inverse
			r.P.Y += r.V.Y + r.F.Y*r.M.Inverse
		}
	}, func(s *scene) {
		p := s.positions
		v, f, m := s.velocities[:len(p)], s.forces[:len(p)], s.masses[:len(p)]
		for i := range p {
			p[i].X += v[i].X + f[i].X*m[i].Inverse
			p[i].Y += v[i].Y + f[i].Y*m[i].Inverse
		}
	}},
	{"rows5", func(s *scene) {
		for _, r := range ecs.NewView[row5](s.world).All() {
			r.P.X += r.V.X + r.F.X*r.M.Inverse
			r.P.Y += r.V.Y + r.F.Y*r.M.Inverse
			r.A.Ticks++
		}
	}, func(s *scene) {
		p := s.positions
		v, f, m, a := s.velocities[:len(p)], s.forces[:len(p)], s.masses[:len(p)], s.ages[:len(p)]
		for i := range p {
			p[i].X += v[i].X + f[i].X*m[i].Inverse
			p[i].Y += v[i].Y + f[i].Y*m[i].Inverse
			a[i].Ticks++
		}
	}},
	{"rows6", func(s *scene) {
		for _, r := range ecs.NewView[row6](s.world).All() {
			r.P.X += r.V.X + r.F.X*r.M.Inverse
			r.P.Y += r.V.Y + r.H.Degrees
			r.A.Ticks++
		}
	}, func(s *scene) {
		p := s.positions
		v, f, m, a, h := s.velocities[:len(p)], s.forces[:len(p)], s.masses[:len(p)], s.ages[:len(p)], s.heats[:len(p)]
		for i := range p {
			p[i].X += v[i].X + f[i].X*m[i].Inverse
			p[i].Y += v[i].Y + h[i].Degrees
			a[i].Ticks++
		}
	}},
	{"rows7", func(s *scene) {
		for _, r := range ecs.NewView[row7](s.world).All() {
			r.P.X += r.V.X + r.F.X*r.M.Inverse
			r.P.Y += r.H.Degrees + r.C.Level
			r.A.Ticks++
		}
	}, func(s *scene) {
		p := s.positions
		v, f, m, a := s.velocities[:len(p)], s.forces[:len(p)], s.masses[:len(p)], s.ages[:len(p)]
		h, c := s.heats[:len(p)], s.charges[:len(p)]
		for i := range p {
			p[i].X += v[i].X + f[i].X*m[i].Inverse
			p[i].Y += h[i].Degrees + c[i].Level
			a[i].Ticks++
		}
	}},
	{"rows8", func(s *scene) {
		for _, r := range ecs.NewView[row8](s.world).All() {
			r.P.X += r.V.X + r.F.X*r.M.Inverse
			r.P.Y += r.H.Degrees + r.C.Level*r.S.Turns
			r.A.Ticks++
		}
	}, func(s *scene) {
		p := s.positions
		v, f, m, a := s.velocities[:len(p)], s.forces[:len(p)], s.masses[:len(p)], s.ages[:len(p)]
		h, c, spins := s.heats[:len(p)], s.charges[:len(p)], s.spins[:len(p)]
		for i := range p {
			p[i].X += v[i].X + f[i].X*m[i].Inverse
			p[i].Y += h[i].Degrees + c[i].Level*spins[i].Turns
			a[i].Ticks++
		}
	}},
	{"get_in_random_order", func(s *scene) {
		positions := ecs.NewComponent[Position](s.world)
		for _, e := range s.shuffledEntities {
			positions.Get(e).X++
		}
	}, func(s *scene) {
		p := s.positions
		for _, i := range s.shuffledIndexes {
			p[i].X++
		}
	}},
}

func plain2(s *scene) {
	p, v := s.positions, s.velocities[:len(s.positions)]
	for i := range p {
		p[i].X += v[i].X
		p[i].Y += v[i].Y
	}
}

// BenchmarkLoop times one pass over 1,024 entities. Its "x-slices" metric is
// the time as a multiple of the same pass over plain slices. Loops this tight
// gain or lose up to a third from where the linker happens to place them.
func BenchmarkLoop(b *testing.B) {
	for _, loop := range loops {
		b.Run(loop.name, func(b *testing.B) {
			s := newScene()
			b.ReportAllocs()
			for b.Loop() {
				loop.ecs(s)
			}
			b.ReportMetric(ratio(s, loop.ecs, loop.plain), "x-slices")
		})
	}
}

// ratio alternates short batches of both loops and compares the fastest of
// each, so that other work on the machine does not favour either.
func ratio(s *scene, loop, baseline func(*scene)) float64 {
	fastest, fastestBaseline := math.Inf(1), math.Inf(1)
	for range 500 {
		fastest = min(fastest, timeBatch(s, loop))
		fastestBaseline = min(fastestBaseline, timeBatch(s, baseline))
	}
	return fastest / fastestBaseline
}

func timeBatch(s *scene, loop func(*scene)) float64 {
	start := time.Now()
	for range 50 {
		loop(s)
	}
	return time.Since(start).Seconds()
}

// operations each prepare a scene and return a function that leaves it ready for
// the next. The benchmark and the allocation test share them.
var operations = []struct {
	name    string
	prepare func(*scene) (run func())
}{
	{"view_get", func(s *scene) func() {
		v := ecs.NewView[row2](s.world)
		return func() {
			r, _ := v.Get(s.entities[500])
			r.P.X++
		}
	}},
	{"component_get", func(s *scene) func() {
		c := ecs.NewComponent[Position](s.world)
		return func() { c.Get(s.entities[500]).X++ }
	}},
	{"new_view_again", func(s *scene) func() {
		return func() { ecs.NewView[row2](s.world) }
	}},
	{"spawn_despawn", func(s *scene) func() {
		v := ecs.NewView[row2](s.world)
		return func() {
			e, _ := v.Spawn()
			s.world.Despawn(e)
		}
	}},
	{"spawn_despawn_all_singly", func(*scene) func() {
		w, entities := ecs.NewWorld(), make([]ecs.Entity, population)
		v := ecs.NewView[row2](w)
		return func() {
			for i := range entities {
				e, r := v.Spawn()
				entities[i], r.V.X = e, 1
			}
			for _, e := range entities {
				w.Despawn(e)
			}
		}
	}},
	{"spawn_despawn_all_in_batches", func(*scene) func() {
		w, entities := ecs.NewWorld(), make([]ecs.Entity, population)
		c, v := ecs.NewColumns[columns2](w), ecs.NewView[row2](w)
		return func() {
			velocities := c.Spawn(entities).V
			for i := range velocities {
				velocities[i].X = 1
			}
			v.DespawnAll()
		}
	}},
	{"singleton_get", func(s *scene) func() {
		label := ecs.NewSingleton[Label](s.world)
		label.Set(Label{})
		return func() { label.Get().Text = "label" }
	}},
	{"set_remove", func(s *scene) func() {
		c := ecs.NewComponent[Label](s.world)
		return func() {
			c.Set(s.entities[500], Label{"label"})
			c.Remove(s.entities[500])
		}
	}},
	{"set_remove_all", func(s *scene) func() {
		c := ecs.NewComponent[Frozen](s.world)
		return setAndRemove(c, s.entities)
	}},
	{"set_remove_all_narrow", func(*scene) func() {
		w, entities := ecs.NewWorld(), make([]ecs.Entity, population)
		for i := range entities {
			entities[i], _ = ecs.NewView[row1](w).Spawn()
		}
		return setAndRemove(ecs.NewComponent[Velocity](w), entities)
	}},
	{"replace_all_in_loop", func(s *scene) func() {
		v := ecs.NewView[row8](s.world)
		return func() {
			for e := range v.All() {
				v.Spawn()
				s.world.Despawn(e)
			}
		}
	}},
	{"set_remove_all_in_loops", func(s *scene) func() {
		v, c := ecs.NewView[row1](s.world), ecs.NewComponent[Label](s.world)
		return func() {
			for e := range v.All() {
				c.Set(e, Label{"label"})
			}
			for e := range v.All() {
				c.Remove(e)
			}
		}
	}},
	{"save", func(s *scene) func() {
		var snapshot ecs.Snapshot
		ecs.NewComponent[Label](s.world).Set(s.entities[0], Label{"label"})
		return func() { s.world.Save(&snapshot) }
	}},
	{"restore", func(s *scene) func() {
		var snapshot ecs.Snapshot
		ecs.NewComponent[Label](s.world).Set(s.entities[0], Label{"label"})
		s.world.Save(&snapshot)
		return func() { s.world.Restore(&snapshot) }
	}},
}

func setAndRemove[C any](c *ecs.Component[C], entities []ecs.Entity) func() {
	var value C
	return func() {
		for _, e := range entities {
			c.Set(e, value)
		}
		for _, e := range entities {
			c.Remove(e)
		}
	}
}

// BenchmarkOperation times each operation in a world of 1,024 entities.
func BenchmarkOperation(b *testing.B) {
	for _, op := range operations {
		b.Run(op.name, func(b *testing.B) {
			run := op.prepare(newScene())
			run()
			b.ReportAllocs()
			for b.Loop() {
				run()
			}
		})
	}
}
