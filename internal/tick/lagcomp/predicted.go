package lagcomp

import (
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// With shared prediction a frame shows two moments: the entities that the player predicts are ahead of the render time,
// and so is whatever is attached to them or rides them. This file finds each entity where that frame had it.

func (p *Past) mixesTimes() bool { return p.at.Predicted > p.at.RenderTime.At }

// timeOf is the time at which an entity's components were drawn.
func (p *Past) timeOf(e ecs.Entity) history.RenderTime {
	if p.predicts(e) {
		return history.RenderTimeAt(p.at.Predicted, p.game.History().Now())
	}
	return p.at.RenderTime
}

// predicts applies the client's rule to the newest snapshot that it drew from. Between the distances at which an entity
// enters and leaves prediction the server cannot know, and takes the middle.
func (p *Past) predicts(e ecs.Entity) bool {
	if !p.mixesTimes() {
		return false
	}
	layout, words := p.known(e)
	own, ownWords := p.known(p.at.Except)
	if layout == nil || own == nil || e == p.at.Except {
		return e == p.at.Except
	}
	audience := schema.Everyone
	if words[schema.OwnerWord] == ownWords[schema.OwnerWord] {
		audience = schema.Owner
	} else if words[schema.TeamWord] == ownWords[schema.TeamWord] && words[schema.TeamWord] != 0 {
		audience = schema.Team
	}
	within := p.game.Rules().Rollback.Within(layout.Visible[audience].Mask)
	return within > 0 && layout.Position.Vector(words).Distance(own.Position.Vector(ownWords)) <= within*(1+game.StayFactor)/2
}

// known is an entity as the frame's later snapshot has it, or else as it first appears after that. The layout is nil if it is not there.
func (p *Past) known(e ecs.Entity) (*schema.Layout, []int32) {
	h := p.game.History()
	if int(e.Index()) >= h.Len() {
		return nil, nil
	}
	track := h.Track(e.Index())
	for _, state := range [...]history.State{track.At(p.at.RenderTime.To), track.After(p.at.RenderTime.To)} {
		if state.Exists() && state.Generation() == e.Generation() {
			return h.Schema.Layout(state.LayoutID()), state.Words()
		}
	}
	return nil, nil
}

func (p *Past) link(e ecs.Entity) game.Link {
	if layout, words := p.known(e); layout != nil {
		return p.game.Space().LinkIn(layout, words)
	}
	return game.Link{}
}

func (p *Past) attached(e ecs.Entity) bool {
	if p.game.Rules().Attachment < 0 {
		return false
	}
	link := p.link(e)
	return link.Parent != 0 && !link.Rides && p.game.State().Alive(link.Parent)
}

// follows reports whether an entity was drawn at the predicted time, itself or through up to a number of links.
func (p *Past) follows(e ecs.Entity, links int) bool {
	return p.mixesTimes() && e != 0 && (p.predicts(e) || links > 0 && p.follows(p.link(e).Parent, links-1))
}

// body is an entity where the frame had it.
func (p *Past) body(e ecs.Entity, links int) (rewind.Body, bool) {
	index, when, link := p.game.Replicated().Rewind, p.timeOf(e), p.link(e)
	b, ok := index.Body(e.Index(), &when)
	if ok = ok && b.Entity == e; !ok || link.Parent == 0 || links == 0 || link.Rides && p.predicts(e) {
		return b, ok
	}
	from, placed := index.Body(link.Parent.Index(), &when)
	if to, drawn := p.body(link.Parent, links-1); placed && drawn {
		b.Pose = link.Carry(b.Pose, from.Pose, to.Pose)
	}
	return b, true
}

// bringForward changes the bodies near a path at the render time into those near it in the frame.
func (p *Past) bringForward(bodies []rewind.Body, path rewind.Path) []rewind.Body {
	h, shapes := p.game.History(), &p.game.Rules().Shapes
	moved := func(e ecs.Entity) bool { return p.follows(e, game.MaxLinks) }
	bodies = slices.DeleteFunc(bodies, func(b rewind.Body) bool { return moved(b.Entity) })
	for index := range p.game.Replicated().Rewind.Watched().All() {
		e := ecs.Entity(store.MakeEntity(index, h.Track(index).Newest().Generation()))
		if !moved(e) {
			continue
		}
		b, ok := p.body(e, game.MaxLinks)
		if reach := shapes.Reach(&b); ok && reach > 0 && path.Nearest(b.Pose.Position).Distance(b.Pose.Position) <= reach+path.Radius {
			bodies = append(bodies, b)
		}
	}
	return bodies
}
