package wire_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// wrap is where the 32 bits on the wire start again.
const wrap = 1 << 32

// plan is a number with no range, an angle, an axis from -100 to 100 and a button.
var plan = &schema.Inputs{Words: []schema.InputWord{
	{}, {Word: schema.Word{Width: 16, Base: math.MinInt16, Unused: 16}},
	{Word: schema.Word{Width: 8, Base: -100, Escape: true}}, {Word: schema.Word{Width: 1}},
}}

type inputPacket struct {
	head   wire.InputHead
	inputs []wire.Input
}

func (p *inputPacket) bytes() []byte {
	var w bitio.Writer
	p.head.Write(&w)
	newer := &wire.Input{}
	newer.Blank(len(plan.Words), p.head.Ack.Tick)
	for i := range p.inputs {
		w.Bool(true)
		p.inputs[i].Write(&w, plan, newer)
		newer = &p.inputs[i]
	}
	w.Bool(false)
	return w.Bytes()
}

func readInputs(payload []byte) (p inputPacket, ok bool) {
	r := bitio.NewReader(payload)
	p.head = wire.ReadInputHead(&r, wrap+3, wrap-3)
	newer := &wire.Input{}
	newer.Blank(len(plan.Words), p.head.Ack.Tick)
	for r.Bool() {
		in := &wire.Input{}
		in.Read(&r, plan, newer)
		p.inputs, newer = append(p.inputs, *in), in
	}
	return p, !r.Failed()
}

func busyPacket() inputPacket {
	at := history.Tick(wrap).Instant()
	return inputPacket{
		wire.InputHead{
			Stamp: 65535, Ack: snapshot.Ack{Tick: wrap - 1, Earlier: 0x8001},
			AckHeld: 17 * time.Millisecond, Resyncs: 7, Newest: wrap + 1,
		},
		[]wire.Input{
			{Words: []int32{math.MinInt32, math.MaxInt16, 5000, 1}, RenderTime: history.RenderTime{At: at + 5, From: wrap - 1, To: wrap + 1}},
			{
				Words: []int32{math.MaxInt32, math.MinInt16, math.MinInt32, 0}, Placed: true, Origin: geom.Vec3{X: -1.5, Y: 1e-40, Z: 300},
				RenderTime: history.RenderTime{At: at - 900, From: wrap - 4, To: wrap - 4, Fade: wrap - 9, FadeWeight: 255},
			},
			{Words: []int32{0, -1, 0, 1}, Placed: true, Origin: geom.Vec3{X: 1.5}, RenderTime: history.RenderTimeAt(at+9000, wrap)},
			{Words: []int32{0, 0, -100, 1}, Present: true, RenderTime: history.RenderTimeAt(at-5, wrap)},
			{Words: []int32{0, 0, 100, 0}, RenderTime: history.RenderTimeAt(at-1030, wrap)},
		},
	}
}

func TestInputPacketRoundTripsAcrossTheWrap(t *testing.T) {
	for _, brief := range []bool{false, true} {
		sent := busyPacket()
		sent.head.Brief = brief
		got, ok := readInputs(sent.bytes())
		require.True(t, ok)
		assert.Equal(t, sent, got)
	}
}

func TestBriefHeadTakesSevenBytesAndReachesBothWays(t *testing.T) {
	sent := inputPacket{head: wire.InputHead{
		Brief: true, Ack: snapshot.Ack{Tick: wrap + 3 - wire.BriefReach, Earlier: math.MaxUint16},
		Newest: wrap - 3 + wire.BriefReach, AckHeld: 40 * time.Millisecond,
	}}
	assert.Len(t, sent.bytes(), 7)
	got, _ := readInputs(sent.bytes())
	assert.Equal(t, sent, got)
}

func TestSnapshotsThatAreTicksApartCostNoMore(t *testing.T) {
	words := make([]int32, len(plan.Words))
	newer := wire.Input{Words: words, RenderTime: history.RenderTime{At: 9*history.PerTick + 7, From: 9, To: 12}}
	older := wire.Input{Words: words, RenderTime: history.RenderTime{At: 8*history.PerTick + 7, From: 6, To: 9}}
	var w bitio.Writer
	older.Write(&w, plan, &newer)
	assert.Equal(t, len(plan.Words)+5, w.Len())
}

func TestTruncatedInputPacketFails(t *testing.T) {
	sent := busyPacket()
	for size := range sent.bytes() {
		_, ok := readInputs(sent.bytes()[:size])
		assert.False(t, ok, size)
	}
}

func TestUnchangedInputCostsABitAWord(t *testing.T) {
	newer := wire.Input{Words: []int32{100, -20000, 7, 1}, RenderTime: history.RenderTimeAt(9000, 20)}
	older := wire.Input{Words: newer.Words, RenderTime: history.RenderTimeAt(9000-history.PerTick, 20)}
	var w bitio.Writer
	older.Write(&w, plan, &newer)
	assert.Equal(t, len(plan.Words)+5, w.Len())
}

func TestOriginThatIsNotFiniteFails(t *testing.T) {
	for _, y := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e30} {
		sent := busyPacket()
		sent.inputs[1].Origin.Y = float32(y)
		_, ok := readInputs(sent.bytes())
		assert.False(t, ok, y)
	}
}

func TestCopyOfAnInputHasItsOwnWords(t *testing.T) {
	original := busyPacket().inputs[1]
	var in wire.Input
	in.Set(&original)
	original.Words[0] = 0
	assert.Equal(t, busyPacket().inputs[1], in)
}

func TestStampFindsItsTimeAcrossItsWrap(t *testing.T) {
	sent := 3*65536*time.Millisecond - 2*time.Millisecond
	for _, later := range []time.Duration{0, 5500 * time.Microsecond, 65 * time.Second} {
		assert.Equal(t, sent, wire.StampOf(sent).Time(sent+later))
	}
}

func FuzzInputPacket(f *testing.F) {
	sent := busyPacket()
	f.Add(sent.bytes())
	sent.head.Brief = true
	f.Add(sent.bytes())
	f.Fuzz(func(t *testing.T, payload []byte) {
		p, ok := readInputs(payload)
		if !ok {
			return
		}
		require.GreaterOrEqual(t, p.head.AckHeld, time.Duration(0))
		for _, in := range p.inputs {
			require.Len(t, in.Words, len(plan.Words))
			require.EqualValues(t, int16(in.Words[1]), in.Words[1])
			require.LessOrEqual(t, in.RenderTime.From, min(in.RenderTime.To, in.RenderTime.At.Tick()))
			require.LessOrEqual(t, in.Origin.LengthSquared(), float32(math.MaxFloat32))
		}
	})
}
