// Package attach is the system that keeps attached entities on their parents. A client's rollback runs it too.
package attach

import (
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
)

// Place gives every attached entity its place on its parent, and the parent's velocity.
func Place(g *game.Game) {
	for _, t := range g.Space().Tables() {
		if t.Mask().Has(g.Rules().Attachment) {
			for row, e := range t.Entities() {
				// To a client, a parent that it is not sent looks the same as one that is gone.
				if a := (*components.Attachment)(t.Pointer(g.Rules().Components[g.Rules().Attachment], row)); !g.Config().Client && !g.State().Alive(a.Parent) {
					a.Parent = 0
				}
				place(g.Space(), ecs.Entity(e))
			}
		}
	}
}

// place starts from the top of the entity's chain, so the order of the rows makes no difference.
func place(space *game.Space, e ecs.Entity) {
	link := space.Link(e)
	if link.Parent == 0 || link.Rides {
		return
	}
	place(space, link.Parent)
	if parent, placed := space.Pose(link.Parent); placed {
		pose, _ := space.Pose(e)
		pose = link.Seat(pose, parent)
		space.SetPose(e, &pose)
		space.SetVelocity(e, space.Velocity(link.Parent))
	}
}
