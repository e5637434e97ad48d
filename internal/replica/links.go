package replica

import (
	"cmp"
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// links draws attached entities and riders on their parents, whichever time each of the two is drawn at. It comes last in
// a frame, and moves what the others have drawn.
type links struct {
	interpolator *interpolator
	picture      *mirror
	// entities holds the linked ones, and those that are still blending out of a link. It is in ascending order.
	entities []linked

	// These describe the frame being drawn.
	dt, crossing time.Duration
	predicted    stride
}

type linked struct {
	entity ecs.Entity
	life   life
	link   game.Link
	drawn  schema.Pose
	// off is how far the pose was from the link's when that changed.
	off schema.Pose
	fade
	done bool
}

// A life changes its number when an entity is seen to teleport. Those of the two times cannot be compared.
type life struct {
	predicted bool
	number    int32
}

func (ls *links) lifeOf(e ecs.Entity) life {
	if p := ls.predicted.to.find(e); p != nil {
		return life{true, p.jumps}
	}
	return life{false, ls.picture.find(e).life}
}

// draw blends each change of a link. One that takes an entity to the other time gets as long as any crossing.
func (ls *links) draw(dt, crossing time.Duration, predicted stride) {
	rules := ls.picture.game.Rules()
	if !rules.Links() {
		return
	}
	ls.dt, ls.crossing, ls.predicted = dt, crossing, predicted
	for _, t := range ls.picture.game.Space().Tables() {
		if t.Mask().Has(rules.Attachment) || t.Mask().Has(rules.Rider) {
			for _, e := range t.Entities() {
				ls.consider(ecs.Entity(e))
			}
		}
	}
	for _, index := range ls.picture.awake {
		ls.consider(ecs.Entity(store.MakeEntity(index, ls.picture.drawn[index].generation)))
	}
	for i := range ls.entities {
		ls.place(&ls.entities[i])
	}
	ls.entities = slices.DeleteFunc(ls.entities, func(l linked) bool { return l.link.Parent == 0 && l.left == 0 })
	for i := range ls.entities {
		ls.entities[i].done = false
	}
}

func (ls *links) find(e ecs.Entity) (int, bool) {
	return slices.BinarySearchFunc(ls.entities, e, func(l linked, e ecs.Entity) int { return cmp.Compare(l.entity, e) })
}

func (ls *links) consider(e ecs.Entity) {
	i, found := ls.find(e)
	if found {
		return
	}
	if link := ls.linkOf(e); link.Parent != 0 {
		l := linked{entity: e, life: ls.lifeOf(e)}
		if p := ls.predicted.to.find(e); ls.picture.isNew(e) || p != nil && ls.predicted.from.find(e) != nil && ls.predicted.from.find(e).jumps != p.jumps {
			l.link = link // it appears there, or teleports
		}
		ls.entities = slices.Insert(ls.entities, i, l)
	}
}

// linkOf is the link that an entity is to be drawn by, which needs its parent to be in the picture.
func (ls *links) linkOf(e ecs.Entity) game.Link {
	g := ls.picture.game
	link := g.Space().Link(e)
	switch state := newestOf(ls.interpolator.decoder, e); {
	case link.Parent != 0 && !link.Rides:
	case ls.lifeOf(e).predicted:
		link = game.Link{} // it rides in the time in which it is drawn
	case state != nil:
		// Waiting for the render time would leave the way to the seat to a single interval.
		if next := g.Space().LinkIn(g.Schema().Layout(state.LayoutID()), state.Words()); next.Parent != 0 && !next.Rides {
			link = next
		}
	}
	if _, placed := g.Space().Pose(link.Parent); !placed || !g.State().Alive(e) {
		return game.Link{}
	}
	return link
}

func (ls *links) place(l *linked) {
	space := ls.picture.game.Space()
	if l.done {
		return // which also ends a circle
	}
	l.done = true
	l.pass(ls.dt)
	free, _ := space.Pose(l.entity)
	link, life := ls.linkOf(l.entity), ls.lifeOf(l.entity)
	pose := ls.follow(&link, free, free)
	if life.predicted == l.life.predicted && life != l.life {
		l.left = 0
	} else if link != l.link {
		ls.blend(l, link, free, pose)
	}
	l.link, l.life, l.drawn = link, life, pose
	pose = l.withError(pose)
	space.SetPose(l.entity, &pose)
	ls.picture.redraw(l.entity)
}

// blend starts an entity from where its old link has it toward a pose by a new one.
func (ls *links) blend(l *linked, link game.Link, free, pose schema.Pose) {
	// One that is attached in the tick being drawn is already on its way to the seat there.
	if p := ls.predicted.to.find(l.entity); p != nil && p.attached && !ls.predicted.start(p).attached {
		free.Position = ls.predicted.start(p).position
	}
	was := l.withError(ls.follow(&l.link, free, l.drawn))
	l.off = schema.Pose{Position: was.Position.Sub(pose.Position), Yaw: was.Yaw - pose.Yaw, Rotation: was.Rotation.Mul(pose.Rotation.Inverse())}
	if l.fade = fadeOver(minCrossing); ls.lifeOf(cmp.Or(l.link.Parent, l.entity)).predicted != ls.lifeOf(cmp.Or(link.Parent, l.entity)).predicted {
		l.fade = fadeOver(ls.crossing)
	}
}

// follow is the pose in which a link puts an entity that would be drawn in a free pose. Without the parent it is the last.
func (ls *links) follow(link *game.Link, free, last schema.Pose) schema.Pose {
	if link.Parent == 0 {
		return free
	}
	if i, found := ls.find(link.Parent); found {
		ls.place(&ls.entities[i])
	}
	to, placed := ls.picture.game.Space().Pose(link.Parent)
	if !placed {
		return last
	}
	from, interpolated := ls.interpolator.poseOf(link.Parent)
	if link.Rides && (!interpolated || from == to) {
		return free
	}
	return link.Carry(free, from, to)
}

func (l *linked) withError(pose schema.Pose) schema.Pose {
	if l.left == 0 {
		return pose
	}
	share := l.share()
	return schema.Pose{
		Position: pose.Position.AddScaled(l.off.Position, share), Yaw: pose.Yaw + geom.Angle(0).Lerp(l.off.Yaw, share),
		Rotation: geom.Quat{}.Lerp(l.off.Rotation, share).Mul(pose.Rotation),
	}
}
