package ecs_test

import (
	"fmt"

	"github.com/retick/retick/ecs"
)

func Example() {
	type mover struct {
		Position *Position
		Velocity *Velocity
	}
	world := ecs.NewWorld()
	movers := ecs.NewView[mover](world)

	_, m := movers.Spawn()
	*m.Velocity = Velocity{X: 1, Y: 2}

	for e, m := range movers.All() {
		m.Position.X += m.Velocity.X
		m.Position.Y += m.Velocity.Y
		fmt.Println(e, *m.Position)
	}
	// Output: 0v1 {1 2}
}

func ExampleView_tags() {
	type thawed struct {
		Position *Position
		Label    *Label  `ecs:"optional"`
		_        *Frozen `ecs:"without"`
	}
	world := ecs.NewWorld()
	view := ecs.NewView[thawed](world)

	view.Spawn()
	named, _ := view.Spawn()
	frozen, _ := view.Spawn()
	ecs.NewComponent[Label](world).Set(named, Label{"crate"})
	ecs.NewComponent[Frozen](world).Set(frozen, Frozen{})

	for e, t := range view.All() {
		fmt.Println(e, t.Label)
	}
	// Output:
	// 0v1 <nil>
	// 1v1 &{crate}
}

func ExampleView_Spawn_insideALoop() {
	type rock struct{ Mass *Mass }
	world := ecs.NewWorld()
	rocks := ecs.NewView[rock](world)
	_, r := rocks.Spawn()
	r.Mass.Inverse = 1

	// Split each rock in two. This loop does not visit the halves.
	for e, r := range rocks.All() {
		for range 2 {
			_, half := rocks.Spawn()
			half.Mass.Inverse = 2 * r.Mass.Inverse
		}
		world.Despawn(e)
	}
	fmt.Println(rocks.Len())
	// Output: 2
}

func ExampleColumns() {
	type mover struct {
		Position *Position
		Velocity *Velocity
	}
	type movers struct {
		Position []Position
		Velocity []Velocity
	}
	world := ecs.NewWorld()
	for i := range 3 {
		_, m := ecs.NewView[mover](world).Spawn()
		m.Velocity.X = float32(i)
	}

	for entities, c := range ecs.NewColumns[movers](world).All() {
		position, velocity := c.Position, c.Velocity
		for i := range position {
			position[i].X += velocity[i].X
		}
		fmt.Println(entities, position)
	}
	// Output: [0v1 1v1 2v1] [{0 0} {1 0} {2 0}]
}

func ExampleComponent() {
	world := ecs.NewWorld()
	labels := ecs.NewComponent[Label](world)
	e, _ := ecs.NewView[struct{ Position *Position }](world).Spawn()

	labels.Set(e, Label{"door"})
	fmt.Println(labels.Get(e))
	labels.Remove(e)
	fmt.Println(labels.Get(e))
	// Output:
	// &{door}
	// <nil>
}

func ExampleWorld_Restore() {
	world := ecs.NewWorld()
	e, _ := ecs.NewView[struct{ Position *Position }](world).Spawn()

	var snapshot ecs.Snapshot
	world.Save(&snapshot)
	world.Despawn(e)
	world.Restore(&snapshot)
	fmt.Println(world.Alive(e))
	// Output: true
}

func ExampleColumns_Spawn() {
	world := ecs.NewWorld()
	sparks := ecs.NewColumns[struct{ Velocity []Velocity }](world)

	var entities [3]ecs.Entity
	velocities := sparks.Spawn(entities[:]).Velocity
	for i := range velocities {
		velocities[i].X = float32(i)
	}
	fmt.Println(entities, *ecs.NewComponent[Velocity](world).Get(entities[2]))
	// Output: [0v1 1v1 2v1] {2 0}
}

func ExampleView_DespawnAll() {
	world := ecs.NewWorld()
	sparks := ecs.NewView[struct{ Velocity *Velocity }](world)
	sparks.Spawn()
	sparks.Spawn()
	rock, _ := ecs.NewView[struct{ Mass *Mass }](world).Spawn()

	sparks.DespawnAll()
	fmt.Println(sparks.Len(), world.Alive(rock))
	// Output: 0 true
}

func ExampleSingleton() {
	type Score struct{ Home, Away int }
	world := ecs.NewWorld()
	score := ecs.NewSingleton[Score](world)
	fmt.Println(score.Get())

	score.Set(Score{Home: 1})
	var snapshot ecs.Snapshot
	world.Save(&snapshot)
	score.Get().Away++
	fmt.Println(score.Get())

	world.Restore(&snapshot)
	fmt.Println(score.Get())
	// Output:
	// <nil>
	// &{1 1}
	// &{1 0}
}
