package rewind

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/base/spatial"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// An Index keeps where the shootable entities were at each tick of a history, so that a query pays
// only for those near its path.
type Index struct {
	history *history.History
	sampler history.Sampler
	lens    lens
	shapes  *Shapes
	// hitboxes and solid are the components' indexes in the schema, or -1.
	hitboxes, solid int

	// watched is the entities that have been shootable in their present life. One that no longer is may
	// still be drawn on its way from a tick at which it was, so its steps count.
	watched bitset.Set

	frames []frame
	spans  [][]spatial.Point
	found  []Body
}

type frame struct {
	tick   history.Tick
	points []spatial.Point
	large  []uint32 // too large for the grid's margin, and always tested
	// The most that any of the points reaches, moved since the tick before, and would move in a second
	// of dead reckoning.
	reach, step, speed float32
	// A grid is built when a query first needs it.
	grid  spatial.Grid
	built bool
}

const (
	cell       = 8
	largeReach = 6
)

// NewIndex returns an index with nothing recorded.
func NewIndex(h *history.History, sampler history.Sampler, shapes *Shapes, hitboxes, solid int) *Index {
	return &Index{
		history: h, sampler: sampler, shapes: shapes, hitboxes: hitboxes, solid: solid,
		frames: make([]frame, h.Now()-h.Oldest()+1),
	}
}

func (x *Index) frame(tick history.Tick) *frame { return &x.frames[uint64(tick)%uint64(len(x.frames))] }

// Record indexes the history's newest tick.
func (x *Index) Record(shootable bitset.Set) {
	now := x.history.Now()
	f := x.frame(now)
	*f = frame{tick: now, points: f.points[:0], large: f.large[:0], grid: f.grid}
	x.watched.Grow(len(shootable))
	x.watched.Union(shootable)
	for index := range x.watched.All() {
		track := x.history.Track(index)
		state, before := track.Newest(), track.At(now-1)
		continues := before.Continues(state)
		if !continues && !shootable.Has(index) {
			x.watched.Remove(index)
			continue
		}
		layout := x.history.Schema.Layout(state.LayoutID())
		body := Body{Pose: schema.Pose{Position: layout.Position.Vector(state.Words())}}
		if continues && state.Tick() == now {
			was := x.history.Schema.Layout(before.LayoutID()).Position.Vector(before.Words())
			f.step = max(f.step, was.Distance(body.Pose.Position))
		}
		x.shape(&body, layout, state)
		switch reach := x.shapes.Reach(&body); {
		case !shootable.Has(index):
		case reach > largeReach:
			f.large = append(f.large, index)
		case reach > 0:
			f.points = append(f.points, spatial.Point{Position: body.Pose.Position, ID: index})
			f.reach = max(f.reach, reach)
			f.speed = max(f.speed, layout.Velocity.Vector(state.Words()).Length()+layout.Acceleration.Vector(state.Words()).Length())
		}
	}
}

func (x *Index) shape(b *Body, layout *schema.Layout, state history.State) {
	for _, part := range layout.Parts {
		switch part.Component {
		case x.hitboxes:
			b.Set = uint8(state.Words()[part.Start])
		case x.solid:
			half := schema.Slot{Len: 3, Word: part.Start, Step: part.Fields[0].Step}
			b.Solid = half.Vector(state.Words())
		}
	}
}

// Watched holds at least every entity that was shootable in its present life.
func (x *Index) Watched() bitset.Set { return x.watched }

// Body samples one entity at a render time.
func (x *Index) Body(index uint32, rendered *history.RenderTime) (Body, bool) {
	var sample history.Sample
	if !x.Sample(index, rendered, &sample) {
		return Body{}, false
	}
	b := Body{Entity: ecs.Entity(store.MakeEntity(index, sample.From.Generation())), Pose: sample.Pose}
	// The stance is From's, so shape and position come from the same moment.
	x.shape(&b, sample.Layout, sample.From)
	return b, true
}

// Sample reads any entity at a render time.
func (x *Index) Sample(index uint32, rendered *history.RenderTime, out *history.Sample) bool {
	x.lens.index = index
	return int(index) < x.history.Len() && x.sampler.Sample(x.history.Track(index), rendered, out)
}

// Near is AppendBodies into a list that lasts until the next call.
func (x *Index) Near(rendered *history.RenderTime, path Path) []Body {
	x.found = x.AppendBodies(x.found[:0], rendered, path)
	return x.found
}

// AppendBodies appends the bodies that may touch a path at a render time, and a few more.
func (x *Index) AppendBodies(bodies []Body, rendered *history.RenderTime, path Path) []Body {
	f := x.frame(rendered.From)
	if f.tick != rendered.From {
		return bodies
	}
	if !f.built {
		f.grid.Build(f.points, cell)
		f.built = true
	}
	add := func(index uint32) {
		if b, ok := x.Body(index, rendered); ok {
			bodies = append(bodies, b)
		}
	}
	for _, index := range f.large {
		add(index)
	}
	margin := path.Radius + f.reach + x.drift(rendered) + geom.Mul(2, x.lens.step)
	x.spans = f.grid.Along(path.From, path.Move, margin, x.spans[:0])
	for _, span := range x.spans {
		for _, p := range span {
			if path.Nearest(p.Position).Sub(p.Position).LengthSquared() <= margin*margin {
				add(p.ID)
			}
		}
	}
	return bodies
}

// drift bounds how far any entity is drawn from where it was at the render time's From.
func (x *Index) drift(rendered *history.RenderTime) float32 {
	rate := x.history.Rate
	var steps float32
	for tick := rendered.From + 1; tick <= rendered.To; tick++ {
		steps += x.frame(tick).step
	}
	reckoned := geom.Mul(x.frame(rendered.From).speed, rate.Seconds(min(rendered.At-rendered.From.Instant(), rate.Reckoning())))
	// A guess that is fading counts only within the snap distance of the pose.
	return max(steps, reckoned) + geom.Mul(x.sampler.Snap, float32(rendered.FadeWeight)/255)
}
