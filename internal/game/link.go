package game

import (
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// MaxLinks bounds a chain of linked entities. The links of a longer one, or of a circle, do not count.
const MaxLinks = 8

// A Link ties an entity to a parent, with which it moves. The zero value is none.
type Link struct {
	components.Attachment
	// Rides marks an entity that keeps a position of its own. Only the Parent is set then.
	Rides bool
}

// Links reports whether the game has any.
func (r *Rules) Links() bool { return r.Attachment >= 0 || r.Rider >= 0 }

// Link is that of an entity in the world.
func (s *Space) Link(e ecs.Entity) Link { return s.bounded(s.declaredLink(e)) }

func (s *Space) bounded(link Link) Link {
	top := link.Parent
	for range MaxLinks {
		if top = s.declaredLink(top).Parent; top == 0 {
			return link
		}
	}
	return Link{}
}

func (s *Space) declaredLink(e ecs.Entity) Link {
	get := func(component int) schema.Value {
		if component < 0 {
			return nil
		}
		return s.world.Pointer(store.Entity(e), s.rules.Components[component])
	}
	return linkOf((*components.Attachment)(get(s.rules.Attachment)), (*components.Rider)(get(s.rules.Rider)))
}

// LinkIn is that of an entity with a layout and its words.
func (s *Space) LinkIn(l *schema.Layout, words []int32) Link {
	s.attachment, s.rider = components.Attachment{}, components.Rider{}
	for _, part := range l.Parts {
		switch part.Component {
		case s.rules.Attachment:
			part.Dequantize(schema.ValueOf(&s.attachment), part.Of(words))
		case s.rules.Rider:
			part.Dequantize(schema.ValueOf(&s.rider), part.Of(words))
		}
	}
	return s.bounded(linkOf(&s.attachment, &s.rider))
}

func linkOf(attachment *components.Attachment, rider *components.Rider) Link {
	switch {
	case attachment != nil && attachment.Parent != 0:
		return Link{Attachment: *attachment}
	case rider != nil && rider.Platform != 0:
		return Link{components.Attachment{Parent: rider.Platform}, true}
	}
	return Link{}
}

// Seat returns the pose that an attached entity takes on its parent.
func (l *Link) Seat(pose, parent schema.Pose) schema.Pose {
	turn := parent.Orientation()
	if pose.Position = parent.Position.Add(turn.Rotate(l.Offset)); l.Turns {
		pose.Rotation = turn.Mul(l.Rotation)
		pose.Yaw, _ = pose.Rotation.Rotate(geom.Vec3{Z: -1}).Angles()
	}
	return pose
}

// Carry returns the pose of a linked entity as its parent goes from one pose to another.
func (l *Link) Carry(pose, from, to schema.Pose) schema.Pose {
	if !l.Rides {
		return l.Seat(pose, to)
	}
	local := from.Orientation().Inverse().Rotate(pose.Position.Sub(from.Position))
	pose.Position = to.Position.Add(to.Orientation().Rotate(local))
	return pose
}
