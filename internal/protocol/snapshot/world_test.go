package snapshot

import (
	"flag"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// TestMain fixes the seed of the property tests; -rapid.seed=0 picks a new one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

type (
	Body struct {
		Position geom.Vec3  `net:"position"`
		Velocity geom.Vec3  `net:"velocity"`
		Yaw      geom.Angle `net:"yaw"`
	}
	Wallet struct{ Coins int32 }
	Orders struct{ Goal int32 }
	Unit   struct {
		Health uint16
		Target ecs.Entity
	}
	// Cargo is as large as an entity can be.
	Cargo struct{ Items [98]int32 }
)

const (
	body schema.Mask = 1 << iota
	wallet
	orders
	unit
	cargo
)

// The words of the test schema, by global index.
const (
	posX = schema.EngineWords + iota
	posY
	posZ
	velX
	velY
	velZ
	yaw
	coins
	goal
	health
	targetIndex
	targetGeneration
	items
)

const (
	datagramBits = 8 * 1100
	// nearWrap makes every scenario cross the wrap of a 32-bit tick.
	nearWrap history.Tick = 1<<32 - 12
)

func newSchema(t require.TestingT) *schema.Schema {
	var s schema.Schema
	for _, v := range []any{Body{}, Wallet{}, Orders{}, Unit{}, Cargo{}} {
		typ, err := schema.Parse(reflect.TypeOf(v))
		require.NoError(t, err)
		s.Components = append(s.Components, typ)
	}
	s.Components[1].Audience, s.Components[2].Audience = schema.Owner, schema.Team
	require.NoError(t, s.Seal())
	return &s
}

// A world stands in for the game: scripts edit its entities, and tick records them.
type world struct {
	t        require.TestingT
	rand     *rand.Rand
	schema   *schema.Schema
	history  *history.History
	encoder  *Encoder
	entities []entity
	edited   bitset.Set
	words    []int32
}

type entity struct {
	alive      bool
	generation uint32
	mask       schema.Mask
	values     []int32 // by global index
}

func newWorld(t require.TestingT) *world { return newWorldAt(t, history.Rate{Hz: 20, Every: 1}) }

func newWorldAt(t require.TestingT, rate history.Rate) *world {
	s := newSchema(t)
	h := history.New(s, rate, nearWrap)
	return &world{t: t, rand: rand.New(rand.NewPCG(1, 2)), schema: s, history: h, encoder: NewEncoder(h, ForClients(0))}
}

// speak changes the dialect, before anything is sent.
func (v *viewer) speak(dialect Dialect) {
	if v.encoder.dialect != dialect {
		*v.encoder = *NewEncoder(v.history, dialect)
	}
	v.decoder = NewDecoder(v.own, v.history.Rate, dialect)
}

// spawn replaces whatever lives at the index.
func (w *world) spawn(index uint32, mask schema.Mask) {
	for int(index) >= len(w.entities) {
		w.entities = append(w.entities, entity{})
	}
	e := w.edit(index)
	*e = entity{alive: true, generation: e.generation + 1, mask: mask, values: make([]int32, w.schema.Words())}
}

func (w *world) edit(index uint32) *entity {
	w.edited.Put(index, true)
	return &w.entities[index]
}

func (w *world) set(index uint32, word int, value int32) { w.edit(index).values[word] = value }

func (w *world) destroy(index uint32) { w.edit(index).alive = false }

// wander moves an entity by a velocity that changes by up to vigor.
func (w *world) wander(index uint32, vigor int32) {
	v := w.edit(index).values
	for axis := range 3 {
		v[velX+axis] += w.rand.Int32N(2*vigor+1) - vigor
		v[posX+axis] += v[velX+axis] / 20
	}
	v[yaw] = int32(int16(v[yaw] + 1 + w.rand.Int32N(vigor)))
}

// restock fills the cargo with values that take the most bits.
func (w *world) restock(index uint32) {
	for i := range len(Cargo{}.Items) {
		w.set(index, items+i, 1<<30|w.rand.Int32())
	}
}

// tick advances to the next snapshot.
func (w *world) tick() { w.skip(history.Tick(w.history.Rate.Every)) }

func (w *world) skip(ticks history.Tick) {
	w.history.Begin(w.history.Now()+ticks, bitset.Words(len(w.entities)))
	for index := range w.edited.All() {
		if e := &w.entities[index]; e.alive {
			layout, _ := w.schema.LayoutOf(e.mask)
			w.history.Put(index, e.generation, layout, w.wordsOf(e, layout))
		} else {
			w.history.Remove(index)
		}
	}
	clear(w.edited)
	w.encoder.Begin()
}

func (w *world) wordsOf(e *entity, layout *schema.Layout) []int32 {
	w.words = w.words[:0]
	for _, global := range layout.Global {
		w.words = append(w.words, e.values[global])
	}
	return w.words
}

// A viewer is both ends of one client's stream. Its schema is its own, as a real client's is.
type viewer struct {
	*world
	// coder is the world's encoder, or a fork of it.
	coder    *Encoder
	acks     AckState
	interest Interest
	hidden   bitset.Set
	room     int
	bits     bitio.Writer

	own     *schema.Schema
	decoder *Decoder
	ack     Ack
	// coverage and updates are those of the last snapshot taken.
	coverage Coverage
	updates  []Update
}

type datagram struct {
	tick, age history.Tick
	bytes     []byte
	bits      int
	Report
}

func (w *world) join(player, team int32) *viewer {
	own := newSchema(w.t)
	return &viewer{
		world: w, coder: w.encoder, interest: Interest{Player: player, Team: team}, room: datagramBits,
		own: own, decoder: NewDecoder(own, w.history.Rate, w.encoder.dialect),
	}
}

// write codes the newest tick. The bytes last until the next write.
func (v *viewer) write() datagram {
	v.interest.Relevant = append(v.interest.Relevant[:0], v.history.Alive()...)
	for w := range v.interest.Relevant {
		v.interest.Relevant[w] &^= word(v.hidden, w)
	}
	d := datagram{tick: v.history.Now(), age: v.acks.Age(v.coder)}
	v.bits.Reset()
	d.Report = v.acks.Write(&v.bits, v.coder, v.interest, v.room)
	if d.bytes, d.bits = v.bits.Bytes(), v.bits.Len(); d.bits > v.room {
		require.Failf(v.t, "the packet overflows", "%d bits in a room of %d", d.bits, v.room)
	}
	if _, unread := v.coder.Itemize(&Breakdown{}); unread != 0 {
		require.Failf(v.t, "the itemized records differ from their sizes", "by %d bits", unread)
	}
	return d
}

// send ticks the world and returns a packet for the script to deliver, delay or lose.
func (v *viewer) send() datagram {
	v.tick()
	d := v.write()
	d.bytes = slices.Clone(d.bytes)
	return d
}

// take does what a client does with a packet: it drops a late one, and commits only a sound one.
func (v *viewer) take(d datagram) error {
	if d.tick <= v.ack.Tick {
		return nil
	}
	r := bitio.NewReader(d.bytes)
	coverage, err := v.decoder.Read(&r, d.tick, d.age)
	if err != nil {
		return err
	}
	if r.Left() != 8*len(d.bytes)-d.bits {
		require.Fail(v.t, "the decoder did not stop where the encoder did")
	}
	v.coverage, v.updates = coverage, v.decoder.Commit(d.tick-4)
	if v.ack.Tick == 0 {
		v.ack = Ack{Tick: d.tick}
	} else {
		v.ack = v.ack.With(d.tick, v.history.Rate)
	}
	return nil
}

func (v *viewer) receive(d datagram) {
	if err := v.take(d); err != nil {
		require.NoError(v.t, err, "tick %d, age %d", d.tick, d.age)
	}
}

func (v *viewer) acknowledge() { v.acks.Ack(v.coder, v.ack) }

// sync delivers and acknowledges the newest tick.
func (v *viewer) sync() datagram {
	d := v.write()
	v.receive(d)
	v.acknowledge()
	return d
}

// roundTrip is one tick over a perfect link.
func (v *viewer) roundTrip() datagram {
	v.tick()
	return v.sync()
}

// lossyLink returns a function that is one tick over a link with a round trip of four ticks and that
// much loss each way. It reports whether a snapshot came.
func (v *viewer) lossyLink(loss float64) func() bool {
	var down [2]*datagram
	var up [2]Ack
	return func() bool {
		v.acks.Ack(v.coder, up[0])
		sent, arriving := v.send(), down[0]
		down, up = [2]*datagram{down[1], &sent}, [2]Ack{up[1]}
		came := arriving != nil && v.rand.Float64() >= loss
		if came {
			v.receive(*arriving)
		}
		if v.rand.Float64() >= loss {
			up[1] = v.ack
		}
		return came
	}
}

func (v *viewer) newest(index uint32) history.State {
	if int(index) >= len(v.decoder.Tracks) {
		return nil
	}
	return v.decoder.Tracks[index].Newest()
}

func (v *viewer) mask(index uint32) schema.Mask { return v.own.Layout(v.newest(index).LayoutID()).Mask }

func (v *viewer) value(index uint32, global int) int32 {
	state := v.newest(index)
	require.True(v.t, state.Exists(), "entity %d is absent", index)
	at := slices.Index(v.own.Layout(state.LayoutID()).Global, global)
	require.NotEqual(v.t, -1, at, "entity %d has no word %d", index, global)
	return state.Words()[at]
}

// kinds lists the records of the last snapshot taken.
func (v *viewer) kinds() map[uint32]kind {
	kinds := map[uint32]kind{}
	for _, u := range v.updates {
		kinds[u.Index] = u.kind
	}
	return kinds
}

// A picture is a client's copy of the world, by index.
type picture map[uint32]seen

type seen struct {
	generation uint32
	mask       schema.Mask
	words      []int32
}

// entitled is what the client should hold now, worked out without the encoder.
func (v *viewer) entitled() picture {
	all := picture{}
	for i := range v.entities {
		e := &v.entities[i]
		if !e.alive || v.hidden.Has(uint32(i)) {
			continue
		}
		owner, team, mask := e.values[schema.OwnerWord], e.values[schema.TeamWord], e.mask
		switch {
		case v.interest.Omniscient, owner != 0 && owner == v.interest.Player:
		case team != 0 && team == v.interest.Team:
			mask &^= wallet
		default:
			mask &^= wallet | orders
		}
		layout, _ := v.schema.LayoutOf(mask)
		all[uint32(i)] = seen{e.generation, mask, slices.Clone(v.wordsOf(e, layout))}
	}
	return all
}

func (v *viewer) held() picture {
	all := picture{}
	for i := range v.decoder.Tracks {
		if state := v.newest(uint32(i)); state.Exists() {
			layout := v.own.Layout(state.LayoutID())
			all[uint32(i)] = seen{state.Generation(), layout.Mask, slices.Clone(state.Words()[:len(layout.Words)])}
		}
	}
	return all
}

func (v *viewer) requireCurrent() { require.Equal(v.t, v.entitled(), v.held()) }
