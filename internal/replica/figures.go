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

// figures draws a world that the client simulates in full. It holds the replicated entities as of two ticks in a row, and
// writes the picture between those. What a rollback changes becomes an error that fades.
type figures struct {
	game    *game.Game // the one that is simulated
	picture *mirror
	report  *PredictionReport

	all []figure // by index
	// tick is the later of the two, and captures counts how often the figures have been taken from the world.
	tick     history.Tick
	captures uint32
	// unwritten is set from a capture to the next drawing.
	unwritten bool
	// These are room for exact forms.
	next, drawn, zeros []int32
}

// A figure is one entity. Its words are the exact forms of its components, one after the other.
type figure struct {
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
func (fs *figures) component(part *schema.Part) *schema.Type {
	return fs.picture.schema.Components[part.Component]
}

// pass begins a frame.
func (fs *figures) pass(dt time.Duration) {
	for i := range fs.all {
		if f := &fs.all[i]; f.left > 0 || f.jump > 0 {
			before := f.share()
			f.pass(dt)
			f.jump = f.offset.Length() * (before - f.share())
		}
	}
}

// capture takes the world after a tick. If that is the one being drawn, it has been run again, and an earlier one is of no use.
func (fs *figures) capture() {
	state := fs.game.State()
	if state.Tick < fs.tick {
		return
	}
	passed := state.Tick - fs.tick
	fs.tick, fs.captures, fs.unwritten = state.Tick, fs.captures+1, true
	fs.all = append(fs.all, make([]figure, max(state.World.Indexes()-len(fs.all), 0))...)
	for _, t := range fs.game.Space().Tables() {
		if t.Layout == nil {
			continue
		}
		for row, e := range t.Entities() {
			fs.captureRow(&fs.all[e.Index()], t, row, passed)
		}
	}
}

func (fs *figures) captureRow(f *figure, t *game.Table, row int, passed history.Tick) {
	e := ecs.Entity(t.Entities()[row])
	fs.next = fs.next[:0]
	for i := range t.Columns {
		c, start := &t.Columns[i], len(fs.next)
		component := fs.component(&c.Part)
		fs.next = slices.Grow(fs.next, component.ExactWords)[:start+component.ExactWords]
		component.Save(t.Pointer(c.ID, row), fs.next[start:])
	}
	var position geom.Vec3
	if t.Position != nil {
		position = t.Position.Position(t.Pointer(t.Position.ID, row))
	}
	is := identity{e, t.Mask(), fs.game.State().Marks.Jumps(e)}
	same, moved := f.entity == e && f.captured == fs.captures-1, f.position.Sub(position)
	if same && f.components != is.components {
		fs.relay(f, t.Layout)
	}
	continues := same && f.jumps == is.jumps && passed <= 1 && fs.explains(e, moved)
	if size := moved.Length(); same && passed == 0 && size > noticeable {
		fs.report.Corrections = append(fs.report.Corrections, Correction{e, size, f.jumps != is.jumps})
	}
	switch {
	case !continues:
		f.from, f.to, f.left = append(f.from[:0], fs.next...), append(f.to[:0], fs.next...), 0
		f.settled = false
	case passed == 0:
		fs.correct(f, moved)
	default:
		f.from, f.to = f.to, f.from
		copy(f.to, fs.next)
	}
	f.identity, f.layout, f.captured, f.position = is, t.Layout, fs.captures, position
	f.moves = !slices.Equal(f.from, f.to)
	f.settled = f.settled && !f.moves
}

// explains reports whether a move is no teleport, by the rule that the server's history has in the other modes.
func (fs *figures) explains(e ecs.Entity, moved geom.Vec3) bool {
	snap := fs.game.Rules().SnapDistance
	return moved.LengthSquared() <= snap*snap || moved.Length() <= snap+fs.game.Space().Velocity(e).Length()*fs.game.Terms().Rate.Dt()
}

// relay gives a figure's words another layout. A component that is new begins at its next value.
func (fs *figures) relay(f *figure, layout *schema.Layout) {
	from, to, err := slices.Clone(fs.next), slices.Clone(fs.next), make([]int32, len(fs.next))
	for part, start := range fs.parts(layout) {
		for old, oldStart := range fs.parts(f.layout) {
			if size := fs.component(part).ExactWords; old.Component == part.Component {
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
func (fs *figures) parts(layout *schema.Layout) func(yield func(*schema.Part, int) bool) {
	return func(yield func(*schema.Part, int) bool) {
		for i, start := 0, 0; i < len(layout.Parts) && yield(&layout.Parts[i], start); i++ {
			start += fs.component(&layout.Parts[i]).ExactWords
		}
	}
}

// correct moves both ticks by what a rollback has changed, and takes that up in the error, so the picture does not move.
func (fs *figures) correct(f *figure, moved geom.Vec3) {
	if slices.Equal(f.to, fs.next) {
		return
	}
	fs.drawn = append(fs.drawn[:0], f.to...)
	fs.addError(f, fs.drawn)
	f.err = append(f.err[:0], make([]int32, len(f.to))...)
	for part, i := range fs.parts(f.layout) {
		fs.component(part).AddDifference(f.err[i:], fs.drawn[i:], fs.next[i:], 1)
		fs.component(part).AddDifference(f.from[i:], fs.next[i:], f.to[i:], 1)
	}
	copy(f.to, fs.next)
	f.offset, f.fade, f.settled = f.offset.Scale(f.share()).Add(moved), fadeOver(fs.game.Rules().Rollback.Smoothing), false
}

func (fs *figures) addError(f *figure, words []int32) {
	if f.left == 0 {
		return
	}
	fs.zeros = append(fs.zeros, make([]int32, max(len(words)-len(fs.zeros), 0))...)
	for part, i := range fs.parts(f.layout) {
		fs.component(part).AddDifference(words[i:], f.err[i:], fs.zeros, f.share())
	}
}

// draw writes the picture, a fraction of the way from the one tick to the other.
func (fs *figures) draw(fraction float32, predicted bool) {
	m, fresh := fs.picture, fs.unwritten
	if fs.unwritten = false; fresh {
		fs.arrange()
	}
	for _, index := range m.awake {
		f := &fs.all[index]
		if predicted && f.layout.Position.Len > 0 {
			fs.report.Jumps = append(fs.report.Jumps, f.jump)
		}
		if f.moves || !f.settled {
			fs.write(f, fraction, fresh)
		}
	}
	m.game.Level().Refresh()
}

// arrange gives the picture the entities of the last capture, with all that does not interpolate. Any of them may change in the
// next frame, so all are awake.
func (fs *figures) arrange() {
	m := fs.picture
	m.game.State().Level = fs.game.State().Level
	m.drawn, m.awake = append(m.drawn, make([]drawn, max(len(fs.all)-len(m.drawn), 0))...), m.awake[:0]
	for i := range m.drawn {
		d, index := &m.drawn[i], uint32(i)
		if i >= len(fs.all) || fs.all[i].captured != fs.captures {
			if d.generation != 0 {
				m.remove(index)
			}
			continue
		}
		f := &fs.all[i]
		if d.generation != f.entity.Generation() {
			m.remove(index)
			m.spawn(store.Entity(f.entity), f.layout)
			f.settled, f.blobs = false, nil
		}
		m.setComponents(store.Entity(f.entity), f.layout)
		mark := fs.game.State().Marks.Get(f.entity)
		d.owner, d.team = wire.PlayerID(mark.Words[schema.OwnerWord]), game.Team(mark.Words[schema.TeamWord])
		if m.awake = append(m.awake, index); f.layout.Bulk != 0 {
			fs.copyBulk(f)
		}
	}
}

// copyBulk gives the picture lists and maps of its own, and new ones only when they have changed.
func (fs *figures) copyBulk(f *figure) {
	e := store.Entity(f.entity)
	f.blobs = append(f.blobs, make([]*schema.Blob, max(len(fs.picture.ids)-len(f.blobs), 0))...)
	for part := range fs.parts(f.layout) {
		t, id, blob := fs.component(part), fs.picture.ids[part.Component], &f.blobs[part.Component]
		if drawn := fs.picture.world.Pointer(e, id); t.IsBulk() && drawn != nil {
			last := *blob
			if *blob = t.Encode(fs.game.State().World.Pointer(e, id), last); *blob != last {
				t.Decode(drawn, *blob)
			}
		}
	}
}

// write sets only what interpolates, unless the figure is fresh from a capture.
func (fs *figures) write(f *figure, fraction float32, fresh bool) {
	table, row, alive := fs.picture.world.Locate(store.Entity(f.entity))
	if !alive {
		return // the program despawned it
	}
	fs.drawn = append(fs.drawn[:0], f.to...)
	for part, i := range fs.parts(f.layout) {
		if t := fs.component(part); f.moves && t.Interpolates() {
			t.AddDifference(fs.drawn[i:], f.from[i:], f.to[i:], 1-fraction)
		}
	}
	fs.addError(f, fs.drawn)
	for part, i := range fs.parts(f.layout) {
		if t := fs.component(part); fresh || t.Interpolates() {
			if value := table.Pointer(fs.picture.ids[part.Component], row); value != nil {
				t.Load(value, fs.drawn[i:])
			}
		}
	}
	f.settled = !f.moves && f.left == 0
}
