package game

import (
	"slices"
	"time"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
)

// Bot gives about two orders a second. Each is for a regiment: the fit units among 50 to 200 with numbers in a row. It sends
// them at the place that it is attacking, and picks another of those every few seconds.
func Bot(c *client.Client, seed uint64) (think func()) {
	units, random := ecs.NewView[struct {
		Body *Body
		Unit *Unit
	}](c.World()), geom.NewRand(seed)
	var idle time.Duration
	var front geom.Vec2
	return func() {
		if idle -= c.FrameTime(); idle > 0 {
			return
		}
		idle += time.Duration(random.Range(0.25, 0.75) * float32(time.Second))
		size := 50 + random.IntN(MaxOrdered-50+1)
		first, enemy := random.IntN(max(units.Len()/Armies-size, 0)+1), random.IntN(8*units.Len()+1)
		var regiment []uint16
		for e, u := range units.All() {
			switch number := int(u.Unit.Number); {
			case c.TeamOf(e) != c.Team():
				if enemy--; enemy == 0 {
					front = u.Body.At
				}
			case number >= first && number < first+size && u.Unit.Health > 1:
				regiment = append(regiment, u.Unit.Number)
			}
		}
		_ = client.Send(c, NewOrder(regiment, front.Add(geom.Vec2{X: random.Range(-15, 15), Y: random.Range(-15, 15)}))) // the next will do
	}
}

// NewOrder sends the units with those numbers to a place.
func NewOrder(numbers []uint16, to geom.Vec2) Order {
	if len(numbers) == 0 {
		return Order{To: to}
	}
	first := slices.Min(numbers)
	order := Order{To: to, First: first, Units: make([]uint8, (slices.Max(numbers)-first)/8+1)}
	for _, number := range numbers {
		order.Units[(number-first)/8] |= 1 << ((number - first) % 8)
	}
	return order
}
