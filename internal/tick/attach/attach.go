// Package attach is the system that keeps attached entities on their parents. A client's rollback runs it too.
package attach

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
)

// Place gives every attached entity its place on its parent, and the parent's velocity.
func Place(g *game.Game) {
	for _, t := range g.Space().Tables() {
		if t.Mask().Has(g.Rules().Attachment) {
			for _, e := range t.Entities() {
				place(g.Space(), ecs.Entity(e))
			}
		}
	}
}

// place starts from the top of the entity's chain, so the order of the rows makes no difference.
func place(space *game.Space, e ecs.Entity) {
	var chain [game.MaxLinks]ecs.Entity
	n := 0
	for link := space.Link(e); link.Parent != 0 && !link.Rides; link = space.Link(e) {
		if n == len(chain) {
			return
		}
		chain[n], e, n = e, link.Parent, n+1
	}
	for n--; n >= 0; n-- {
		link := space.Link(chain[n])
		if parent, placed := space.Pose(link.Parent); placed {
			pose, _ := space.Pose(chain[n])
			pose = link.Seat(pose, parent)
			space.SetPose(chain[n], &pose)
			space.SetVelocity(chain[n], space.Velocity(link.Parent))
		}
	}
}
