package replica

import (
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A presenter draws a world that the client simulates in full. It holds the replicated entities as of two ticks in a row, and
// writes the picture between those. What a rollback changes becomes an error that fades.
type presenter struct {
	game    *game.Game // the one that is simulated
	picture *mirror
	report  *PredictionReport

	all []capturedEntity // by index
	// tick is the later of the two, and captures counts how often the entities have been taken from the world.
	tick     history.Tick
	captures uint32
	// unwritten is set from a capture to the next drawing.
	unwritten bool
	// These are room for exact forms.
	next, drawn, zeros []int32
}

// A capturedEntity is one entity in those two ticks. Its words are the exact forms of its components, one after the other.
type capturedEntity struct {
	identity
	layout   *schema.Layout
	captured uint32
	from, to []int32
	position geom.Vec3
	// moves is set if from and to differ, and settled once the picture holds just to.
	moves, settled bool
	blobs          []*schema.Blob

	// err is the error as it was at its largest, and offset its position.
	err    []int32
	offset geom.Vec3
	fade
	// jump is how far fading moves the entity in this frame.
	jump float32
}

// component is a part's type as declared. A layout may hold it in another form, to fit a packet.
func (p *presenter) component(part *schema.Part) *schema.Type {
	return p.picture.schema.Components[part.Component]
}

// pass begins a frame.
func (p *presenter) pass(dt time.Duration) {
	for i := range p.all {
		if f := &p.all[i]; f.left > 0 || f.jump > 0 {
			before := f.share()
			f.pass(dt)
			f.jump = f.offset.Length() * (before - f.share())
		}
	}
}

// capture takes the world after a tick. If that is the one being drawn, it has been run again, and an earlier one is of no use.
func (p *presenter) capture() {
	state := p.game.State()
	if state.Tick < p.tick {
		return
	}
	passed := state.Tick - p.tick
	p.tick, p.captures, p.unwritten = state.Tick, p.captures+1, true
	p.all = append(p.all, make([]capturedEntity, max(state.World.Indexes()-len(p.all), 0))...)
	for _, t := range p.game.Space().Tables() {
		if t.Layout == nil {
			continue
		}
		for row, e := range t.Entities() {
			p.captureRow(&p.all[e.Index()], t, row, passed)
		}
	}
}

func (p *presenter) captureRow(f *capturedEntity, t *game.Table, row int, passed history.Tick) {
	e := ecs.Entity(t.Entities()[row])
	p.next = p.next[:0]
	for i := range t.Columns {
		c, start := &t.Columns[i], len(p.next)
		component := p.component(&c.Part)
		p.next = slices.Grow(p.next, component.ExactWords)[:start+component.ExactWords]
		component.Save(t.Pointer(c.ID, row), p.next[start:])
	}
	var position geom.Vec3
	if t.Position != nil {
		position = t.Position.Position(t.Pointer(t.Position.ID, row))
	}
	is := identity{e, t.Mask(), p.game.State().Marks.Jumps(e)}
	same, moved := f.entity == e && f.captured == p.captures-1, f.position.Sub(position)
	if same && f.components != is.components {
		p.relay(f, t.Layout)
	}
	continues := same && f.jumps == is.jumps && passed <= 1 && p.explains(e, moved)
	if size := moved.Length(); same && passed == 0 && size > noticeable {
		p.report.Corrections = append(p.report.Corrections, Correction{e, size, f.jumps != is.jumps})
	}
	switch {
	case !continues:
		f.from, f.to, f.left = append(f.from[:0], p.next...), append(f.to[:0], p.next...), 0
		f.settled = false
	case passed == 0:
		p.correct(f, moved)
	default:
		f.from, f.to = f.to, f.from
		copy(f.to, p.next)
	}
	f.identity, f.layout, f.captured, f.position = is, t.Layout, p.captures, position
	f.moves = !slices.Equal(f.from, f.to)
	f.settled = f.settled && !f.moves
}

// explains reports whether a move is no teleport, by the rule that the server's history has in the other modes.
func (p *presenter) explains(e ecs.Entity, moved geom.Vec3) bool {
	snap := p.game.Rules().SnapDistance
	return moved.LengthSquared() <= snap*snap || moved.Length() <= snap+p.game.Space().Velocity(e).Length()*p.game.Terms().Rate.Dt()
}

// relay gives an entity's words another layout. A component that is new begins at its next value.
func (p *presenter) relay(f *capturedEntity, layout *schema.Layout) {
	from, to, err := slices.Clone(p.next), slices.Clone(p.next), make([]int32, len(p.next))
	for part, start := range p.parts(layout) {
		for old, oldStart := range p.parts(f.layout) {
			if size := p.component(part).ExactWords; old.Component == part.Component {
				copy(from[start:], f.from[oldStart:][:size])
				if copy(to[start:], f.to[oldStart:][:size]); f.left > 0 {
					copy(err[start:], f.err[oldStart:][:size])
				}
			}
		}
	}
	f.from, f.to, f.err, f.layout, f.settled, f.blobs = from, to, err, layout, false, nil
}

// parts yields those of a layout, each with the start of its exact form.
func (p *presenter) parts(layout *schema.Layout) func(yield func(*schema.Part, int) bool) {
	return func(yield func(*schema.Part, int) bool) {
		for i, start := 0, 0; i < len(layout.Parts) && yield(&layout.Parts[i], start); i++ {
			start += p.component(&layout.Parts[i]).ExactWords
		}
	}
}

// correct moves both ticks by what a rollback has changed, and takes that up in the error, so the picture does not move.
func (p *presenter) correct(f *capturedEntity, moved geom.Vec3) {
	if slices.Equal(f.to, p.next) {
		return
	}
	p.drawn = append(p.drawn[:0], f.to...)
	p.addError(f, p.drawn)
	f.err = append(f.err[:0], make([]int32, len(f.to))...)
	for part, i := range p.parts(f.layout) {
		p.component(part).AddDifference(f.err[i:], p.drawn[i:], p.next[i:], 1)
		p.component(part).AddDifference(f.from[i:], p.next[i:], f.to[i:], 1)
	}
	copy(f.to, p.next)
	f.offset, f.fade, f.settled = f.offset.Scale(f.share()).Add(moved), fadeOver(p.game.Rules().Rollback.Smoothing), false
}

func (p *presenter) addError(f *capturedEntity, words []int32) {
	if f.left == 0 {
		return
	}
	p.zeros = append(p.zeros, make([]int32, max(len(words)-len(p.zeros), 0))...)
	for part, i := range p.parts(f.layout) {
		p.component(part).AddDifference(words[i:], f.err[i:], p.zeros, f.share())
	}
}

// draw writes the picture, a fraction of the way from the one tick to the other.
func (p *presenter) draw(fraction float32, predicted bool) {
	m, fresh := p.picture, p.unwritten
	if p.unwritten = false; fresh {
		p.arrange()
	}
	for _, index := range m.awake {
		f := &p.all[index]
		if predicted && f.layout.Position.Len > 0 {
			p.report.Jumps = append(p.report.Jumps, f.jump)
		}
		if f.moves || !f.settled {
			p.write(f, fraction, fresh)
		}
	}
	m.game.Level().Refresh()
}

// arrange gives the picture the entities of the last capture, with all that does not interpolate. Any of them may change in the
// next frame, so all are awake.
func (p *presenter) arrange() {
	m := p.picture
	m.game.State().Level = p.game.State().Level
	m.drawn, m.awake = append(m.drawn, make([]drawn, max(len(p.all)-len(m.drawn), 0))...), m.awake[:0]
	for i := range m.drawn {
		d, index := &m.drawn[i], uint32(i)
		if i >= len(p.all) || p.all[i].captured != p.captures {
			if d.generation != 0 {
				m.remove(index)
			}
			continue
		}
		f := &p.all[i]
		if d.generation != f.entity.Generation() {
			m.remove(index)
			m.spawn(store.Entity(f.entity), f.layout)
			f.settled, f.blobs = false, nil
		}
		m.setComponents(store.Entity(f.entity), f.layout)
		mark := p.game.State().Marks.Get(f.entity)
		d.owner, d.team = wire.PlayerID(mark.Words[schema.OwnerWord]), game.Team(mark.Words[schema.TeamWord])
		if m.awake = append(m.awake, index); f.layout.Bulk != 0 {
			p.copyBulk(f)
		}
	}
}

// copyBulk gives the picture lists and maps of its own, and new ones only when they have changed.
func (p *presenter) copyBulk(f *capturedEntity) {
	e := store.Entity(f.entity)
	f.blobs = append(f.blobs, make([]*schema.Blob, max(len(p.picture.ids)-len(f.blobs), 0))...)
	for part := range p.parts(f.layout) {
		t, id, blob := p.component(part), p.picture.ids[part.Component], &f.blobs[part.Component]
		if drawn := p.picture.world.Pointer(e, id); t.IsBulk() && drawn != nil {
			last := *blob
			if *blob = t.Encode(p.game.State().World.Pointer(e, id), last); *blob != last {
				t.Decode(drawn, *blob)
			}
		}
	}
}

// write sets only what interpolates, unless the entity is fresh from a capture.
func (p *presenter) write(f *capturedEntity, fraction float32, fresh bool) {
	table, row, alive := p.picture.world.Locate(store.Entity(f.entity))
	if !alive {
		return // the program despawned it
	}
	p.drawn = append(p.drawn[:0], f.to...)
	for part, i := range p.parts(f.layout) {
		if t := p.component(part); f.moves && t.Interpolates() {
			t.AddDifference(p.drawn[i:], f.from[i:], f.to[i:], 1-fraction)
		}
	}
	p.addError(f, p.drawn)
	for part, i := range p.parts(f.layout) {
		if t := p.component(part); fresh || t.Interpolates() {
			if value := table.Pointer(p.picture.ids[part.Component], row); value != nil {
				t.Load(value, p.drawn[i:])
			}
		}
	}
	f.settled = !f.moves && f.left == 0
}
