package systems

import (
	"iter"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

// Contacts is the pairs of colliders that overlapped in this tick.
type Contacts struct {
	view      *ecs.View[collidable]
	colliders []collider
	// slots holds each collider's place in that list, by its entity's index.
	slots []int32
	grid  netsys.Grid
	pairs [][2]ecs.Entity
	// examined counts the candidates for pairs, which is the cost of the search.
	examined int
}

type collidable struct {
	Body     *components.Transform
	Collider *components.Collider
	Velocity *components.Velocity `ecs:"optional"`
}

type collider struct {
	components.Collider
	entity   ecs.Entity
	position *geom.Vec3
	movable  bool
	push     geom.Vec3
}

// pushSpeed bounds how fast an overlap is undone. Clients do not predict each other, so every push is a
// correction, and a soft one is hard to notice.
const pushSpeed = 4

// AddCollision adds the system "collision". It finds the colliders that overlap through a spatial hash, at
// a cost linear in their number, and pushes those that have a Velocity apart, level with the ground.
func AddCollision(g *netsys.Game) *Contacts {
	c := &Contacts{view: ecs.NewView[collidable](g.World())}
	g.AddSystem(netsys.Collision, "collision", func(t netsys.Tick) {
		c.findPairs(c.gather())
		for i := range c.colliders {
			c.colliders[i].yield(t)
		}
	})
	return c
}

// All yields each pair once, in no particular order of the two. A later system may have despawned either.
func (c *Contacts) All() iter.Seq2[ecs.Entity, ecs.Entity] {
	return func(yield func(a, b ecs.Entity) bool) {
		for _, pair := range c.pairs {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// gather returns the mean radius.
func (c *Contacts) gather() float32 {
	c.colliders = c.colliders[:0]
	var total float32
	for e, row := range c.view.All() {
		if row.Collider.Radius > 0 {
			for len(c.slots) <= int(e.Index()) {
				c.slots = append(c.slots, 0)
			}
			c.slots[e.Index()] = int32(len(c.colliders))
			c.colliders = append(c.colliders, collider{Collider: *row.Collider, entity: e, position: &row.Body.Position, movable: row.Velocity != nil})
			total += row.Collider.Radius
		}
	}
	return total / float32(max(len(c.colliders), 1))
}

// findPairs lets the larger of two colliders find the smaller, so that one huge trigger does not widen
// everyone's search.
func (c *Contacts) findPairs(radius float32) {
	c.pairs, c.examined = c.pairs[:0], 0
	c.grid.Reset(8 * radius)
	for i := range c.colliders {
		c.grid.Add(c.colliders[i].entity, c.colliders[i].onGround())
	}
	for i := range c.colliders {
		a := &c.colliders[i]
		for e := range c.grid.Near(a.onGround(), 2*a.Radius) {
			c.examined++
			slot := int(c.slots[e.Index()])
			if b := &c.colliders[slot]; (b.Radius < a.Radius || b.Radius == a.Radius && slot > i) && a.meet(b) {
				c.pairs = append(c.pairs, [2]ecs.Entity{a.entity, b.entity})
			}
		}
	}
}

func (a *collider) onGround() geom.Vec3 { return geom.Vec3{X: a.position.X, Z: a.position.Z} }

// meet reports whether two colliders overlap, and notes the push that would part them.
func (a *collider) meet(b *collider) bool {
	apart := b.position.Sub(*a.position)
	rise := apart.Y
	apart.Y = 0
	reach := a.Radius + b.Radius
	if !(apart.LengthSquared() < reach*reach && rise <= a.Height && -rise <= b.Height) {
		return false
	}
	if a.Trigger || b.Trigger {
		return true
	}
	depth, away := reach-apart.Length(), apart.Normalize()
	if away == (geom.Vec3{}) {
		away.X = 1
	}
	if a.movable && b.movable {
		depth = geom.Mul(depth, 0.5)
	}
	a.push, b.push = a.push.AddScaled(away, -depth), b.push.AddScaled(away, depth)
	return true
}

// yield moves a collider by its push, unless the level is in the way.
func (a *collider) yield(t netsys.Tick) {
	if !a.movable || a.push == (geom.Vec3{}) {
		return
	}
	push := a.push.Normalize().Scale(min(a.push.Length(), pushSpeed*t.Dt))
	half := geom.Vec3{X: a.Radius, Y: geom.Mul(a.Height, 0.5), Z: a.Radius}
	// The box is lifted by a hair, so that the floor that it stands on does not count.
	skin := skinAt(*a.position)
	center := a.position.Add(geom.Vec3{Y: half.Y + skin})
	if _, blocked := t.Level.Sweep(center, push.AddScaled(push.Normalize(), skin), half); !blocked {
		*a.position = a.position.Add(push)
	}
}
