package replica

import (
	"cmp"
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
)

// A scene is the state of some entities after one tick, as far as predicted code can change it. One that is reused stops
// allocating.
type scene struct {
	// entities is in ascending order.
	entities []posed
	words    []int32
	blobs    []*schema.Blob
}

// A posed entity is one in a scene.
type posed struct {
	identity
	exact []int32
	// blobs is in the order of game.Exact.Bulk. Those at the places in late only stand in for the server's.
	blobs []*schema.Blob
	late  schema.Mask
	// position is zero unless it is in a predicted component. That of an attached entity is its parent's doing.
	position geom.Vec3
	attached bool
}

// An identity is what two states must share to be blended.
type identity struct {
	entity     ecs.Entity
	components schema.Mask
	jumps      int32
}

func (s *scene) find(e ecs.Entity) *posed {
	if i, found := slices.BinarySearchFunc(s.entities, e, func(p posed, e ecs.Entity) int { return cmp.Compare(p.entity, e) }); found {
		return &s.entities[i]
	}
	return nil
}

// allot follows a change of the entities. It puts them in order, and gives each room for an exact state.
func (s *scene) allot(g *game.Game) {
	slices.SortFunc(s.entities, func(a, b posed) int { return cmp.Compare(a.entity, b.entity) })
	size, blobs := g.Rules().Predicted.Words, len(g.Rules().Predicted.Bulk)
	s.words = slices.Grow(s.words[:0], size*len(s.entities))[:size*len(s.entities)]
	s.blobs = slices.Grow(s.blobs[:0], blobs*len(s.entities))[:blobs*len(s.entities)]
	for i := range s.entities {
		s.entities[i].exact, s.entities[i].blobs = s.words[i*size:][:size], s.blobs[i*blobs:][:blobs]
	}
}

func (s *scene) set(g *game.Game, other *scene) {
	s.entities = append(s.entities[:0], other.entities...)
	s.allot(g)
	copy(s.words, other.words)
	copy(s.blobs, other.blobs)
}

// save takes the scene's entities from a world.
func (s *scene) save(g *game.Game) {
	for i := range s.entities {
		p := &s.entities[i]
		g.Rules().Predicted.Save(g.State().World, p.entity, p.exact)
		g.Rules().Predicted.SaveBlobs(g.State().World, p.entity, p.blobs)
		p.jumps = g.State().Marks.Jumps(p.entity)
		link := g.Space().Link(p.entity)
		p.position, p.attached = geom.Vec3{}, link.Parent != 0 && !link.Rides && g.State().Alive(link.Parent)
		if t, _, _ := g.Space().Locate(p.entity); t != nil && t.Position != nil && t.Position.Predicted {
			p.position = g.Space().Position(p.entity)
		}
	}
}

func (s *scene) load(g *game.Game) {
	for i := range s.entities {
		p := &s.entities[i]
		g.Rules().Predicted.Load(g.State().World, p.entity, p.exact)
		g.Rules().Predicted.LoadBlobs(g.State().World, p.entity, p.blobs)
		g.State().Marks.SetJumps(p.entity, p.jumps)
	}
}

func (p *posed) equal(other *posed) bool {
	return p.identity == other.identity && slices.Equal(p.exact[game.ExactHeader:], other.exact[game.ExactHeader:]) && p.sameBulk(other)
}

func (p *posed) sameBulk(other *posed) bool {
	return slices.EqualFunc(p.blobs, other.blobs, (*schema.Blob).Equal)
}

func (s *scene) equal(other *scene) bool {
	return slices.EqualFunc(s.entities, other.entities, func(a, b posed) bool { return a.equal(&b) })
}

// A stride is two scenes in a row, and how far the picture is from the one to the other.
type stride struct {
	from, to *scene
	fraction float32
}

// start is where an entity of the later scene comes from. If the earlier one has nothing to blend it with, it stands still.
func (s stride) start(to *posed) *posed {
	if from := s.from.find(to.entity); from != nil && from.identity == to.identity {
		return from
	}
	return to
}

func (s stride) blend(x *game.Exact, into []int32, to *posed) {
	x.Blend(into, s.start(to).exact, to.exact, s.fraction)
}

func (s stride) position(to *posed) geom.Vec3 {
	return s.start(to).position.Lerp(to.position, s.fraction)
}
